// A misfit is a stored object that the stricter CRD schema of an upgrade refuses. It is reported until it is edited or deleted.
import { describeRef } from '../../../api/describe.ts';
import type { Misfit } from '../../../api/kinds.ts';
import { kindKey, refKey } from '../../../api/object.ts';
import { uniqueBy } from '../../../base/collections.ts';
import { mapParallel } from '../../../base/map-parallel.ts';
import { attempt } from '../../../problems/errors.ts';
import { counted, firstFew } from '../../../text/wording.ts';
import type { ReconcileContext } from '../context.ts';
import type { Report } from '../decide/report.ts';

// The record has to fit into one object.
const RECORDED = 100;

export function explainMisfits(
  misfits: readonly Misfit[],
  count: string = counted(misfits.length, 'object'),
): string {
  const named = firstFew(misfits.map((misfit) => `${describeRef(misfit)} (${misfit.fault})`));
  return `the new CRD schema does not fit ${count}: ${named}. Correct ${misfits.length === 1 ? 'it' : 'each'}.`;
}

export function toRecord(old: readonly Misfit[] = [], found: readonly Misfit[] = []): Misfit[] | undefined {
  const all = uniqueBy([...old, ...found], refKey).slice(0, RECORDED);
  return all.length === 0 ? undefined : all;
}

/** Forgets those that were edited or deleted, and reports the rest. */
export async function reviewMisfits({
  cluster,
  record,
}: Pick<ReconcileContext, 'cluster' | 'record'>): Promise<Report | undefined> {
  const misfits = record.manifest.status?.misfits ?? [];
  if (misfits.length === 0) return undefined;
  const lists = await attempt(() =>
    mapParallel(uniqueBy(misfits, kindKey), (kind) => cluster.cached.list(kind)),
  );
  const generations =
    lists.known && new Map(lists.value.flat().map(({ metadata }) => [metadata.uid, metadata.generation]));
  const left = misfits.filter(({ uid, generation }) => !generations || generations.get(uid) === generation);
  await record.write({ misfits: toRecord(left) });
  if (left.length === 0) return undefined;
  const count = left.length === RECORDED ? `${RECORDED} objects or more` : undefined;
  return { reason: 'Ready', message: explainMisfits(left, count) };
}
