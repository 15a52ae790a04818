import { InputError } from '../../src/problems/errors.ts';
import type { Contract, Severity } from '../../src/rules/contract.ts';
import { didYouMean } from '../../src/text/nearest.ts';
import { downgrade } from './catalogue/downgrade.ts';
import { invalidTemplate } from './catalogue/invalid-template.ts';
import { missingDependency } from './catalogue/missing-dependency.ts';
import { missingTemplate } from './catalogue/missing-template.ts';
import { emptyStage, invalidRollout, withdrawnVersion } from './catalogue/rollout.ts';
import { unknownModule } from './catalogue/unknown-module.ts';
import { crdInUse } from './deletion/crd-in-use.ts';
import { defaultCrInUse } from './deletion/default-cr-in-use.ts';
import { finalizerRemoval } from './deletion/finalizer-removal.ts';
import { managerFinalizer } from './deletion/manager-finalizer.ts';
import { managerInUse } from './deletion/manager-in-use.ts';
import { createDuringRemoval } from './lifecycle/create-during-removal.ts';
import { generatedObject } from './lifecycle/generated-object.ts';
import { invalidPatch } from './lifecycle/invalid-patch.ts';
import { kymaInUse } from './lifecycle/kyma-in-use.ts';
import { policyPending } from './lifecycle/policy-pending.ts';
import { reenableWhileDeleting } from './lifecycle/reenable-while-deleting.ts';
import { removalBlocked } from './lifecycle/removal-blocked.ts';
import { runtimeDecides } from './lifecycle/runtime-decides.ts';
import { singleKyma } from './lifecycle/single-kyma.ts';
import { kymaTooLarge } from './lifecycle/kyma-too-large.ts';
import { unmanagePending } from './lifecycle/unmanage-pending.ts';
import { wrongNamespace } from './lifecycle/wrong-namespace.ts';
import { MONITOR_CONTRACTS } from './monitors.ts';
import { SLO_CONTRACTS } from './slo.ts';
import { anyCrdInUse } from './operators/crd-in-use.ts';
import { anyManagerInUse } from './operators/manager-in-use.ts';
import { crdDropsFields } from './operators/crd-drops-fields.ts';
import { neededByManager } from './operators/needed-by-manager.ts';
import { releaseInUse } from './operators/release-in-use.ts';
import { UNKNOWN_ANNOTATION } from './unknown-annotation.ts';

export const CONTRACTS: readonly Contract[] = [
  reenableWhileDeleting,
  managerFinalizer,
  managerInUse,
  crdInUse,
  kymaInUse,
  defaultCrInUse,
  createDuringRemoval,
  finalizerRemoval,
  removalBlocked,
  unmanagePending,
  policyPending,
  unknownModule,
  downgrade,
  missingDependency,
  missingTemplate,
  invalidTemplate,
  invalidPatch,
  invalidRollout,
  emptyStage,
  withdrawnVersion,
  singleKyma,
  kymaTooLarge,
  generatedObject,
  wrongNamespace,
  runtimeDecides,
  ...UNKNOWN_ANNOTATION,
  // The first two share their ids with the core's. They are the same rules, for the operators that are no modules.
  anyCrdInUse,
  anyManagerInUse,
  neededByManager,
  releaseInUse,
  crdDropsFields,
  ...MONITOR_CONTRACTS,
  ...SLO_CONTRACTS,
];

/** `contracts` may be any rules that have an id. */
export function parseOverride(
  text: string,
  contracts: readonly { id: string; severity?: Severity }[],
): [string, Severity | 'off'] {
  const [id = '', ...rest] = text.split('=');
  const contract = contracts.find((known) => known.id === id);
  if (!contract) {
    const ids = [...new Set(contracts.map((known) => known.id))];
    throw new InputError(
      `--contract ${text}: there is no contract "${id}".${didYouMean(id, ids)} Choose from: ${ids.join(', ')}.`,
    );
  }
  const allowed = [...new Set([contract.severity ?? 'deny', 'deny', 'warn', 'off'] as const)];
  const severity = allowed.find((value) => value === rest.join('='));
  if (severity) return [id, severity];
  throw new InputError(`--contract ${text}: write it as ${id}=${allowed.join('|')}.`);
}

/** The contracts in force after overrides of the form `<id>=deny|warn|off`. The last one for an id wins. */
export function rulebook(
  overrides: readonly string[],
  contracts: readonly Contract[] = CONTRACTS,
): Contract[] {
  return withOverrides(contracts, new Map(overrides.map((text) => parseOverride(text, contracts))));
}

export function withOverrides(
  contracts: readonly Contract[],
  chosen: ReadonlyMap<string, Severity | 'off'>,
): Contract[] {
  return contracts.flatMap((contract) => {
    const override = chosen.get(contract.id);
    return override === 'off' ? [] : [{ ...contract, override }];
  });
}
