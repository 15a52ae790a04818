// One poll of one monitor: look at the source, and point the target at what is there.
import { describeObject, describeRef } from '../api/describe.ts';
import { FIELD_MANAGER } from '../api/names.ts';
import { fieldAt, type KubeObject } from '../api/object.ts';
import { MODULE_RELEASE_METAS } from '../api/resources.ts';
import { sha256 } from '../base/hash.ts';
import { isRecord, sameJson } from '../base/json.ts';
import { ApiError, hasStatus, isConflict } from '../kube/api-error.ts';
import { messageOf } from '../problems/errors.ts';
import { authorizationOf, type Login, readLogin, withoutCredentials } from '../sources/login.ts';
import { sentence } from '../text/wording.ts';
import { type PollContext, type PollOptions, sourceClient } from './source-client.ts';
import type { Found } from './sources/source.ts';
import type { Orders } from './spec/faults.ts';
import { Halt, type Monitor } from './spec/monitor.ts';

// kpack writes the status of the same object, and each such write is a conflict.
const ATTEMPTS = 8;

export interface Polled {
  found: Found;
  question: string;
  /** Names the target. */
  target: string;
  wrote: boolean;
}

/** How often and as whom it asks is no part of what it asks for. */
function questionOf({ spec }: Monitor): string {
  const { interval: _interval, timeout: _timeout, suspend: _suspend, secretRef: _secretRef, ...asked } = spec;
  const sorted = Object.entries(asked).toSorted(([a], [b]) => a.localeCompare(b));
  return sha256(JSON.stringify(sorted)).slice(0, 16);
}

function changes(patch: unknown, current: unknown): boolean {
  if (!isRecord(patch)) return !sameJson(patch, current);
  return Object.entries(patch).some(([key, value]) => changes(value, fieldAt(current, [key])));
}

function refuseStepBack({ status }: Monitor, question: string, found: Found, target: KubeObject): void {
  if (status?.question !== undefined && status.question !== question) return;
  const higher = [status?.version, found.versionAt?.(target)].find(
    (version) => version !== undefined && found.isBelow?.(version),
  );
  if (higher === undefined) return;
  const remedy =
    higher === status?.version
      ? 'narrow the range so that it leaves that out'
      : `edit ${describeObject(target)} yourself`;
  throw new Halt(
    'SourceBehind',
    `the source offers no more than ${found.version}, and ${higher} stays. To go back, ${remedy}.`,
  );
}

async function readTarget(
  { client, namespace: home }: PollContext,
  monitor: Monitor,
  { target }: Orders,
): Promise<KubeObject> {
  const { resource, name } = target;
  const { namespace = '' } = monitor.metadata;
  const described = describeRef({ ...resource, namespace, name });
  if (resource === MODULE_RELEASE_METAS && namespace !== home)
    throw new Halt(
      'TargetMissing',
      `the catalogue counts only in the namespace ${home}. Create this monitor there.`,
    );
  const found = await client.get(resource, { namespace, name }).catch((error: unknown) => {
    if (hasStatus(error, 404))
      throw new Halt(
        'TargetMissing',
        `this cluster has no kind ${resource.kind} in ${resource.group}/${resource.version}. Install ${resource === MODULE_RELEASE_METAS ? "Modwarden's core" : 'kpack'}.`,
      );
    throw new Halt('ClusterFailed', `cannot read ${described}: ${sentence(messageOf(error))}`);
  });
  if (!found)
    throw new Halt(
      'TargetMissing',
      `${described} does not exist. Create it, or correct spec.${target.path.join('.')}.`,
    );
  return found;
}

async function loginOf(
  { client, namespace: home }: PollContext,
  { metadata, spec }: Monitor,
  { addresses }: Orders,
): Promise<Login> {
  if (!spec.secretRef) return {};
  const login = await readLogin(client, metadata.namespace ?? home, spec.secretRef.name).catch(
    (error: unknown) => {
      throw new Halt('SecretUnusable', messageOf(error));
    },
  );
  if (authorizationOf(login) === undefined || new Set(addresses.map(({ url }) => url.host)).size < 2)
    return login;
  throw new Halt(
    'SecretUnusable',
    'its Secret does not say which of these registries it is for. Make it with kubectl create secret docker-registry.',
  );
}

/** Rejects with a Halt. Gives nothing where the monitor changed meanwhile. */
export async function poll(
  context: PollContext,
  monitor: Monitor,
  orders: Orders,
  how: Omit<PollOptions, 'login' | 'timeoutMs'>,
): Promise<Polled | undefined> {
  const question = questionOf(monitor);
  let target = await readTarget(context, monitor, orders);
  const login = await loginOf(context, monitor, orders);
  const atSource = <T>(work: Promise<T> | undefined): Promise<T | undefined> =>
    Promise.resolve(work).catch((error: unknown) => {
      if (error instanceof Halt) throw error;
      const message = sentence(withoutCredentials(messageOf(error), login));
      if (error instanceof ApiError) throw new Halt('ClusterFailed', message);
      throw new Halt(
        'SourceFailed',
        message.endsWith('?')
          ? message
          : `${message} If that lasts, check the source and the ${monitor.spec.secretRef ? 'Secret' : 'spec'}.`,
        {
          cause: error,
        },
      );
    });
  const found = await atSource(
    orders.look(sourceClient(context, { ...how, login, timeoutMs: orders.timeoutMs }), target),
  );
  if (!found || how.signal.aborted) return undefined;
  const result = { found, question, target: describeObject(target) };

  for (let attempt = 1; ; attempt++) {
    refuseStepBack(monitor, question, found, target);
    const spec = found.patch(target);
    if (!changes(spec, fieldAt(target, ['spec']))) return { ...result, wrote: false };
    if (attempt === 1) await atSource(found.confirm?.());
    if (how.signal.aborted) return undefined;
    const patch = { metadata: { resourceVersion: target.metadata.resourceVersion }, spec };
    try {
      await context.client.patch(orders.target.resource, target.metadata, patch, {
        fieldManager: FIELD_MANAGER.monitors,
      });
      return { ...result, wrote: true };
    } catch (error) {
      if (!isConflict(error) || attempt === ATTEMPTS)
        throw new Halt('ClusterFailed', `cannot write ${result.target}: ${sentence(messageOf(error))}`);
    }
    target = await readTarget(context, monitor, orders);
  }
}
