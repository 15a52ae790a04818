import {
  type NewCondition,
  statusMessage,
  withCondition,
  withConditions,
  withOperation,
} from '../../../api/conditions.ts';
import { faultOf } from '../../../api/invalid.ts';
import type { Kyma, KymaStatus, Manifest, ModuleEntry, ModuleStatus, State } from '../../../api/kinds.ts';
import { isPaused, splitEntries } from '../../../api/kyma.ts';
import { isInherited, ownsDefaultCr, readyCondition } from '../../../api/manifest.ts';
import { CONDITION, FINALIZER, LABEL } from '../../../api/names.ts';
import { apiVersionOf, hasFinalizer, isTerminating, type KubeObject } from '../../../api/object.ts';
import { uniqueBy } from '../../../base/collections.ts';
import { joinProblems, problemText } from '../../../problems/problem.ts';
import { firstFew, oneLine } from '../../../text/wording.ts';
import { explainEntriesSize, explainLeftOut } from './limits.ts';
import type { ModulePlan } from './plan.ts';

/** A plan, after its Manifest was written or failed to be. */
export interface ModuleOutcome extends ModulePlan {
  failure?: string;
}

export interface ModuleSummary {
  status: ModuleStatus;
  /** Its removal waits for a person to act. That is neither progress nor a failure. */
  blocked: boolean;
  paused: boolean;
  /** It belongs in the Kyma's list of modules, as a mandatory one does not. */
  listed: boolean;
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

type ModuleProgress = Pick<ModuleStatus, 'state' | 'message'> & { blocked?: boolean };

const PAUSED = `nothing is changed or repaired while it has the label ${LABEL.skipReconciliation}=true`;

export function progressOfManifest(manifest: Manifest, removing: boolean): ModuleProgress {
  const { metadata, status } = manifest;
  if (isPaused(manifest)) {
    const message = `its Manifest ${metadata.name} is paused: ${PAUSED}.`;
    return removing
      ? { state: 'Deleting', message, blocked: true }
      : { state: status?.state || 'Processing', message };
  }
  const ready = readyCondition(manifest);
  // A report on an earlier spec is out of date, except that a blocked removal stays so while its channel moves.
  const current =
    status?.observedGeneration === metadata.generation || (removing && status?.state === 'Deleting');
  if (!status || !current || isInherited(manifest) || status.state === 'Unmanaged')
    return { state: removing ? 'Deleting' : 'Processing' };
  const blocked = ready?.reason === 'RemovalBlocked';
  return { state: status.state, message: ready?.message || undefined, blocked };
}

function progressOfUnmanaged({ current }: ModuleOutcome): ModuleProgress {
  if (!current || !hasFinalizer(current, FINALIZER.manifest)) return { state: 'Unmanaged' };
  const { state, message } = progressOfManifest(current, false);
  return { state: state === 'Error' ? state : 'Processing', message };
}

function progressOf(outcome: ModuleOutcome): ModuleProgress {
  const { intent, resolution, current, failure, hold } = outcome;
  const fault = faultOf(current);
  if (fault) return { state: 'Error', message: problemText(fault) };
  if (failure !== undefined) return { state: 'Error', message: failure };
  if (intent === 'unmanaged') return progressOfUnmanaged(outcome);
  if (intent === 'enabled' && !resolution.resolved && !hold) {
    const running = current?.status?.installed?.version;
    const stays = running === undefined ? '' : `Version ${running} stays installed.`;
    return { state: 'Error', message: joinProblems([resolution.problem, stays]) };
  }
  const progress: ModuleProgress = current
    ? progressOfManifest(current, intent === 'removed')
    : { state: 'Processing' };
  const note = hold ?? outcome.advice;
  if (!note) return progress;
  // It hides neither a failure nor what blocks a removal.
  const state =
    progress.state === 'Error' || intent === 'removed' ? progress.state : (note.state ?? progress.state);
  return { ...progress, state, message: joinProblems([progress.message ?? '', problemText(note)]) };
}

function disabledEntry({
  name,
  settings,
  patches,
  intent,
  mandatory,
}: ModuleOutcome): ModuleEntry | undefined {
  if (intent !== 'removed' || mandatory) return undefined;
  const { channel, pinned: version, ignore, customResourcePolicy = 'CreateAndDelete' } = settings;
  return { name, channel, version, patches, ignore, customResourcePolicy, managed: true };
}

export function summariseModule(outcome: ModuleOutcome): ModuleSummary {
  const { name, channel, resolution, current, intent, hold, listed, leftRunning } = outcome;
  const { state, message, blocked = false } = progressOf(outcome);
  const found = resolution.resolved && intent !== 'unmanaged' ? resolution : undefined;
  const record = intent === 'unmanaged' ? undefined : current;
  const status: ModuleStatus = {
    name,
    state,
    message: message && statusMessage(message),
    channel,
    version: current ? current.status?.installed?.version : leftRunning,
    lastReadyVersion: record?.status?.lastReadyVersion,
    manifest: record && pointerTo(record),
    template: found && pointerTo(found.template),
    resource: record && defaultCrPointer(record),
    entry: disabledEntry(outcome),
    ocmComponentName: found?.release.component,
    fqdn: found?.release.component,
    maintenance: hold?.reason === 'WaitingForMaintenance',
  };
  return { status, blocked, listed, paused: current !== undefined && isPaused(current) };
}

function overall(kyma: Kyma, modules: readonly ModuleSummary[]): State {
  const states = new Set(modules.map(({ status, blocked }) => (blocked ? 'Warning' : status.state)));
  if (states.has('Error')) return 'Error';
  if (states.has('Warning')) return 'Warning';
  if (isTerminating(kyma)) return 'Deleting';
  return states.has('Processing') || states.has('Deleting') ? 'Processing' : 'Ready';
}

function modulesCondition(
  type: string,
  kyma: Kyma,
  modules: readonly ModuleSummary[],
): NewCondition & { reason: State } {
  const reason = overall(kyma, modules);
  const unsettled = modules
    .map(({ status }) => status)
    .filter(({ state }) => state !== 'Ready' && state !== 'Unmanaged')
    .map(({ name, state, message }) => `${name}: ${message ?? state}`);
  const message = unsettled.length === 0 ? 'all modules are ready' : firstFew(unsettled);
  return { type, status: reason === 'Ready' ? 'True' : 'False', reason, message };
}

/** The state of something besides the modules, such as what is synced to a runtime. It becomes a condition of the Kyma. */
export interface SyncCondition {
  type: string;
  state: 'Ready' | 'Processing' | 'Warning' | 'Error';
  message: string;
}

// Conditions that are dropped unless they are written again. Some are Lifecycle Manager's, and would stay for ever.
const OUTDATED = new Set([...Object.values(CONDITION), 'SKRImagePullSecretSync']);

function statusWith(
  kyma: Kyma,
  ready: NewCondition & { reason: State },
  others: readonly NewCondition[],
  now: Date,
): KymaStatus {
  const { status: old, spec, metadata } = kyma;
  const { reason: state, message } = ready;
  const observedGeneration = metadata.generation;
  const conditions = uniqueBy([ready, asModulesCondition(ready), ...others], ({ type }) => type);
  const kept = old?.conditions?.filter(
    ({ type }) => !OUTDATED.has(type) || conditions.some((v) => v.type === type),
  );
  return {
    ...old,
    state,
    observedGeneration,
    activeChannel: state === 'Ready' || state === 'Warning' ? spec?.channel : old?.activeChannel,
    lastOperation: withOperation(old?.lastOperation, message, now),
    conditions: withConditions(kept ?? [], conditions, observedGeneration, now),
  };
}

function asModulesCondition(ready: NewCondition): NewCondition {
  return { ...ready, type: CONDITION.modules, reason: 'Ready' };
}

function syncCondition({ type, state, message }: SyncCondition): NewCondition & { reason: State } {
  return { type, status: state === 'Ready' ? 'True' : 'False', reason: state, message };
}

const MOST_SEVERE_FIRST: readonly State[] = ['Error', 'Warning', 'Deleting', 'Processing', 'Ready'];

function limitConditions(kyma: Kyma, modules: readonly ModuleSummary[]): SyncCondition[] {
  const { past } = splitEntries(kyma, new Set(modules.map(({ status }) => status.name)));
  if (isTerminating(kyma)) return [];
  if (past.length > 0) return [{ type: CONDITION.limits, state: 'Error', message: explainLeftOut(past) }];
  const tooLarge = explainEntriesSize(kyma);
  return tooLarge ? [{ type: CONDITION.limits, state: 'Warning', message: problemText(tooLarge) }] : [];
}

// In characters, of up to three bytes. One message may have 4,000, and those of every module would not fit into etcd.
const ALL_MESSAGES_LIMIT = 150_000;

function withShortMessages(modules: ModuleStatus[]): ModuleStatus[] {
  const lengths = modules.flatMap(({ message }) => message?.length ?? []);
  if (lengths.reduce((sum, length) => sum + length, 0) <= ALL_MESSAGES_LIMIT) return modules;
  const share = Math.floor(ALL_MESSAGES_LIMIT / lengths.length);
  return modules.map((module) => ({ ...module, message: module.message && oneLine(module.message, share) }));
}

/** Mandatory modules are the platform's concern, so they have a condition of their own and leave the state alone. */
export function kymaStatus(
  kyma: Kyma,
  modules: readonly ModuleSummary[],
  syncConditions: readonly SyncCondition[],
  now: Date,
): KymaStatus {
  const [listed, unlisted] = [modules.filter((m) => m.listed), modules.filter((m) => !m.listed)];
  const mandatory = unlisted.length === 0 ? [] : [modulesCondition(CONDITION.mandatory, kyma, unlisted)];
  const ofModules = modulesCondition(CONDITION.ready, kyma, listed);
  const ofSyncs = [...limitConditions(kyma, modules), ...syncConditions].map(syncCondition);
  const rank = ({ reason }: { reason: State }): number => MOST_SEVERE_FIRST.indexOf(reason);
  const mostSevere = ofSyncs.reduce((worst, next) => (rank(next) < rank(worst) ? next : worst), ofModules);
  const others = [asModulesCondition(ofModules), ...mandatory, ...ofSyncs];
  const status = statusWith(kyma, { ...mostSevere, type: CONDITION.ready }, others, now);
  return {
    ...status,
    modules: listed.length === 0 ? undefined : withShortMessages(listed.map((module) => module.status)),
  };
}

/** The status of a Kyma that is not acted on at all. */
export function ignoredStatus(kyma: Kyma, message: string, now: Date): KymaStatus {
  return statusWith(kyma, { type: CONDITION.ready, status: 'False', reason: 'Error', message }, [], now);
}

/** Each module keeps its version and its pointers, which are still the best that is known. */
export function unreachableStatus(kyma: Kyma, message: string, now: Date): KymaStatus {
  const condition = syncCondition({ type: CONDITION.runtime, state: 'Error', message });
  const reason: State = isTerminating(kyma) ? 'Deleting' : 'Error';
  const ready = { ...condition, type: CONDITION.ready, reason };
  const modules = kyma.status?.modules?.map((module): ModuleStatus =>
    module.state === 'Unmanaged'
      ? module
      : { ...module, state: 'Error', message: 'the runtime is out of reach' },
  );
  return { ...statusWith(kyma, ready, [condition], now), modules, rollouts: unwatched(kyma.status) };
}

/** The last status stays, with a condition that says why. */
export function pausedStatus({ status }: Kyma, now: Date): KymaStatus {
  const message = `the Kyma is paused: ${PAUSED}`;
  const paused = { type: CONDITION.paused, status: 'True', reason: 'SkipReconciliation', message } as const;
  return {
    ...status,
    rollouts: unwatched(status),
    lastOperation: withOperation(status?.lastOperation, message, now),
    conditions: withCondition(status?.conditions, paused, now),
  };
}

/** Time in which nobody sees a runtime's health is no soak. */
function unwatched(status: KymaStatus | undefined): KymaStatus['rollouts'] {
  return status?.rollouts?.map((record) =>
    record.phase === 'Ready' ? { ...record, since: undefined } : record,
  );
}
