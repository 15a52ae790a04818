import { isMandatory } from '../../../src/api/manifest.ts';
import { KYMAS } from '../../../src/api/resources.ts';
import type { Contract, Finding } from '../../../src/rules/contract.ts';
import { specEdits } from '../../../src/rules/triggers.ts';
import { kymaEdit, manifestFor } from './kyma-edit.ts';

/** A removal goes by the Manifest's policy. An edit that was made while no replica led would never get there. */
export const policyPending: Contract = {
  id: 'policy-pending',
  summary: "An entry is removed before its Manifest has the entry's customResourcePolicy",
  modes: ['single-cluster', 'runtime'],
  severity: 'deny',
  reads: 'live',
  triggers: [specEdits(KYMAS, ['UPDATE'])],

  async judge(change, view) {
    const findings: Finding[] = [];
    for (const { name, managed, customResourcePolicy: wanted = 'CreateAndDelete' } of kymaEdit(change)
      .dropped) {
      const manifest = managed === false ? undefined : await manifestFor(name, change, view);
      const recorded = manifest?.spec?.customResourcePolicy ?? 'CreateAndDelete';
      if (!manifest || isMandatory(manifest) || recorded === wanted) continue;
      findings.push({
        message: `the policy ${wanted} of module "${name}" is not recorded yet, so it would be removed under ${recorded}.`,
        remedy:
          'Try again in a moment. If that lasts, see whether Modwarden runs, and whether the Kyma is paused.',
        path: ['spec', 'modules'],
      });
    }
    return findings;
  },
};
