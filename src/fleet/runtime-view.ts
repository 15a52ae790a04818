// Modwarden's own objects as they look from inside one runtime: one Kyma, its Manifests, and nothing of any other's.
import type { Kyma, Manifest } from '../api/kinds.ts';
import { LABEL, RUNTIME_KYMA } from '../api/names.ts';
import { asFollowed } from '../modules/intent.ts';
import { barrierOfModule } from '../modules/visibility.ts';
import type { HomeView } from '../rules/contract.ts';

function underRuntimeKyma(manifest: Manifest): Manifest {
  const labels = { ...manifest.metadata.labels, [LABEL.kymaName]: RUNTIME_KYMA.name };
  return { ...manifest, metadata: { ...manifest.metadata, labels, ownerReferences: undefined } };
}

/** `kyma` is the control plane's, and `manifests` gives only its own. */
export function runtimeView(kyma: Kyma, catalogue: HomeView, manifests: () => Promise<Manifest[]>): HomeView {
  return {
    kymas: async () => [{ ...asFollowed(kyma), metadata: { ...kyma.metadata, ...RUNTIME_KYMA } }],
    manifests: async () => (await manifests()).map(underRuntimeKyma),
    releaseMetas: async () => (await catalogue.releaseMetas()).filter((meta) => !barrierOfModule(kyma, meta)),
    releaseMeta: (name) => catalogue.releaseMeta(name),
    template: (name) => catalogue.template(name),
  };
}
