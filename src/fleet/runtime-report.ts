// What the Kyma's Runtime condition says.
import { CONDITION } from '../api/names.ts';
import { remedyFor } from '../apply/failure.ts';
import { hasStatus } from '../kube/api-error.ts';
import type { SyncCondition } from '../modules/kyma/decide/status.ts';
import { InputError, messageOf } from '../problems/errors.ts';
import { sentence } from '../text/wording.ts';
import { RUNTIME_KYMA_NAME } from './decide/runtime-kyma.ts';

// The runtime's users see no sign of it otherwise.
export const LEAVING: SyncCondition = {
  type: CONDITION.runtime,
  state: 'Processing',
  message: "the control plane's Kyma is being deleted, so all the modules are being removed",
};

export function explainUnreachable(error: unknown): string {
  const remedy = hasStatus(error, 401, 403)
    ? 'Put credentials with cluster-admin rights into its Secret.'
    : 'Check the cluster, and the kubeconfig in its Secret.';
  return `cannot reach the runtime: ${sentence(messageOf(error))} ${remedy}`;
}

export function explainUnsynced(error: unknown): string {
  const remedy = error instanceof InputError ? '' : ` ${remedyFor(error, 'the runtime')}`;
  return `cannot follow the runtime's ${RUNTIME_KYMA_NAME}: ${sentence(messageOf(error))}${remedy}`;
}
