import { attempt } from '../../src/api/errors.ts';
import { asKyma, type Manifest } from '../../src/api/kinds.ts';
import { isTerminating, type KubeObject, sameKind } from '../../src/api/object.ts';
import { KYMAS } from '../../src/api/resources.ts';
import { describeObject } from '../../src/api/wording.ts';
import { isDefaultCr, takeCensus } from '../../src/modules/census.ts';
import { kymaOf, moduleOf } from '../../src/modules/installation.ts';
import { explainDefaultCr } from '../../src/modules/report.ts';
import type { ClusterView, Contract, Finding } from '../contract.ts';

function listed(kyma: KubeObject | undefined): string[] {
  return (kyma ? (asKyma(kyma).spec?.modules ?? []) : []).map(({ name }) => name);
}

async function judgeModule(manifest: Manifest, view: ClusterView): Promise<Finding[]> {
  const at = manifest.status?.defaultResource;
  const defaultCr = at && (await view.get(at));
  if (!defaultCr || !isDefaultCr(manifest, defaultCr) || !isTerminating(defaultCr)) return [];

  const census = await attempt(() => takeCensus(manifest, new Set(), view));
  const { fact, remedy } = census.known
    ? explainDefaultCr(defaultCr, [...census.value.moduleCrs, ...census.value.associated])
    : {
        fact: `${describeObject(defaultCr)} is terminating (${census.reason})`,
        remedy: 'Wait until it is gone',
      };
  const message = `module "${moduleOf(manifest)}" is still being removed: ${fact}.`;
  return [{ message, remedy: `${remedy}; then enable the module again.` }];
}

/** Kubernetes cannot take a deletion back, so enabling the module would not save the CR that the user wants to keep. */
export const reenableWhileDeleting: Contract = {
  id: 'reenable-while-deleting',
  severity: 'deny',
  triggers: () => [{ kind: KYMAS, operations: ['CREATE', 'UPDATE'] }],

  async judge({ ref, object, oldObject }, view) {
    if (!sameKind(ref, KYMAS) || ref.namespace !== view.namespace) return [];
    const before = new Set(listed(oldObject));
    const added = new Set(listed(object).filter((module) => !before.has(module)));
    if (added.size === 0) return [];
    const manifests = (await view.manifests()).filter(
      (m) => kymaOf(m) === ref.name && added.has(moduleOf(m)),
    );
    return (await Promise.all(manifests.map((manifest) => judgeModule(manifest, view)))).flat();
  },
};
