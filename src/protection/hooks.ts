// Webhook configurations and APIServices, and whose they are.
import { isWebhookConfiguration, keysOf } from '../api/inventory.ts';
import { LABEL } from '../api/names.ts';
import {
  fieldAt,
  kindKey,
  kindOf,
  type KubeObject,
  listAt,
  objectKey,
  type ObjectRef,
  refKey,
  refOf,
  withoutManagedFields,
} from '../api/object.ts';
import type { ObjectReader } from '../api/reader.ts';
import { API_SERVICES, MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS } from '../api/resources.ts';
import { mapParallel } from '../base/map-parallel.ts';
import type { DisposalRules } from './disposal.ts';
import { whyKept } from './retention.ts';

/** The Service of each webhook of a configuration, or that of an APIService. Undefined where it calls a URL. */
export function calledServices(hook: KubeObject): (ObjectRef | undefined)[] {
  const paths = isWebhookConfiguration(kindOf(hook))
    ? listAt(hook, ['webhooks']).map((_, at) => ['webhooks', at, 'clientConfig', 'service'])
    : [['spec', 'service']];
  return paths.map((path) => {
    const [namespace, name] = ['namespace', 'name'].map((field) => fieldAt(hook, [...path, field]));
    return typeof namespace === 'string' && typeof name === 'string'
      ? { group: '', kind: 'Service', namespace, name }
      : undefined;
  });
}

function servicesOf(hook: KubeObject): (string | undefined)[] {
  return calledServices(hook).map((service) => service && refKey(service));
}

export function webhookNamesOf(configuration: KubeObject): unknown[] {
  return listAt(configuration, ['webhooks']).map((webhook) => fieldAt(webhook, ['name']));
}

export async function listWebhookConfigurations(reader: ObjectReader): Promise<KubeObject[]> {
  const kinds = [MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS];
  return (await mapParallel(kinds, (kind) => reader.listWhole(kind, withoutManagedFields))).flat();
}

/** Whether the operator ships the configuration, or the Service that this webhook of it calls. */
export function isOwnWebhook(configuration: KubeObject, name: string, objects: ReadonlySet<string>): boolean {
  const at = webhookNamesOf(configuration).indexOf(name);
  return (
    at >= 0 && (objects.has(objectKey(configuration)) || objects.has(servicesOf(configuration)[at] ?? ''))
  );
}

/** One that no module ships, and that calls a Service which is going. Left behind, it would fail every request that it matches. */
export interface StrayHook {
  hook: KubeObject;
  /** Set where it has other webhooks too, which stay: the indexes of those that go. */
  only?: number[];
}

export async function findStrayHooks(
  services: readonly ObjectRef[],
  { ownership, staying, occasion }: DisposalRules,
  reader: ObjectReader,
): Promise<StrayHook[]> {
  if (services.length === 0) return [];
  const going = keysOf(services);
  const all = [
    ...(await listWebhookConfigurations(reader)),
    ...(await reader.listWhole(API_SERVICES, withoutManagedFields)),
  ];
  return all.flatMap((hook) => {
    const [key, called] = [objectKey(hook), servicesOf(hook)];
    const broken = called.flatMap((service, at) => (going.has(service ?? '') ? [at] : []));
    // An operator may make a shipped one again, and that copy is not among what we applied.
    const isShipped = ownership.objects.has(key) && LABEL.managedBy in (hook.metadata.labels ?? {});
    if (broken.length === 0 || isShipped || staying?.has(key) || whyKept(hook, occasion)) return [];
    return [{ hook, only: broken.length < called.length ? broken : undefined }];
  });
}

/** The Services among these objects that nobody wants kept. */
export function servicesGoing(
  objects: readonly KubeObject[],
  { ownership, occasion }: DisposalRules,
): ObjectRef[] {
  return objects
    .filter(
      (object) =>
        kindKey(kindOf(object)) === 'Service' &&
        !whyKept(object, occasion, ownership.marks?.get(objectKey(object))),
    )
    .map(refOf);
}
