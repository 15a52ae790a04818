// The commands that clear a blocked removal, and what each would lose.
import { describeObject, summarise } from '../api/describe.ts';
import type { Manifest } from '../api/kinds.ts';
import { moduleOf, ownsDefaultCr } from '../api/manifest.ts';
import { DEFAULT_NAMESPACE } from '../api/names.ts';
import { isTerminating, kindKey, kindOf, type KubeObject } from '../api/object.ts';
import type { Command } from '../problems/command.ts';
import type { Usage } from '../protection/usage.ts';
import { them } from '../text/wording.ts';

/** Writes a command with the flags for the cluster that it is meant for. */
export type WriteCommand = (command: Command) => string;

export interface Remedy {
  command: Command;
  loses: string;
}

// Keeps a command far below any system's limit on its length.
const NAMES_PER_COMMAND = 200;

function kubectl(verb: string, objects: readonly [KubeObject, ...KubeObject[]], ...flags: string[]): Command {
  const { namespace } = objects[0].metadata;
  const names = objects.map(({ metadata }) => metadata.name).toSorted();
  const words = [
    verb,
    kindKey(kindOf(objects[0])).toLowerCase(),
    ...(namespace ? ['-n', namespace] : []),
    ...flags,
  ];
  // RBAC objects and the like may have a name that starts with a dash.
  const end = names.some((name) => name.startsWith('-')) ? ['--'] : [];
  return ['kubectl', ...words, ...end, ...names];
}

/** Kinds whose objects are younger go first: a binding is made after its instance, and must go before it. */
function deletions(objects: readonly KubeObject[]): Remedy[] {
  const oldestFirst = objects
    .filter((object) => !isTerminating(object))
    .toSorted((a, b) =>
      (a.metadata.creationTimestamp ?? '').localeCompare(b.metadata.creationTimestamp ?? ''),
    );
  const kinds = [...new Set(oldestFirst.map(({ kind }) => kind))].toReversed();
  const batches = new Map<string, [KubeObject, ...KubeObject[]][]>();
  for (const object of oldestFirst.toSorted((a, b) => kinds.indexOf(a.kind) - kinds.indexOf(b.kind))) {
    const key = `${kindKey(kindOf(object))} ${object.metadata.namespace}`;
    const group = batches.get(key) ?? [];
    const last = group.at(-1);
    if (last && last.length < NAMES_PER_COMMAND) last.push(object);
    else group.push([object]);
    batches.set(key, group);
  }
  return [...batches.values()].flat().map((batch) => ({
    command: kubectl('delete', batch),
    loses: `${summarise(batch)}, and whatever the manager deletes along with ${them(batch)}`,
  }));
}

/** Takes off the finalizers that were shown, and fails if they have changed since. */
function release(object: KubeObject): Command {
  const held = object.metadata.finalizers ?? [];
  const path = '/metadata/finalizers';
  const patch = [
    { op: 'test', path, value: held },
    { op: 'replace', path, value: [] },
  ];
  return kubectl('patch', [object], '--type=json', '-p', JSON.stringify(patch));
}

function dropFinalizers(object: KubeObject): Remedy {
  return {
    command: release(object),
    loses: `the clean-up that ${describeObject(object)} waits for; a last resort, if its controller cannot be mended`,
  };
}

/** `stuck` is what is terminating and waits for nothing that a user could delete. */
export function stepsToRemove(
  { instances, associated, moduleCrs }: Usage,
  stuck: readonly KubeObject[],
): Remedy[] {
  return [...deletions([...instances, ...associated]), ...deletions(moduleCrs), ...stuck.map(dropFinalizers)];
}

export function stepsToKeep(manifest: Manifest, { defaultCr }: Usage): Remedy[] {
  const { metadata, spec } = manifest;
  // The entry is gone from the Kyma, so what it said has to be said again.
  const flags = [
    ...(spec?.channel === undefined ? [] : ['--channel', spec.channel]),
    ...(spec?.pinned === undefined ? [] : ['--version', spec.pinned]),
    ...(ownsDefaultCr(manifest) ? [] : ['--policy', 'Ignore']),
    ...(metadata.namespace === DEFAULT_NAMESPACE ? [] : ['-n', metadata.namespace ?? '']),
  ];
  const enable: Remedy = {
    command: ['modwarden', 'enable', moduleOf(manifest), ...flags],
    loses: spec?.patches?.length
      ? `its patches. To keep them, write its entry by hand, with spec.patches of Manifest ${metadata.name}`
      : 'nothing',
  };
  if (!defaultCr || !isTerminating(defaultCr)) return [enable];
  const loses = `the settings in ${describeObject(defaultCr)}; a new one is made from the template`;
  return [{ command: release(defaultCr), loses }, enable];
}
