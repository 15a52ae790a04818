import type { Manifest } from '../../../src/api/kinds.ts';
import { moduleOf } from '../../../src/api/manifest.ts';
import { isTerminating } from '../../../src/api/object.ts';
import { KYMAS } from '../../../src/api/resources.ts';
import { footprintOf } from '../../../src/modules/manifest/decide/footprint.ts';
import { explainDefaultCr } from '../../../src/modules/manifest/decide/waits.ts';
import { attempt, unnamedMessageOf } from '../../../src/problems/errors.ts';
import { isDefaultCr } from '../../../src/protection/footprint.ts';
import { findUsage } from '../../../src/protection/usage.ts';
import type { Change, ClusterView, Contract, Finding } from '../../../src/rules/contract.ts';
import { worded } from '../../../src/rules/naming.ts';
import { specEdits } from '../../../src/rules/triggers.ts';
import { kymaEdit, manifestFor } from './kyma-edit.ts';

async function judgeModule(manifest: Manifest, change: Change, view: ClusterView): Promise<Finding[]> {
  const at = manifest.status?.defaultResource;
  const defaultCr = at && (await view.get(at));
  if (!defaultCr || !isDefaultCr(footprintOf(manifest), defaultCr) || !isTerminating(defaultCr)) return [];

  const usage = await attempt(() => findUsage(footprintOf(manifest), view));
  return worded(change, (names) => {
    const { message: fact, remedy } = usage.known
      ? explainDefaultCr(
          defaultCr,
          [...usage.value.moduleCrs, ...usage.value.associated],
          usage.value.survey,
          names,
        )
      : {
          message: `${names.describe(defaultCr, 'its default CR')} is terminating (${unnamedMessageOf(usage.cause)})`,
          remedy: 'Wait until it is gone',
        };
    const message = `module "${moduleOf(manifest)}" is still being removed: ${fact}.`;
    return { message, remedy: `${remedy}; then enable the module again.` };
  });
}

/** Kubernetes cannot take a deletion back, so enabling the module would not save the CR that the user wants to keep. */
export const reenableWhileDeleting: Contract = {
  id: 'reenable-while-deleting',
  summary: 'A module is added to a Kyma while its default CR is terminating',
  modes: ['single-cluster', 'runtime'],
  severity: 'deny',
  triggers: [specEdits(KYMAS)],

  async judge(change, view) {
    const findings: Finding[] = [];
    for (const { name, path } of kymaEdit(change).changed.filter(({ added }) => added)) {
      const manifest = await manifestFor(name, change, view);
      const [finding] = manifest ? await judgeModule(manifest, change, view) : [];
      if (finding) findings.push({ ...finding, path });
    }
    return findings;
  },
};
