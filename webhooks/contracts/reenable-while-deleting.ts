import { attempt } from '../../src/api/errors.ts';
import type { Manifest } from '../../src/api/kinds.ts';
import { isTerminating } from '../../src/api/object.ts';
import { KYMAS } from '../../src/api/resources.ts';
import { describeObject } from '../../src/api/wording.ts';
import { isDefaultCr, takeCensus } from '../../src/modules/census.ts';
import { moduleOf } from '../../src/modules/installation.ts';
import { explainDefaultCr } from '../../src/modules/waits.ts';
import type { ClusterView, Contract, Finding } from '../../src/rules/contract.ts';
import { kymaEdit, manifestFor, specEdits } from '../kyma-edit.ts';

async function judgeModule(manifest: Manifest, view: ClusterView): Promise<Finding | undefined> {
  const at = manifest.status?.defaultResource;
  const defaultCr = at && (await view.get(at));
  if (!defaultCr || !isDefaultCr(manifest, defaultCr) || !isTerminating(defaultCr)) return undefined;

  const census = await attempt(() => takeCensus(manifest, new Set(), view));
  const { fact, remedy } = census.known
    ? explainDefaultCr(defaultCr, [...census.value.moduleCrs, ...census.value.associated])
    : {
        fact: `${describeObject(defaultCr)} is terminating (${census.reason})`,
        remedy: 'Wait until it is gone',
      };
  const message = `module "${moduleOf(manifest)}" is still being removed: ${fact}.`;
  return { message, remedy: `${remedy}; then enable the module again.` };
}

/** Kubernetes cannot take a deletion back, so enabling the module would not save the CR that the user wants to keep. */
export const reenableWhileDeleting: Contract = {
  id: 'reenable-while-deleting',
  summary: 'A module is added to a Kyma while its default CR is terminating',
  modes: ['single-cluster', 'runtime'],
  severity: 'deny',
  operations: ['CREATE', 'UPDATE'],
  triggers: () => [specEdits(KYMAS)],

  async judge(change, view) {
    const findings: Finding[] = [];
    for (const { name, path } of kymaEdit(change, view).chosen.filter(({ added }) => added)) {
      const manifest = await manifestFor(name, change, view);
      const finding = manifest && (await judgeModule(manifest, view));
      if (finding) findings.push({ ...finding, path });
    }
    return findings;
  },
};
