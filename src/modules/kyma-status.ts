import type { Kyma, KymaStatus, Manifest, ModuleStatus, State } from '../api/kinds.ts';
import { apiVersionOf, isTerminating, type KubeObject } from '../api/object.ts';
import { firstFew, sentence } from '../api/wording.ts';
import { statusMessage, withCondition, withOperation } from '../controller/conditions.ts';
import { ownsDefaultCr } from './installation.ts';
import type { ModulePlan } from './intent.ts';

/** A plan, after its Manifest was written or failed to be. */
export interface ModuleOutcome extends ModulePlan {
  failure?: string;
}

export interface ModuleSummary {
  status: ModuleStatus;
  /** Its removal waits for a person, which is neither progress nor a failure. */
  blocked: boolean;
}

function pointerTo({ apiVersion, kind, metadata }: KubeObject): ModuleStatus['manifest'] {
  const { name, namespace, generation } = metadata;
  return { apiVersion, kind, metadata: { name, namespace: namespace || undefined, generation } };
}

function defaultCrPointer(manifest: Manifest): ModuleStatus['resource'] {
  const at = manifest.status?.defaultResource;
  if (!at || !ownsDefaultCr(manifest)) return undefined;
  return pointerTo({ apiVersion: apiVersionOf(at), kind: at.kind, metadata: at });
}

type Progress = Pick<ModuleStatus, 'state' | 'message'> & { blocked?: boolean };

function progressOfManifest({ metadata, status }: Manifest, removing: boolean): Progress {
  const ready = status?.conditions?.find(({ type }) => type === 'Ready');
  // A report on an earlier spec is out of date, except that a blocked removal stays so while its channel moves.
  const current =
    status?.observedGeneration === metadata.generation || (removing && status?.state === 'Deleting');
  if (!status || !current || status.state === 'Unmanaged')
    return { state: removing ? 'Deleting' : 'Processing' };
  return {
    state: status.state,
    message: ready?.message || undefined,
    blocked: ready?.reason === 'RemovalBlocked',
  };
}

function progressOf({ intent, resolution, current, failure }: ModuleOutcome): Progress {
  if (failure !== undefined) return { state: 'Error', message: failure };
  if (intent === 'unmanaged') return { state: 'Unmanaged' };
  if (intent === 'enabled' && !resolution.resolved) {
    const running = current?.status?.installed?.version;
    const comfort = running === undefined ? '' : ` Version ${running} stays installed.`;
    return { state: 'Error', message: sentence(resolution.problem) + comfort };
  }
  return current ? progressOfManifest(current, intent === 'removed') : { state: 'Processing' };
}

export function summariseModule(outcome: ModuleOutcome): ModuleSummary {
  const { name, channel, resolution, current, intent } = outcome;
  const { state, message, blocked = false } = progressOf(outcome);
  const found = resolution.resolved && intent !== 'unmanaged' ? resolution : undefined;
  const status: ModuleStatus = {
    name,
    state,
    message: message && statusMessage(message),
    channel,
    version: current?.status?.installed?.version,
    manifest: current && pointerTo(current),
    template: found && pointerTo(found.template),
    resource: current && defaultCrPointer(current),
    ocmComponentName: found?.ocmComponentName,
    fqdn: found?.ocmComponentName,
    maintenance: false,
  };
  return { status, blocked };
}

function overall(kyma: Kyma, modules: readonly ModuleSummary[]): State {
  const states = new Set(modules.map(({ status, blocked }) => (blocked ? 'Warning' : status.state)));
  if (states.has('Error')) return 'Error';
  if (states.has('Warning')) return 'Warning';
  if (isTerminating(kyma)) return 'Deleting';
  return states.has('Processing') || states.has('Deleting') ? 'Processing' : 'Ready';
}

function statusWith(kyma: Kyma, state: State, message: string, now: Date): KymaStatus {
  const { status: old, spec, metadata } = kyma;
  const observedGeneration = metadata.generation;
  const status = state === 'Ready' ? 'True' : 'False';
  return {
    ...old,
    state,
    observedGeneration,
    activeChannel: state === 'Ready' || state === 'Warning' ? spec?.channel : old?.activeChannel,
    lastOperation: withOperation(old?.lastOperation, message, now),
    conditions: withCondition(
      old?.conditions,
      { type: 'Ready', status, reason: state, message, observedGeneration },
      now,
    ),
  };
}

export function kymaStatus(kyma: Kyma, modules: readonly ModuleSummary[], now: Date): KymaStatus {
  const statuses = modules.map(({ status }) => status);
  const unsettled = statuses
    .filter(({ state }) => state !== 'Ready' && state !== 'Unmanaged')
    .map(({ name, state, message }) => `${name}: ${message ?? state}`);
  const message = unsettled.length === 0 ? 'all modules are ready' : firstFew(unsettled);
  const status = statusWith(kyma, overall(kyma, modules), message, now);
  return { ...status, modules: statuses.length === 0 ? undefined : statuses };
}

/** The status of a Kyma that is not acted on at all. */
export function ignoredStatus(kyma: Kyma, why: string, now: Date): KymaStatus {
  return statusWith(kyma, 'Error', why, now);
}
