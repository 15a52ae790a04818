import { InputError } from '../src/api/errors.ts';
import { didYouMean } from '../src/api/nearest.ts';
import type { Contract, Severity } from '../src/rules/contract.ts';
import { crdInUse } from './contracts/crd-in-use.ts';
import { createDuringRemoval } from './contracts/create-during-removal.ts';
import { defaultCrInUse } from './contracts/default-cr-in-use.ts';
import { downgrade } from './contracts/downgrade.ts';
import { finalizerRemoval } from './contracts/finalizer-removal.ts';
import { generatedObject } from './contracts/generated-object.ts';
import { invalidMonitor } from './contracts/invalid-monitor.ts';
import { invalidPatch } from './contracts/invalid-patch.ts';
import { invalidQuery } from './contracts/invalid-query.ts';
import { invalidSlo } from './contracts/invalid-slo.ts';
import { invalidTemplate } from './contracts/invalid-template.ts';
import { kymaInUse } from './contracts/kyma-in-use.ts';
import { managerFinalizer } from './contracts/manager-finalizer.ts';
import { managerInUse } from './contracts/manager-in-use.ts';
import { missingDependency } from './contracts/missing-dependency.ts';
import { missingReference } from './contracts/missing-reference.ts';
import { missingTarget } from './contracts/missing-target.ts';
import { missingTemplate } from './contracts/missing-template.ts';
import { monitorConflict } from './contracts/monitor-conflict.ts';
import { reenableWhileDeleting } from './contracts/reenable-while-deleting.ts';
import { referenceInUse } from './contracts/reference-in-use.ts';
import { removalBlocked } from './contracts/removal-blocked.ts';
import { runtimeDecides } from './contracts/runtime-decides.ts';
import { silentAlert } from './contracts/silent-alert.ts';
import { singleKyma } from './contracts/single-kyma.ts';
import { unknownModule } from './contracts/unknown-module.ts';
import { unmanagePending } from './contracts/unmanage-pending.ts';
import { unsupportedFeature } from './contracts/unsupported-feature.ts';
import { wrongNamespace } from './contracts/wrong-namespace.ts';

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
  unknownModule,
  downgrade,
  missingDependency,
  missingTemplate,
  invalidTemplate,
  invalidPatch,
  singleKyma,
  generatedObject,
  wrongNamespace,
  runtimeDecides,
  invalidMonitor,
  monitorConflict,
  missingTarget,
  invalidQuery,
  invalidSlo,
  unsupportedFeature,
  missingReference,
  referenceInUse,
  silentAlert,
];

function parseOverride(text: string, contracts: readonly Contract[]): [string, Severity | 'off'] {
  const [id = '', ...rest] = text.split('=');
  const contract = contracts.find((known) => known.id === id);
  if (!contract) {
    const ids = contracts.map((known) => known.id);
    throw new InputError(
      `--contract ${text}: there is no contract "${id}".${didYouMean(id, ids)} Choose from: ${ids.join(', ')}.`,
    );
  }
  const allowed = [...new Set([contract.severity, 'deny', 'warn', 'off'] as const)];
  const severity = allowed.find((value) => value === rest.join('='));
  if (severity) return [id, severity];
  throw new InputError(`--contract ${text}: write it as ${id}=${allowed.join('|')}.`);
}

/** The contracts in force after overrides of the form `<id>=deny|warn|off`. The last one for an id wins. */
export function rulebook(
  overrides: readonly string[],
  contracts: readonly Contract[] = CONTRACTS,
): Contract[] {
  const chosen = new Map(overrides.map((text) => parseOverride(text, contracts)));
  return contracts.flatMap((contract) => {
    const override = chosen.get(contract.id);
    return override === 'off' ? [] : [{ ...contract, override }];
  });
}
