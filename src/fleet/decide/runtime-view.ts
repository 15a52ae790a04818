// Modwarden's own objects as they look from inside one runtime: one Kyma, its Manifests, and nothing of any other's.
import type { Kyma, Manifest } from '../../api/kinds.ts';
import { withEffectiveSpec } from '../../api/kyma.ts';
import { LABEL, RUNTIME_KYMA } from '../../api/names.ts';
import { restrictionOnModule } from '../../catalogue/visibility.ts';
import type { LifecycleView, Settings } from '../../rules/contract.ts';

function underRuntimeKyma(manifest: Manifest): Manifest {
  const labels = { ...manifest.metadata.labels, [LABEL.kymaName]: RUNTIME_KYMA.name };
  return { ...manifest, metadata: { ...manifest.metadata, labels, ownerReferences: undefined } };
}

/** `kyma` is the control plane's, and `manifests` gives only its own. */
export function runtimeView(
  kyma: Kyma,
  catalogue: LifecycleView,
  manifests: () => Promise<Manifest[]>,
): LifecycleView {
  return {
    kymas: async () => [{ ...withEffectiveSpec(kyma), metadata: { ...kyma.metadata, ...RUNTIME_KYMA } }],
    manifests: async () => (await manifests()).map(underRuntimeKyma),
    releaseMetas: async () =>
      (await catalogue.releaseMetas()).filter((meta) => !restrictionOnModule(kyma, meta)),
    releaseMeta: (name) => catalogue.releaseMeta(name),
    template: (name) => catalogue.template(name),
  };
}

export function runtimeSettings(allowHttp: boolean): Settings {
  return { mode: 'runtime', namespace: RUNTIME_KYMA.namespace, allowHttp };
}
