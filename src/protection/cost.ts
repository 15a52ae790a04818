// The whole cost of a deletion, for the messages that suggest or allow one.
import { ALL_NAMES, describeObject, kubectl, type Namer } from '../api/describe.ts';
import { isContainer } from '../api/inventory.ts';
import { isTerminating, kindOf, type KubeObject, objectKey } from '../api/object.ts';
import { uniqueBy } from '../base/collections.ts';
import type { Explanation, Problem } from '../problems/problem.ts';
import { them } from '../text/wording.ts';
import { volumesLostWith } from './collection.ts';
import type { Retained } from './disposal.ts';
import { isVolume, whyKept } from './retention.ts';
import type { Survey } from './survey.ts';
import { blockersIn, type Usage } from './usage.ts';

/** `, and with them 1 PersistentVolumeClaim (shop/data)`, or nothing. */
export function andVolumes(
  objects: readonly KubeObject[],
  survey: Survey,
  { summarise }: Namer = ALL_NAMES,
): string {
  const volumes = volumesLostWith(objects, survey);
  return volumes.length === 0 ? '' : `, and with ${them(objects)} ${summarise(volumes)}`;
}

/** What else is lost where someone deletes these blockers to finish a removal. Empty, or a sentence. */
export function costOfFinishing(
  blockers: readonly KubeObject[],
  { survey, defaultCr }: Usage,
  { summarise, describe }: Namer = ALL_NAMES,
): string {
  const volumes = volumesLostWith(blockers, survey);
  const losses = [
    ...(volumes.length === 0 ? [] : [summarise(volumes)]),
    ...(defaultCr && !isTerminating(defaultCr)
      ? [`the default CR ${describe(defaultCr, `of kind ${defaultCr.kind}`)}`]
      : []),
  ];
  return losses.length === 0 ? '' : `Finishing the removal also deletes ${losses.join(' and ')}.`;
}

/** What a forced removal deletes that users may miss, and which blockers it leaves with no manager. */
export function takenAndStranded(usage: Usage): { taken: KubeObject[]; stranded: KubeObject[] } {
  const { deletedWithCrds, volumes, survey } = usage;
  const lost = [...volumes, ...volumesLostWith(deletedWithCrds, survey)].filter(
    (volume) => !whyKept(volume, 'removal'),
  );
  const taken = uniqueBy([...deletedWithCrds, ...lost], objectKey);
  const keys = new Set([...taken, ...usage.unforceable].map(objectKey));
  return { taken, stranded: blockersIn(usage).filter((blocker) => !keys.has(objectKey(blocker))) };
}

/** The same as a message that continues "the forced removal". Undefined where force makes no difference. */
export function costOfForce(usage: Usage, { summarise, describe }: Namer = ALL_NAMES): string | undefined {
  const [{ taken, stranded }, { defaultCr }] = [takenAndStranded(usage), usage];
  if (taken.length + stranded.length === 0) return undefined;
  const deleted = [
    ...(taken.length === 0 ? [] : [summarise(taken, Infinity)]),
    ...(defaultCr && !isTerminating(defaultCr)
      ? [`the default CR ${describe(defaultCr, `of kind ${defaultCr.kind}`)}`]
      : []),
  ];
  return [
    ...(deleted.length === 0 ? [] : [`deletes ${deleted.join(' and ')}`]),
    ...(stranded.length === 0 ? [] : [`leaves ${summarise(stranded)} with no manager`]),
  ].join(', and ');
}

/** How to delete a retained object, and what that loses. */
export function deletionRemedy({ object, holds }: Retained): Pick<Problem, 'remedy' | 'command'> {
  const along = holds || isContainer(kindOf(object)) ? ' and all that it holds' : '';
  return {
    remedy: `To delete it${isVolume(object) ? ' and its data' : along}, run`,
    command: kubectl('delete', [object]),
  };
}

export function explainRetained(retained: Retained): Explanation {
  return {
    message: `${describeObject(retained.object)} is retained, because ${retained.why}`,
    ...deletionRemedy(retained),
  };
}
