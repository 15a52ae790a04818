import { type Fact, crdDefining } from '../../../src/protection/operators/facts.ts';
import {
  type KubeObject,
  type ObjectRef,
  isTerminating,
  kindKey,
  kindOf,
  refKey,
  refOf,
} from '../../../src/api/object.ts';
import { NAMESPACES, type Resource, WORKLOADS, canBeCustom, servedBy } from '../../../src/api/resources.ts';
import type { OperatorMap } from '../../../src/protection/operators/discover.ts';
import type { OperatorReader } from '../../../src/protection/operators/use.ts';
import { deletionsOf, firstReason, operatorGuard, whileInUse } from './guard.ts';
import { describeRef } from '../../../src/api/describe.ts';
import { groupBy } from '../../../src/base/collections.ts';
import { guardedIn } from '../../../src/protection/operators/guarded.ts';
import { isNamespace } from '../../../src/api/inventory.ts';
import { isOneOfFew } from '../../../src/rules/cel.ts';

function namespaceOf({ metadata }: KubeObject): ObjectRef {
  return { ...NAMESPACES, namespace: '', name: metadata.namespace ?? '' };
}

/** OLM and operators of operators own the workloads that they install, and deleting the owner deletes those. */
function ownersIn(map: OperatorMap): { on: Resource; when: string }[] {
  const owners = guardedIn(map).flatMap(({ workload }) => workload.metadata.ownerReferences ?? []);
  return [...groupBy(owners, (owner) => kindKey(kindOf(owner))).values()].flatMap((same) => {
    const crd = crdDefining(kindOf(same[0]), map.facts);
    const when = isOneOfFew(
      'oldObject.metadata.uid',
      same.map(({ uid }) => uid),
    );
    return (crd ? servedBy(crd).slice(0, 1) : []).map((on) => ({ on, when }));
  });
}

async function hasLostItsOwners({ metadata }: KubeObject, reader: OperatorReader): Promise<boolean> {
  const { ownerReferences = [], namespace = '' } = metadata;
  const owners = await Promise.all(
    ownerReferences.map((owner) => reader.get({ ...kindOf(owner), namespace, name: owner.name })),
  );
  return (
    owners.length > 0 &&
    owners.every(
      (owner, at) => !owner || isTerminating(owner) || owner.metadata.uid !== ownerReferences[at]?.uid,
    )
  );
}

export const anyManagerInUse = operatorGuard({
  id: 'manager-in-use',
  summary: 'The workload that serves a kind, or its Namespace, is deleted while objects of that kind exist',
  triggers: [
    deletionsOf([...WORKLOADS, NAMESPACES], (map) =>
      guardedIn(map).flatMap(({ workload }) => [refOf(workload), namespaceOf(workload)]),
    ),
    { covers: (kind) => canBeCustom(kind.group), onDiscovered: ownersIn },
  ],

  async judge(object, map, review) {
    const { ref } = review.change;
    // A denial would only make the garbage collector try for ever. The owner is guarded instead.
    if (!isNamespace(ref) && (await hasLostItsOwners(object, review.reader))) return [];
    const going = (workload: Fact): boolean =>
      [refOf(workload), namespaceOf(workload)].some((one) => refKey(one) === refKey(ref));
    const owned = ({ metadata }: Fact): boolean =>
      metadata.ownerReferences?.some(({ uid }) => uid === object.metadata.uid) ?? false;
    const subject = (): string => `${describeRef(ref)} ${isNamespace(ref) ? 'holds' : 'owns'}`;
    const isItself = (workload: Fact): boolean => going(workload) && !isNamespace(ref);
    return firstReason(
      guardedIn(map)
        .filter(({ workload }) => going(workload) || owned(workload))
        .map(
          (by) => () =>
            whileInUse(
              {
                by,
                serves: by.serves,
                ...(!isItself(by.workload) && { subject, orElse: ref.kind }),
              },
              review,
            ),
        ),
    );
  },
});
