import { summarise } from '../../../src/api/describe.ts';
import { isCrd } from '../../../src/api/inventory.ts';
import type { Manifest } from '../../../src/api/kinds.ts';
import { declaredKinds, inventoryOf, moduleOf, shippedBy } from '../../../src/api/manifest.ts';
import { type GroupKind, kindKey, type KubeObject, sameKind } from '../../../src/api/object.ts';
import { OWN_KINDS, ownKind } from '../../../src/api/own-kinds.ts';
import { type Crd, crdNameOf, CRDS, isLifecycleKind } from '../../../src/api/resources.ts';
import { makerOf } from '../../../src/modules/manifest/decide/footprint.ts';
import { dataOfCrd } from '../../../src/protection/user-data.ts';
import { isOneOf, named } from '../../../src/rules/cel.ts';
import type { ClusterView, Finding } from '../../../src/rules/contract.ts';
import { them } from '../../../src/text/wording.ts';
import { modulesHere } from '../lifecycle/sites.ts';
import { deletionGuard, guarded, orAnnotate } from './guard.ts';

function names(refs: ReturnType<typeof inventoryOf>): string[] {
  return refs.filter(isCrd).map(({ name }) => name);
}

function finding(name: string, whose: string, objects: readonly KubeObject[]): Finding[] {
  if (objects.length === 0) return [];
  const message = `deleting the CRD ${name} of ${whose} would delete ${summarise(objects)} with it.`;
  return [
    { message, remedy: `Delete ${them(objects)} first if that is what you want, ${orAnnotate('CRD')}.` },
  ];
}

// Pruning a CRD that an upgrade dropped takes the operator's own objects along, and must pass here too.
function atStake(
  name: string,
  kind: GroupKind,
  manifest: Manifest,
  view: ClusterView,
): Promise<KubeObject[]> {
  const dropped = names(inventoryOf(manifest)).includes(name) && !names(shippedBy(manifest)).includes(name);
  return dropped ? dataOfCrd(name, { reader: view, ownership: makerOf(manifest) }) : view.list(kind);
}

export const crdInUse = deletionGuard({
  id: 'crd-in-use',
  summary: "A module's CRD, or one of Modwarden's, is deleted while objects of it exist",
  triggers(manifests) {
    const shipped = [
      ...OWN_KINDS.map(({ resource }) => crdNameOf(resource)),
      ...guarded(manifests).flatMap((m) => names(inventoryOf(m))),
    ];
    // A manager may install CRDs of its own accord, and these are known only by the kinds that the template names.
    const declared = guarded(manifests).flatMap(declaredKinds).map(kindKey);
    const defines = isOneOf("oldObject.spec.names.kind + '.' + oldObject.spec.group", declared);
    return [{ on: CRDS, operations: ['DELETE'], when: `${named('oldObject', shipped)} || ${defines}` }];
  },

  async judge(object, { ref }, view) {
    const { spec } = object as Partial<Crd>;
    if (!isCrd(ref) || !spec?.names) return [];
    const kind = { group: spec.group, kind: spec.names.kind };
    if (isLifecycleKind(kind)) return finding(ref.name, 'Modwarden', await view.list(kind));

    const manifest = guarded(await modulesHere(view)).find(
      (m) =>
        names(inventoryOf(m)).includes(ref.name) || declaredKinds(m).some((other) => sameKind(other, kind)),
    );
    if (!manifest) return ownKind(kind) ? finding(ref.name, 'Modwarden', await view.list(kind)) : [];
    return finding(ref.name, `module "${moduleOf(manifest)}"`, await atStake(ref.name, kind, manifest, view));
  },
});
