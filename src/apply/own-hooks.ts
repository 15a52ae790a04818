// A module's own webhook must never keep the module from being repaired, upgraded or removed.
import { setTimeout as sleep } from 'node:timers/promises';
import { isWebhookConfiguration } from '../api/inventory.ts';
import { ANNOTATION, FIELD_MANAGER } from '../api/names.ts';
import { fieldAt, kindOf, type KubeObject, listAt, objectKey, withField } from '../api/object.ts';
import type { ObjectReader } from '../api/reader.ts';
import { MUTATING_WEBHOOKS, POLICY_BINDINGS, type Resource, VALIDATING_WEBHOOKS } from '../api/resources.ts';
import { retryOnConflict, unless } from '../kube/api-error.ts';
import { KubeClient } from '../kube/client.ts';
import { isOwnWebhook, listWebhookConfigurations, webhookNamesOf } from '../protection/hooks.ts';
import { type AdmissionSource, admissionSourceOf } from './failure.ts';

// The API server takes a moment to notice a changed configuration.
const NOTICE_MS = 100;
const TRIES = 30;

export interface Obstacle extends AdmissionSource {
  /** The objects that define it. Empty where it has just been deleted. */
  hooks: KubeObject[];
  /** Those of them that are the module's. */
  own: KubeObject[];
}

/** The webhook or admission policy behind an error, if one is. `objects` has the keys of the module's objects. */
export async function obstacleBehind(
  error: unknown,
  objects: ReadonlySet<string>,
  reader: ObjectReader,
): Promise<Obstacle | undefined> {
  const source = admissionSourceOf(error);
  if (!source) return undefined;
  const { name } = source;
  if (source.is === 'policy') {
    const hooks = [(await reader.get({ ...POLICY_BINDINGS, namespace: '', name })) ?? []].flat();
    return { ...source, hooks, own: hooks.filter((binding) => objects.has(objectKey(binding))) };
  }
  const hooks = (await listWebhookConfigurations(reader)).filter((hook) =>
    webhookNamesOf(hook).includes(name),
  );
  return { ...source, hooks, own: hooks.filter((hook) => isOwnWebhook(hook, name, objects)) };
}

/** Repeats `work` for as long as `clear` gets an obstacle out of its way, and for a moment after. */
export async function pastObstacles<T>(
  work: () => Promise<T>,
  clear: (error: unknown) => Promise<boolean>,
): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await work();
    } catch (error) {
      if (tries === TRIES || !(await clear(error))) throw error;
    }
    await sleep(NOTICE_MS);
  }
}

function resourceOfHook({ kind }: KubeObject): Resource {
  return kind === MUTATING_WEBHOOKS.kind ? MUTATING_WEBHOOKS : VALIDATING_WEBHOOKS;
}

function suspendedIn({ metadata }: KubeObject): string[] {
  return metadata.annotations?.[ANNOTATION.suspended]?.split(',') ?? [];
}

export function hasSuspended(configuration: KubeObject): boolean {
  return isWebhookConfiguration(kindOf(configuration)) && suspendedIn(configuration).length > 0;
}

function setPolicies(
  client: KubeClient,
  hook: KubeObject,
  names: readonly string[],
  failurePolicy: 'Fail' | 'Ignore',
): Promise<KubeObject> {
  const webhooks = listAt(hook, ['webhooks']).map((webhook) =>
    names.includes(String(fieldAt(webhook, ['name'])))
      ? withField(webhook, ['failurePolicy'], failurePolicy)
      : webhook,
  );
  const annotations = { [ANNOTATION.suspended]: failurePolicy === 'Ignore' ? names.join() : null };
  const change = { metadata: { resourceVersion: hook.metadata.resourceVersion, annotations }, webhooks };
  return client.patch(resourceOfHook(hook), hook.metadata, change, { fieldManager: FIELD_MANAGER.repair });
}

/** Lets requests pass a webhook that is down. The annotation records that, so that a crash does not leave it so. */
export async function suspendWebhook(
  client: KubeClient,
  configuration: KubeObject,
  name: string,
): Promise<void> {
  const names = suspendedIn(configuration);
  if (!names.includes(name))
    await unless([409], setPolicies(client, configuration, [...names, name], 'Ignore'));
}

export async function resumeWebhooks(client: KubeClient, configuration: KubeObject): Promise<void> {
  await retryOnConflict(TRIES, async () => {
    const live = await client.get(resourceOfHook(configuration), configuration.metadata);
    if (live && hasSuspended(live)) await setPolicies(client, live, suspendedIn(live), 'Fail');
  });
}

/** Takes some webhooks out of a configuration, unless that has changed since it was read. */
export async function removeWebhooksAt(
  client: KubeClient,
  configuration: KubeObject,
  indexes: readonly number[],
): Promise<void> {
  const webhooks = listAt(configuration, ['webhooks']).filter((_, at) => !indexes.includes(at));
  const change = { metadata: { resourceVersion: configuration.metadata.resourceVersion }, webhooks };
  await client.patch(resourceOfHook(configuration), configuration.metadata, change, {
    fieldManager: FIELD_MANAGER.repair,
  });
}
