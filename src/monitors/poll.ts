// One poll of one monitor: find the latest at its source, and point its target at that.
import { describeObject, describeRef } from '../api/describe.ts';
import { FIELD_MANAGER } from '../api/names.ts';
import { fieldAt, type KubeObject } from '../api/object.ts';
import { MODULE_RELEASE_METAS } from '../api/resources.ts';
import { sha256 } from '../base/hash.ts';
import { isRecord, sameJson } from '../base/json.ts';
import { ApiError, hasStatus, isConflict } from '../kube/api-error.ts';
import { explanationOf, messageOf } from '../problems/errors.ts';
import { authorizationOf, type Login, readLogin, withoutCredentials } from '../sources/login.ts';
import { type PollContext, type PollOptions, sourceClient } from './source-client.ts';
import type { Latest } from './sources/source.ts';
import { type Monitor, PollError } from './spec/monitor.ts';
import type { PollPlan } from './spec/parse.ts';

// kpack writes the status of the same object, and each such write is a conflict.
const ATTEMPTS = 8;

export interface PollResult {
  latest: Latest;
  specHash: string;
  /** Names the target. */
  target: string;
  wrote: boolean;
}

/** Identifies what a monitor follows, whatever its timing and credentials. It is stored as `status.question`. */
function specHashOf({ spec }: Monitor): string {
  const { interval: _interval, timeout: _timeout, suspend: _suspend, secretRef: _secretRef, ...rest } = spec;
  const sorted = Object.entries(rest).toSorted(([a], [b]) => a.localeCompare(b));
  return sha256(JSON.stringify(sorted)).slice(0, 16);
}

function wouldChange(patch: unknown, current: unknown): boolean {
  if (!isRecord(patch)) return !sameJson(patch, current);
  return Object.entries(patch).some(([key, value]) => wouldChange(value, fieldAt(current, [key])));
}

/** A version may go down only after an edit of what the monitor follows. */
function refuseDowngrade({ status }: Monitor, specHash: string, latest: Latest, target: KubeObject): void {
  if (status?.question !== undefined && status.question !== specHash) return;
  const higher = [status?.version, latest.versionAt?.(target)].find(
    (version) => version !== undefined && latest.isBelow?.(version),
  );
  if (higher === undefined) return;
  const message = `the source offers no more than ${latest.version}, and ${higher} stays.`;
  const remedy =
    higher === status?.version
      ? 'To go back, narrow the range so that it leaves that out.'
      : `To go back, edit ${describeObject(target)} yourself.`;
  throw new PollError('SourceBehind', message, remedy);
}

async function readTarget(context: PollContext, monitor: Monitor, { target }: PollPlan): Promise<KubeObject> {
  const { resource, name, path } = target;
  const { namespace = '' } = monitor.metadata;
  const described = describeRef({ ...resource, namespace, name });
  const inCatalogue = resource === MODULE_RELEASE_METAS;
  if (inCatalogue && namespace !== context.namespace) {
    const message = `the catalogue counts only in the namespace ${context.namespace}.`;
    throw new PollError('TargetMissing', message, 'Create this monitor there.');
  }
  const found = await context.client.get(resource, { namespace, name }).catch((error: unknown) => {
    if (!hasStatus(error, 404))
      throw new PollError('ClusterFailed', `cannot read ${described}: ${messageOf(error)}`);
    const message = `this cluster has no kind ${resource.kind} in ${resource.group}/${resource.version}.`;
    throw new PollError('TargetMissing', message, `Install ${inCatalogue ? "Modwarden's core" : 'kpack'}.`);
  });
  if (found) return found;
  const remedy = `Create it, or correct ${path.join('.')}.`;
  throw new PollError('TargetMissing', `${described} does not exist.`, remedy);
}

async function loginOf(context: PollContext, { metadata, spec }: Monitor, plan: PollPlan): Promise<Login> {
  if (!spec.secretRef) return {};
  const namespace = metadata.namespace ?? context.namespace;
  const login = await readLogin(context.client, namespace, spec.secretRef.name).catch((error: unknown) => {
    throw new PollError('SecretUnusable', messageOf(error));
  });
  const hosts = new Set(plan.addresses.map(({ url }) => url.host));
  if (authorizationOf(login) === undefined || hosts.size < 2) return login;
  const message = 'its Secret does not say which of these registries it is for.';
  throw new PollError('SecretUnusable', message, 'Make it with kubectl create secret docker-registry.');
}

/** A server's answer may repeat the credentials that it was sent, so they are taken out. */
function sourceError(error: unknown, { spec }: Monitor, login: Login): PollError {
  if (error instanceof PollError) return error;
  const fallback = `If that lasts, check the source and the ${spec.secretRef ? 'Secret' : 'spec'}.`;
  const { message, remedy } = explanationOf(error);
  const cause = withoutCredentials(message, login);
  if (error instanceof ApiError) return new PollError('ClusterFailed', cause);
  const advice = remedy ? withoutCredentials(remedy, login) : fallback;
  return new PollError('SourceFailed', cause, advice, { cause: error });
}

/** Rejects with a PollError. Returns undefined if the monitor was edited meanwhile. */
export async function poll(
  context: PollContext,
  monitor: Monitor,
  plan: PollPlan,
  options: Omit<PollOptions, 'login' | 'timeoutMs'>,
): Promise<PollResult | undefined> {
  const specHash = specHashOf(monitor);
  let target = await readTarget(context, monitor, plan);
  const login = await loginOf(context, monitor, plan);
  const fail = (error: unknown): never => {
    throw sourceError(error, monitor, login);
  };
  const client = sourceClient(context, { ...options, login, timeoutMs: plan.timeoutMs });
  const latest = await plan.findLatest(client, target).catch(fail);
  if (options.signal.aborted) return undefined;
  const result = { latest, specHash, target: describeObject(target) };

  for (let attempt = 1; ; attempt++) {
    refuseDowngrade(monitor, specHash, latest, target);
    const spec = latest.patch(target);
    if (!wouldChange(spec, fieldAt(target, ['spec']))) return { ...result, wrote: false };
    if (attempt === 1) await latest.beforeWrite?.().catch(fail);
    if (options.signal.aborted) return undefined;
    const patch = { metadata: { resourceVersion: target.metadata.resourceVersion }, spec };
    try {
      await context.client.patch(plan.target.resource, target.metadata, patch, {
        fieldManager: FIELD_MANAGER.monitors,
      });
      return { ...result, wrote: true };
    } catch (error) {
      if (!isConflict(error) || attempt === ATTEMPTS)
        throw new PollError('ClusterFailed', `cannot write ${result.target}: ${messageOf(error)}`);
    }
    target = await readTarget(context, monitor, plan);
  }
}
