import { CRDS, type Crd } from '../../../src/api/resources.ts';
import type { Contract, OperatorsView } from '../../../src/rules/contract.ts';
import type { KubeObject } from '../../../src/api/object.ts';
import type { OperatorReader } from '../../../src/protection/operators/use.ts';
import { describePath } from '../../../src/api/describe.ts';
import { factOf, isWellFormedCrd } from '../../../src/protection/operators/facts.ts';
import { worded } from '../../../src/rules/naming.ts';
import { firstFew } from '../../../src/text/wording.ts';
import { hasCore, isOfCore } from '../../../src/protection/operators/guarded.ts';
import { isCrd } from '../../../src/api/inventory.ts';
import { lostField } from '../../../src/apply/schema/lost-fields.ts';
import { operatorsOf } from './guard.ts';
import { storageVersionOf } from '../../../src/apply/decide/migration.ts';
import { tighteningsOf } from '../../../src/apply/schema/schema-changes.ts';

/** What the change does to each of these objects, if anything. */
async function harmTo(
  objects: readonly KubeObject[],
  crd: Crd,
  mayRefuse: boolean,
  reader: OperatorReader,
): Promise<{ to: KubeObject; what: string }[]> {
  const losses = objects.flatMap((object) => {
    const lost = lostField(object, crd);
    return lost ? [{ to: object, what: `loses ${describePath(lost)}` }] : [];
  });
  if (losses.length > 0 || !mayRefuse || objects.length === 0) return losses;
  const misfits = await reader.misfits(crd, objects);
  return objects.flatMap((object, at) =>
    misfits[at] === undefined ? [] : [{ to: object, what: `no longer fits (${misfits[at]})` }],
  );
}

export const crdDropsFields: Contract<OperatorsView> = {
  id: 'crd-drops-fields',
  summary: 'A CRD is changed so that stored objects lose a field, or no longer fit',
  severity: 'warn',
  addOn: 'protect',
  reads: 'cached',
  triggers: [
    {
      covers: isCrd,
      // Comparing two large schemas would cost more than the API server allows an expression.
      onDiscovered: () => [{ on: CRDS, when: 'object.metadata.generation != oldObject.metadata.generation' }],
      operations: ['UPDATE'],
    },
  ],

  async judge(change, view) {
    const { object, oldObject, ref } = change;
    if (!object || !oldObject || !isWellFormedCrd(object) || !isWellFormedCrd(oldObject)) return [];
    const [before, after, reader] = [oldObject as Crd, object as Crd, operatorsOf(view)];
    const tightenings = tighteningsOf(before, after, 'with status').filter(
      ({ effect }) => effect !== 'default',
    );
    const isMoved = storageVersionOf(before) !== storageVersionOf(after);
    if (tightenings.length === 0 && !isMoved) return [];
    if (isOfCore(factOf(oldObject)) && hasCore((await reader.map()).facts)) return [];

    const mayRefuse = isMoved || tightenings.some(({ effect }) => effect === 'refuses');
    let hasObjects = false;
    for await (const { objects, isLast } of reader.pages(before, { whole: true })) {
      hasObjects ||= objects.length > 0;
      const harm = await harmTo(objects, after, mayRefuse, reader);
      if (harm.length === 0) continue;
      return worded(change, ({ describe }) => ({
        message: `with this change to the CRD ${ref.name}, ${firstFew(harm.map(({ to, what }) => `${describe(to)} ${what}`))}.${isLast ? '' : ' There may be more.'}`,
        remedy: 'Put the old schema back before they are written again, or change those objects to fit.',
      }));
    }
    const untried = tightenings.find(({ effect }) => effect === 'untried');
    if (!untried || !hasObjects) return [];
    const message = `in the CRD ${ref.name}, ${untried.property} ${untried.rule}. Its objects were not checked against that.`;
    return [{ message, remedy: 'Afterwards, try them with kubectl apply --dry-run=server.' }];
  },
};
