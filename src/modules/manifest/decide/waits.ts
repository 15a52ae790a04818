// What a removal says while it waits.
import { ALL_NAMES, type Namer, summarise, those } from '../../../api/describe.ts';
import { isRemoving, moduleOf } from '../../../api/manifest.ts';
import { foreignFinalizers, isTerminating, type KubeObject, refOf } from '../../../api/object.ts';
import type { Explanation } from '../../../problems/problem.ts';
import { volumesLostWith } from '../../../protection/collection.ts';
import { andVolumes, costOfFinishing } from '../../../protection/cost.ts';
import type { Survey } from '../../../protection/survey.ts';
import { firstFew, them } from '../../../text/wording.ts';
import type { Wait } from './lifecycle.ts';
import { describeHealth, type Report, type WorkloadHealth } from './report.ts';

/** After this long, a deletion that has not finished is taken to need a person. */
export const SLOW_DELETION_MS = 10_000;

function theFinalizers(all: readonly string[]): string {
  const names = [...new Set(all)].toSorted();
  return `the finalizer${names.length === 1 ? '' : 's'} ${firstFew(names)}`;
}

export function finalizersOf(objects: readonly KubeObject[]): string {
  return theFinalizers(objects.flatMap(({ metadata }) => metadata.finalizers ?? []));
}

/** What a terminating default CR waits for, and the ways out, each without its full stop. */
export function explainDefaultCr(
  defaultCr: KubeObject,
  blockers: readonly KubeObject[],
  survey: Survey,
  names: Namer = ALL_NAMES,
): Explanation {
  const [subject, object, finalizers] = [
    names.describe(defaultCr, 'its default CR'),
    those(blockers),
    foreignFinalizers(defaultCr),
  ];
  const volumes = volumesLostWith([defaultCr], survey);
  const taking =
    volumes.length === 0
      ? ''
      : `, and takes ${names.summarise(volumes)} along unless you remove that ownerReference`;
  if (blockers.length === 0) {
    const message = `${subject} waits for its manager to release ${finalizersOf([defaultCr])}${taking}`;
    return { message, remedy: "Wait, or see the manager's log for the cause" };
  }
  const toKeep =
    finalizers.length === 0
      ? ''
      : `. To keep ${them(blockers)} instead, remove ${theFinalizers(finalizers)} from the ${defaultCr.kind}`;
  const message = `${subject} waits for ${names.summarise(blockers)}${taking}`;
  return { message, remedy: `Delete ${object}${andVolumes(blockers, survey, names)}${toKeep}` };
}

function explainWait(wait: Wait): string {
  if (wait.for === 'dependants') {
    const names = firstFew(wait.manifests.map((manifest) => `"${moduleOf(manifest)}"`).toSorted());
    const remedy = wait.manifests.every(isRemoving)
      ? ''
      : ` Disable ${them(wait.manifests)}, or enable this module again.`;
    return `it stays until the modules that require it are gone: ${names}.${remedy}`;
  }
  if (wait.for === 'default-cr') {
    const then = wait.blockers.length === 0 ? '' : ' and enable the module again';
    const { message, remedy } = explainDefaultCr(wait.defaultCr, wait.blockers, wait.usage.survey);
    return `${message}. ${remedy}${then}.`;
  }
  if (wait.for === 'users') {
    const object = them(wait.blockers);
    const ofSets = wait.blockers.some(({ metadata }) => wait.usage.survey.statefulSets.has(metadata.uid))
      ? " To keep a StatefulSet's claims after the removal, first patch it to whenDeleted: Retain in the module's entry."
      : '';
    const ways = `Delete ${those(wait.blockers)}. To keep ${object} instead, enable the module again.${ofSets}`;
    return `removal waits for ${summarise(wait.blockers)}. ${ways} ${costOfFinishing(wait.blockers, wait.usage)}`.trim();
  }
  const held = wait.objects.filter(({ metadata }) => metadata.finalizers?.length);
  const hint =
    held.length === 0 ? '' : `, held by ${finalizersOf(held)}. If that lasts, see the log of its controller`;
  return `teardown waits for the deletion of ${summarise(wait.objects)}${hint}.`;
}

function explainOutage(workloads: readonly WorkloadHealth[], hasHooks: boolean): string | undefined {
  const down = workloads.filter(({ available }) => !available);
  const managers = down.filter(({ isManager }) => isManager);
  if (managers.length > 0) {
    const effect = hasHooks ? 'neither its finalizers nor its webhooks work' : 'it releases no finalizer';
    return `The manager is down (${describeHealth(managers)}), and until it runs ${effect}.`;
  }
  return hasHooks && down.length > 0
    ? `The module's webhook may be down (${describeHealth(down)}).`
    : undefined;
}

/** Whether it has been terminating for so long that it may need a person. */
export function isOverdue({ metadata }: KubeObject, now: Date): boolean {
  return now.getTime() - Date.parse(metadata.deletionTimestamp ?? '') > SLOW_DELETION_MS;
}

function needsPerson(wait: Wait, now: Date): boolean {
  const overdue = (object: KubeObject): boolean => !isTerminating(object) || isOverdue(object, now);
  if (wait.for === 'dependants') return !wait.manifests.every(isRemoving);
  if (wait.for === 'deletions') return wait.objects.some(overdue);
  return wait.for === 'users' || wait.blockers.length > 0 || overdue(wait.defaultCr);
}

export function reportWait(
  wait: Wait,
  workloads: readonly WorkloadHealth[],
  hasHooks: boolean,
  now: Date,
): Report {
  const outage = explainOutage(workloads, hasHooks);
  return {
    reason: outage !== undefined || needsPerson(wait, now) ? 'RemovalBlocked' : 'Removing',
    message: outage === undefined ? explainWait(wait) : `${explainWait(wait)} ${outage}`,
    // The other blockers are of kinds that are watched whole.
    awaits: wait.for === 'users' ? [...wait.usage.volumes, ...wait.usage.referrers].map(refOf) : undefined,
  };
}
