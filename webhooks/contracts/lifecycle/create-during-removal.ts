import { describeRef } from '../../../src/api/describe.ts';
import { isCrd } from '../../../src/api/inventory.ts';
import type { Manifest } from '../../../src/api/kinds.ts';
import { declaredKinds, inventoryOf, isRemoving, moduleOf, sharedKeys } from '../../../src/api/manifest.ts';
import { type GroupKind, type KubeObject, sameKind } from '../../../src/api/object.ts';
import { isLifecycleKind } from '../../../src/api/resources.ts';
import { makerOf } from '../../../src/modules/manifest/decide/footprint.ts';
import { sortByOrigin } from '../../../src/protection/ownership.ts';
import { departingKinds } from '../../../src/protection/usage.ts';
import type { ClusterView, Contract } from '../../../src/rules/contract.ts';

async function wouldBlock(
  object: KubeObject,
  kind: GroupKind,
  manifest: Manifest,
  view: ClusterView,
): Promise<boolean> {
  const departing = await departingKinds(manifest, sharedKeys(manifest, await view.manifests()), view);
  const kinds = [...declaredKinds(manifest), ...departing];
  if (!kinds.some((other) => sameKind(other, kind))) return false;
  return (await sortByOrigin([object], makerOf(manifest), view)).module.length === 0;
}

/** A tenant can trigger this, so it names no object but the tenant's own. */
export const createDuringRemoval: Contract = {
  id: 'create-during-removal',
  summary: 'A module CR or associated resource is created for a module that is being removed',
  modes: ['single-cluster', 'runtime'],
  severity: 'warn',
  operations: ['CREATE'],
  // The declared kinds are registered all along, since an unblocked removal is over before a new rule is in
  // force. The manifest's other kinds can be busy ones, such as CertificateRequests, and join once it begins.
  triggers: (manifests) =>
    manifests.flatMap((manifest) => {
      const crds = isRemoving(manifest) ? inventoryOf(manifest).filter(isCrd) : [];
      const kinds = [...declaredKinds(manifest), ...crds.map(({ name }) => name)];
      return kinds.map((on) => ({ on, operations: ['CREATE'] }));
    }),

  async judge({ ref, object }, view) {
    if (!object || isLifecycleKind(ref)) return [];
    const removals = (await view.manifests()).filter((m) => isRemoving(m) && m.status?.state !== 'Unmanaged');
    for (const manifest of removals) {
      if (!(await wouldBlock(object, ref, manifest, view))) continue;
      const subject = ref.name === '' ? `this ${ref.kind}` : describeRef(ref);
      const module = `module "${moduleOf(manifest)}"`;
      const remedy = 'Ask an admin to enable the module again.';
      return manifest.status?.teardown
        ? [
            {
              message: `${module} is being torn down, and ${subject} could be lost with it.`,
              remedy,
              severity: 'deny',
            },
          ]
        : [
            {
              message: `${module} is being removed, and ${subject} will hold that up.`,
              remedy: `${remedy.slice(0, -1)}, or delete it.`,
            },
          ];
    }
    return [];
  },
};
