// The commands that clear a blocked removal, and what each would lose.
import { describeObject, summarise } from '../api/describe.ts';
import type { Manifest } from '../api/kinds.ts';
import { moduleOf, ownsDefaultCr } from '../api/manifest.ts';
import { DEFAULT_NAMESPACE } from '../api/names.ts';
import { isTerminating, kindKey, kindOf, type KubeObject } from '../api/object.ts';
import { groupBy } from '../base/collections.ts';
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
  const kind = kindKey(kindOf(objects[0])).toLowerCase();
  const scope = namespace ? ['-n', namespace] : [];
  // RBAC objects and the like may have a name that starts with a dash.
  const end = names.some((name) => name.startsWith('-')) ? ['--'] : [];
  return ['kubectl', verb, kind, ...scope, ...flags, ...end, ...names];
}

function inBatches(objects: readonly KubeObject[]): [KubeObject, ...KubeObject[]][] {
  const [first, ...others] = objects.slice(0, NAMES_PER_COMMAND);
  return first ? [[first, ...others], ...inBatches(objects.slice(NAMES_PER_COMMAND))] : [];
}

/** Kinds whose objects are younger go first: a binding is made after its instance, and must go before it. */
function deletions(objects: readonly KubeObject[]): Remedy[] {
  const created = ({ metadata }: KubeObject): string => metadata.creationTimestamp ?? '';
  const present = objects.filter((object) => !isTerminating(object));
  const oldestFirst = present.toSorted((a, b) => created(a).localeCompare(created(b)));
  const kinds = [...new Set(oldestFirst.map(({ kind }) => kind))].toReversed();
  const ordered = oldestFirst.toSorted((a, b) => kinds.indexOf(a.kind) - kinds.indexOf(b.kind));
  const groups = groupBy(ordered, (object) => `${kindKey(kindOf(object))} ${object.metadata.namespace}`);
  return [...groups.values()].flatMap(inBatches).map((batch) => ({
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
export function stepsToRemove(usage: Usage, stuck: readonly KubeObject[]): Remedy[] {
  const { instances, associated, moduleCrs } = usage;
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
