// The SLO add-on's contracts. Their judges are loaded on first use, so `check` on other files does not wait for them.
import {
  ALERT_CONDITIONS,
  ALERT_POLICIES,
  ALERT_TARGETS,
  DATASOURCES,
  SLIS,
  SLOS,
} from '../../src/api/resources.ts';
import { METADATA_CHANGES, SPEC_CHANGES } from '../../src/rules/cel.ts';
import type { AddOnView, Contract } from '../../src/rules/contract.ts';
import { specEdits } from '../../src/rules/triggers.ts';
import type { JUDGES } from '../../src/slo/rules/judges.ts';

type Entry = Pick<Contract, 'summary' | 'severity' | 'triggers'> & { id: keyof typeof JUDGES };

const REFERENCED = [DATASOURCES, SLIS, ALERT_POLICIES, ALERT_CONDITIONS, ALERT_TARGETS];

// An SLO's labels and annotations go into its rules too.
const sloEdits = { ...specEdits(SLOS), when: `${SPEC_CHANGES} || ${METADATA_CHANGES}` };
const allEdits = [sloEdits, ...REFERENCED.map((kind) => specEdits(kind))];

function contract(entry: Entry): Contract<AddOnView> {
  const judge: Contract<AddOnView>['judge'] = async (change, view) =>
    (await import('../../src/slo/rules/judges.ts')).JUDGES[entry.id](change, view);
  return { ...entry, addOn: 'slo', judge };
}

export const SLO_CONTRACTS = [
  contract({
    id: 'invalid-query',
    summary: "An indicator's PromQL is invalid",
    severity: 'deny',
    triggers: allEdits,
  }),
  contract({
    id: 'invalid-slo',
    summary: 'An OpenSLO object has a bad target, window, name or address, or lacks a part',
    severity: 'deny',
    triggers: allEdits,
  }),
  contract({
    id: 'unsupported-feature',
    summary: 'An object uses a part of OpenSLO for which no rules are made',
    severity: 'deny',
    triggers: allEdits,
  }),
  // Only a warning, because the SLO waits for it, and GitOps tools apply objects in any order.
  contract({
    id: 'missing-reference',
    summary: 'An SLO or an AlertPolicy refers to an object that does not exist',
    severity: 'warn',
    triggers: [sloEdits, specEdits(ALERT_POLICIES)],
  }),
  // Only a warning, because the SLOs keep their rules.
  contract({
    id: 'reference-in-use',
    summary: 'An SLI, Datasource or alert object that an SLO uses is deleted',
    severity: 'warn',
    triggers: REFERENCED.map((on) => ({ on, operations: ['DELETE'] })),
  }),
  contract({
    id: 'ignored-field',
    summary: 'An OpenSLO object has a field or a setting that changes nothing in the rules',
    severity: 'warn',
    triggers: [sloEdits, specEdits(SLIS), specEdits(DATASOURCES)],
  }),
  contract({
    id: 'suspect-indicator',
    summary: 'An indicator is valid, and probably does not measure what was meant',
    severity: 'warn',
    triggers: [sloEdits, specEdits(SLIS)],
  }),
  contract({
    id: 'silent-alert',
    summary: 'An SLO has an alert that can never fire',
    severity: 'warn',
    triggers: [sloEdits],
  }),
];
