import { isMandatory, moduleOf } from '../../../src/api/manifest.ts';
import { KYMAS } from '../../../src/api/resources.ts';
import type { ClusterView, Contract, Finding } from '../../../src/rules/contract.ts';
import { specEdits } from '../../../src/rules/triggers.ts';
import { kymaEdit, manifestFor } from './kyma-edit.ts';

// The entry of a mandatory module has no effect, so taking it out is harmless.
async function isMandatoryModule(module: string, view: ClusterView): Promise<boolean> {
  return (await view.manifests()).some((manifest) => moduleOf(manifest) === module && isMandatory(manifest));
}

/** If the reconciler has not seen `managed: false` yet, it would take the missing entry for a removal. */
export const unmanagePending: Contract = {
  id: 'unmanage-pending',
  summary: 'An entry is removed after managed: false, and before its state is Unmanaged',
  modes: ['single-cluster', 'runtime'],
  severity: 'deny',
  triggers: [specEdits(KYMAS, ['UPDATE'])],

  async judge(change, view) {
    const { before, dropped } = kymaEdit(change);
    const findings: Finding[] = [];
    for (const { name } of dropped.filter(({ managed }) => managed === false)) {
      const state = before?.status?.modules?.find((module) => module.name === name)?.state;
      const pending = state === undefined ? await manifestFor(name, change, view) : state !== 'Unmanaged';
      if (!pending || (await isMandatoryModule(name, view))) continue;
      findings.push({
        message: `module "${name}" is not Unmanaged yet, so taking its entry out now would uninstall it.`,
        remedy: 'Wait until status shows it as Unmanaged, then take the entry out.',
        path: ['spec', 'modules'],
      });
    }
    return findings;
  },
};
