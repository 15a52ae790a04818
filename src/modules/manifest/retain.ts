import { describeObject } from '../../api/describe.ts';
import { isNamespace } from '../../api/inventory.ts';
import { moduleOf } from '../../api/manifest.ts';
import { kindOf, objectKey } from '../../api/object.ts';
import { handOver } from '../../apply/delete.ts';
import { mapParallel } from '../../base/map-parallel.ts';
import { problemText } from '../../problems/problem.ts';
import type { Detachment } from '../../protection/collection.ts';
import { explainRetained } from '../../protection/cost.ts';
import type { Retained } from '../../protection/disposal.ts';
import type { ReconcileContext } from './context.ts';
import { footprintOf } from './decide/footprint.ts';

/** Hands these objects over to their users, and says so. A CRD or Namespace that stays only for its contents is named too. */
export async function retain(
  { cluster, record, emit }: ReconcileContext,
  all: readonly Retained[],
): Promise<void> {
  await mapParallel(all, async (retained) => {
    const { object, holds } = retained;
    await handOver(cluster, object, moduleOf(record.manifest));
    const reason = holds && isNamespace(kindOf(object)) ? 'NamespaceKept' : 'Retained';
    await emit({ type: 'Warning', reason, message: problemText(explainRetained(retained)) });
  });
}

export function explainKept({ object, why }: Pick<Retained, 'object' | 'why'>): string {
  return `${describeObject(object)} is kept, because ${why}`;
}

/** The same for what was taken from its owner. The module's own objects are handed over when their turn comes. */
export function retainDetached(context: ReconcileContext, detachments: readonly Detachment[]): Promise<void> {
  const { objects } = footprintOf(context.record.manifest);
  return retain(
    context,
    detachments.filter(({ object }) => !objects.has(objectKey(object))),
  );
}
