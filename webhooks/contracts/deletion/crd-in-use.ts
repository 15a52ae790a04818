import { those } from '../../../src/api/describe.ts';
import { kindKey, type KubeObject, sameKind } from '../../../src/api/object.ts';
import { OWN_KINDS, ownKind } from '../../../src/api/own-kinds.ts';
import { type Crd, crdNameOf, CRDS, isLifecycleKind } from '../../../src/api/resources.ts';
import { volumesLostWith } from '../../../src/protection/collection.ts';
import { contentsOf } from '../../../src/protection/contents.ts';
import { declaredKinds, type Footprint } from '../../../src/protection/footprint.ts';
import { surveyDeletion } from '../../../src/protection/survey.ts';
import { isOneOf, named } from '../../../src/rules/cel.ts';
import type { Change, Finding } from '../../../src/rules/contract.ts';
import { worded } from '../../../src/rules/naming.ts';
import { deletionGuard, guarded, guardedHere, orAnnotate } from './guard.ts';

function crdNames({ crds }: Footprint): string[] {
  return crds.map(({ name }) => name);
}

async function finding(
  change: Change,
  whose: string,
  objects: readonly KubeObject[],
  volumes: readonly KubeObject[] = [],
): Promise<Finding[]> {
  if (objects.length === 0) return [];
  return worded(change, ({ summarise }) => ({
    message: `deleting the CRD ${change.ref.name} of ${whose} would delete ${summarise([...objects, ...volumes])} with it.`,
    remedy: `Delete ${those(objects)} first if that is what you want, ${orAnnotate('CRD')}.`,
  }));
}

function isGuardedCrd(footprints: readonly Footprint[]): string {
  const shipped = [
    ...OWN_KINDS.map(({ resource }) => crdNameOf(resource)),
    ...guarded(footprints).flatMap(crdNames),
  ];
  // A manager may install CRDs by itself, and these are known only by the kinds that its footprint declares.
  const declared = guarded(footprints).flatMap(declaredKinds).map(kindKey);
  const defines = isOneOf("oldObject.spec.names.kind + '.' + oldObject.spec.group", declared);
  return `${named('oldObject', shipped)} || ${defines}`;
}

export const crdInUse = deletionGuard({
  id: 'crd-in-use',
  summary: "A module's CRD, or one of Modwarden's, is deleted while objects of it exist",
  triggers: [{ on: CRDS, when: isGuardedCrd }],

  async judge(object, change, view) {
    const { name } = change.ref;
    const { spec } = object as Partial<Crd>;
    if (!spec?.names) return [];
    const kind = { group: spec.group, kind: spec.names.kind };
    if (isLifecycleKind(kind)) return finding(change, 'Modwarden', await view.list(kind));

    const owner = (await guardedHere(view)).find(
      (footprint) =>
        crdNames(footprint).includes(name) || declaredKinds(footprint).some((other) => sameKind(other, kind)),
    );
    if (!owner) return ownKind(kind) ? finding(change, 'Modwarden', await view.list(kind)) : [];
    // Pruning a CRD, or deleting it in a teardown, takes the operator's own objects along, and must pass here too.
    const lost =
      owner.teardown !== undefined || owner.droppedCrds.includes(name)
        ? (await contentsOf(object, owner, view)).users
        : await view.list(kind);
    const volumes = lost.length === 0 ? [] : volumesLostWith(lost, await surveyDeletion([], owner, view));
    return finding(change, owner.title, lost, volumes);
  },
});
