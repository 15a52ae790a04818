// The commands that clear a blocked removal, and what each would lose.
import { describeObject, kubectl, removeFinalizers, replaceList, summarise } from '../api/describe.ts';
import type { Manifest } from '../api/kinds.ts';
import { moduleCommand } from '../api/manifest.ts';
import { ANNOTATION } from '../api/names.ts';
import { isTerminating, kindKey, kindOf, type KubeObject, objectKey } from '../api/object.ts';
import { groupBy, uniqueBy } from '../base/collections.ts';
import type { Command } from '../problems/command.ts';
import { volumesLostWith } from '../protection/collection.ts';
import { andVolumes } from '../protection/cost.ts';
import { isVolume } from '../protection/retention.ts';
import type { Survey } from '../protection/survey.ts';
import type { Usage } from '../protection/usage.ts';
import { them } from '../text/wording.ts';

export interface Remedy {
  command: Command;
  loses: string;
}

// Keeps a command far below any system's limit on its length.
const NAMES_PER_COMMAND = 200;

function inBatches(objects: readonly KubeObject[]): [KubeObject, ...KubeObject[]][] {
  const [first, ...others] = objects.slice(0, NAMES_PER_COMMAND);
  return first ? [[first, ...others], ...inBatches(objects.slice(NAMES_PER_COMMAND))] : [];
}

/** Kinds whose objects are younger go first: a binding is made after its instance, and must go before it. */
function deletions(objects: readonly KubeObject[], survey: Survey): Remedy[] {
  const created = ({ metadata }: KubeObject): string => metadata.creationTimestamp ?? '';
  const present = objects.filter((object) => !isTerminating(object));
  const oldestFirst = present.toSorted((a, b) => created(a).localeCompare(created(b)));
  const kinds = [...new Set(oldestFirst.map(({ kind }) => kind))].toReversed();
  const ordered = oldestFirst.toSorted((a, b) => kinds.indexOf(a.kind) - kinds.indexOf(b.kind));
  const groups = groupBy(ordered, (object) => `${kindKey(kindOf(object))} ${object.metadata.namespace}`);
  return [...groups.values()].flatMap(inBatches).map((batch) => ({
    command: kubectl('delete', batch),
    loses: isVolume(batch[0])
      ? `${summarise(batch)}, with all data`
      : `${summarise([...batch, ...volumesLostWith(batch, survey)])}, and whatever the manager deletes along with ${them(batch)}`,
  }));
}

function release(object: KubeObject, loses: string): Remedy[] {
  return removeFinalizers(object).map((command) => ({ command, loses }));
}

function dropFinalizers(object: KubeObject, survey: Survey): Remedy[] {
  const cleanUp = `the clean-up that ${describeObject(object)} waits for${andVolumes([object], survey)}`;
  return release(object, `${cleanUp}; a last resort, if its controller cannot be mended`);
}

/** A StatefulSet would make itself the owner again, so its claims cannot be detached. */
function detachments(volumes: readonly KubeObject[], survey: Survey): Remedy[] {
  return volumes
    .filter(({ metadata }) => !survey.statefulSets.has(metadata.uid))
    .map((volume) => ({ command: replaceList(volume, 'ownerReferences', []), loses: 'nothing' }));
}

/** The last step sets the rest of the removal off, so it has that cost too. */
function finishing(steps: readonly Remedy[], { defaultCr }: Usage): Remedy[] {
  if (!defaultCr || isTerminating(defaultCr)) return [...steps];
  const cost = `the default CR ${describeObject(defaultCr)}, which the removal then deletes`;
  const withCost = (loses: string): string => (loses === 'nothing' ? cost : `${loses}; and ${cost}`);
  return steps.map((step, at) => (at === steps.length - 1 ? { ...step, loses: withCost(step.loses) } : step));
}

function otherDeletions({ instances, associated, referrers, moduleCrs, survey }: Usage): Remedy[] {
  const users = uniqueBy([...instances, ...associated, ...referrers], objectKey);
  return [...deletions(users, survey), ...deletions(moduleCrs, survey)];
}

/** `stuck` is what is terminating and waits for nothing that a user could delete. */
export function stepsToRemove(usage: Usage, stuck: readonly KubeObject[]): Remedy[] {
  const { volumes, survey } = usage;
  const lastResorts = stuck.flatMap((object) => dropFinalizers(object, survey));
  return finishing([...otherDeletions(usage), ...deletions(volumes, survey), ...lastResorts], usage);
}

/** They finish the removal too, and leave the claims that would be collected. Empty where not all can be left. */
export function stepsToKeepVolumes(usage: Usage): Remedy[] {
  const steps = detachments(usage.volumes, usage.survey);
  if (steps.length === 0 || steps.length < usage.volumes.length) return [];
  return finishing([...steps, ...otherDeletions(usage)], usage);
}

export function stepsToKeep(manifest: Manifest, { defaultCr, survey }: Usage): Remedy[] {
  const enable: Remedy = { command: moduleCommand('enable', manifest), loses: 'nothing' };
  if (!defaultCr || !isTerminating(defaultCr)) return [enable];
  const volumes = volumesLostWith([defaultCr], survey);
  const lost = volumes.filter(({ metadata }) => survey.statefulSets.has(metadata.uid));
  const along = lost.length === 0 ? '' : `, and ${summarise(lost)}`;
  const loses = `the settings in ${describeObject(defaultCr)}${along}; a new one is made from the template`;
  return [...detachments(volumes, survey), ...release(defaultCr, loses), enable];
}

export function stepsToForce(manifest: Manifest, defaultCr: KubeObject): Remedy[] {
  const command = [...kubectl('annotate', [manifest]), `${ANNOTATION.forceRemoval}=true`] as const;
  return [
    {
      command,
      loses: `the default CR ${describeObject(defaultCr)}, and whatever the webhook was there to protect`,
    },
  ];
}
