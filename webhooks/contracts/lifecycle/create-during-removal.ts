import { describeRef } from '../../../src/api/describe.ts';
import { without } from '../../../src/api/inventory.ts';
import type { Manifest } from '../../../src/api/kinds.ts';
import { isRemoving, sharedKeys } from '../../../src/api/manifest.ts';
import { type GroupKind, type KubeObject, sameKind } from '../../../src/api/object.ts';
import { footprintOf } from '../../../src/modules/manifest/decide/footprint.ts';
import { declaredKinds, type Footprint } from '../../../src/protection/footprint.ts';
import { sortByOrigin } from '../../../src/protection/ownership.ts';
import { kindsDefinedBy } from '../../../src/protection/usage.ts';
import type { ClusterView, Contract } from '../../../src/rules/contract.ts';

async function wouldBlock(
  object: KubeObject,
  kind: GroupKind,
  manifest: Manifest,
  view: ClusterView,
): Promise<boolean> {
  const footprint = footprintOf(manifest);
  const crds = without(footprint.crds, sharedKeys(manifest, await view.manifests()));
  const kinds = [...declaredKinds(footprint), ...(await kindsDefinedBy(crds, view))];
  if (!kinds.some((other) => sameKind(other, kind))) return false;
  return (await sortByOrigin([object], footprint, view)).operator.length === 0;
}

// The declared kinds are registered all along, since an unblocked removal is over before a new rule is in force.
// The kinds of its other CRDs can be busy ones, such as CertificateRequests, and are added once the removal begins.
function blockingKinds(footprint: Footprint): { on: GroupKind | string }[] {
  const crds = footprint.removing ? footprint.crds.map(({ name }) => name) : [];
  return [...declaredKinds(footprint), ...crds].map((on) => ({ on }));
}

/** A tenant can trigger this, so it names no object but the tenant's own. */
export const createDuringRemoval: Contract = {
  id: 'create-during-removal',
  summary: 'A module CR or associated resource is created for a module that is being removed',
  modes: ['single-cluster', 'runtime'],
  severity: 'warn',
  triggers: [{ onEach: blockingKinds, operations: ['CREATE'] }],

  async judge({ ref, object }, view) {
    const removals = (await view.manifests()).filter((m) => isRemoving(m) && m.status?.state !== 'Unmanaged');
    for (const manifest of removals) {
      if (!object || !(await wouldBlock(object, ref, manifest, view))) continue;
      const subject = ref.name === '' ? `this ${ref.kind}` : describeRef(ref);
      const { title, teardown } = footprintOf(manifest);
      const remedy = 'Ask an admin to enable the module again';
      if (teardown) {
        const message = `${title} is being torn down, and ${subject} could be lost with it.`;
        return [{ message, remedy: `${remedy}.`, severity: 'deny' }];
      }
      const message = `${title} is being removed, and ${subject} will hold that up.`;
      return [{ message, remedy: `${remedy}, or delete it.` }];
    }
    return [];
  },
};
