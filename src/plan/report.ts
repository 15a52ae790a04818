// What `plan` found. This is also its JSON output, so fields are only ever added.
import { describeObject, kubectl } from '../api/describe.ts';
import { deletionRank } from '../api/inventory.ts';
import { isTerminating, type KubeObject, objectKey, type ObjectRef, refKey, refOf } from '../api/object.ts';
import type { FieldChange } from '../apply/decide/field-changes.ts';
import { uniqueBy } from '../base/collections.ts';
import type { WriteCommand } from '../problems/command.ts';
import type { DeletionBlocker, Disposal } from '../protection/disposal.ts';
import { firstFew } from '../text/wording.ts';

export interface PlannedWrite extends ObjectRef {
  fields?: FieldChange[];
  /** It is deleted and created again. */
  replace?: boolean;
}

export interface PlannedDeletion extends ObjectRef {
  /** Set where Kubernetes deletes it: the objects that it goes with. */
  collectedAfter?: ObjectRef[];
  replace?: boolean;
}

export interface PlannedRetention extends ObjectRef {
  reason: string;
  /** It deletes the object. */
  command: string;
}

export interface PlannedBlocker extends ObjectRef {
  reason: string;
}

export interface Forecast {
  /** Why none of it would be done. */
  holds: string[];
  add: PlannedWrite[];
  change: PlannedWrite[];
  delete: PlannedDeletion[];
  retain: PlannedRetention[];
  blockers: PlannedBlocker[];
  notes: string[];
}

export interface PlanReport extends Forecast {
  module: string;
  action: 'install' | 'upgrade' | 'disable';
  /** The installed version, and the one that it would get. */
  from?: string;
  to?: string;
  verdict: 'go' | 'held' | 'blocked';
}

export function forecast(parts: Partial<Forecast>): Forecast {
  return { holds: [], add: [], change: [], delete: [], retain: [], blockers: [], notes: [], ...parts };
}

export function reportOfPlan(
  subject: Pick<PlanReport, 'module' | 'action' | 'from' | 'to'>,
  found: Forecast,
): PlanReport {
  const verdict = found.holds.length > 0 ? 'held' : found.blockers.length > 0 ? 'blocked' : 'go';
  return { ...subject, verdict, ...found };
}

/** In the order in which they can be deleted. */
function inOrder<T extends ObjectRef>(refs: readonly T[]): T[] {
  return refs.toSorted(
    (a, b) => deletionRank(a) - deletionRank(b) || refKey(a).localeCompare(refKey(b), 'en'),
  );
}

export function blockerReason({ reason, holds }: DeletionBlocker): string {
  return `it ${reason === 'collected' ? 'would be deleted with' : 'uses'} ${firstFew(holds.map(describeObject))}`;
}

/** `cleared` are the keys of blockers, which their users delete and Modwarden does not. */
export function listsOf(
  { deleted, collected, retained, detachments }: Disposal,
  write: WriteCommand,
  cleared: ReadonlySet<string> = new Set(),
): Pick<Forecast, 'delete' | 'retain'> {
  const isDue = (object: KubeObject): boolean => !isTerminating(object) && !cleared.has(objectKey(object));
  const staying = uniqueBy([...detachments, ...retained], ({ object }) => objectKey(object));
  return {
    delete: [
      ...inOrder(deleted.filter(isDue).map(refOf)),
      ...inOrder(
        collected
          .filter(({ object }) => isDue(object))
          .map(({ object, after }) => ({ ...refOf(object), collectedAfter: after.map(refOf) })),
      ),
    ],
    retain: inOrder(
      staying
        .filter(({ object }) => isDue(object))
        .map(({ object, why }) => ({
          ...refOf(object),
          reason: why,
          command: write(kubectl('delete', [object])),
        })),
    ),
  };
}
