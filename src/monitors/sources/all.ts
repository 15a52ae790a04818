import { kindOf, type KubeObject, sameKind } from '../../api/object.ts';
import { git } from './git.ts';
import { maven } from './maven.ts';
import { module } from './module.ts';
import type { Source } from './source.ts';
import { stack } from './stack.ts';
import { store } from './store.ts';

export const SOURCES: readonly Source[] = [store, stack, maven, git, module];

export function sourceOf(monitor: KubeObject): Source | undefined {
  return SOURCES.find(({ resource }) => sameKind(resource, kindOf(monitor)));
}
