import { git } from './git.ts';
import { maven } from './maven.ts';
import { module } from './module.ts';
import type { MonitorSource } from './source.ts';
import { stack } from './stack.ts';
import { store } from './store.ts';

/** A new kind of monitor is a file in this folder, an entry here, and a schema in src/api. */
export const SOURCES: readonly MonitorSource[] = [store, stack, maven, git, module];
