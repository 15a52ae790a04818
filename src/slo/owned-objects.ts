// Writes the PrometheusRule or AlertmanagerConfig that an SLO owns. Their CRDs may be installed or removed at any time.
import { describeObject } from '../api/describe.ts';
import { FIELD_MANAGER } from '../api/names.ts';
import { fieldAt, type KubeObject } from '../api/object.ts';
import { type Resource, SLOS } from '../api/resources.ts';
import { sameJson } from '../base/json.ts';
import { hasStatus } from '../kube/api-error.ts';
import type { KubeClient } from '../kube/client.ts';
import { WatchCache } from '../kube/watch-cache.ts';
import { ProblemError } from '../problems/errors.ts';
import { hashOf } from './rulers/ruler-api.ts';
import { GENERATED_LABEL, type GeneratedObject } from './rules/objects.ts';

// These annotations show whether our labels have changed, and whether the spec is still the one that we wrote.
const HASH = { labels: 'modwarden.dev/labels-hash', spec: 'modwarden.dev/spec-hash' };
// Once osko is gone, nothing else would remove its finalizer.
const OSKO_RULE_FINALIZER = 'finalizer.osko.dev/prometheusrule';

/** By name and not by UID, so that an SLO which is restored from a backup finds what it had. */
function isOwnedBy({ metadata }: KubeObject, slo: KubeObject): boolean {
  return (metadata.ownerReferences ?? []).some(
    ({ apiVersion, kind, name }) =>
      apiVersion.startsWith(`${SLOS.group}/`) && kind === SLOS.kind && name === slo.metadata.name,
  );
}

/** One with no owner that has our label came from `slo render`, or was orphaned. */
function isAdoptable({ metadata: { ownerReferences = [], labels } }: KubeObject): boolean {
  return ownerReferences.length === 0 && labels?.[GENERATED_LABEL.key] === GENERATED_LABEL.value;
}

function desiredObject(
  live: KubeObject | undefined,
  generated: GeneratedObject,
  { apiVersion, kind, metadata: { name, uid = '' } }: KubeObject,
): GeneratedObject {
  const { labels = {}, annotations, finalizers } = live?.metadata ?? {};
  const hashes = { [HASH.labels]: hashOf(generated.metadata.labels), [HASH.spec]: hashOf(generated.spec) };
  // Labels that others added stay until ours change. Removing them at once could start a fight with a controller.
  const keptLabels = annotations?.[HASH.labels] === hashes[HASH.labels] ? labels : {};
  const metadata = {
    ...generated.metadata,
    resourceVersion: live?.metadata.resourceVersion,
    labels: { ...keptLabels, ...generated.metadata.labels },
    annotations: { ...annotations, ...hashes },
    finalizers: finalizers?.filter((finalizer) => finalizer !== OSKO_RULE_FINALIZER),
    ownerReferences: [{ apiVersion, kind, name, uid, controller: true }],
  };
  return { ...generated, metadata };
}

function isUpToDate(live: KubeObject, { metadata, spec }: GeneratedObject): boolean {
  const fields = ['labels', 'annotations', 'finalizers', 'ownerReferences'] as const;
  return (
    sameJson(fieldAt(live, ['spec']), spec) &&
    fields.every((field) => sameJson(live.metadata[field], metadata[field]))
  );
}

export class NameTaken extends ProblemError<'NameTaken'> {}

export class OwnedObjects {
  readonly cache: WatchCache;
  readonly #client: KubeClient;
  readonly #resource: Resource;

  constructor(client: KubeClient, resource: Resource) {
    this.#client = client;
    this.#resource = resource;
    const labelSelector = `${GENERATED_LABEL.key}=${GENERATED_LABEL.value}`;
    this.cache = new WatchCache(client, { resource, labelSelector });
  }

  /** Returns false if the cluster has no such kind. */
  async ensure(slo: KubeObject, generated: GeneratedObject): Promise<boolean> {
    const [client, resource] = [this.#client, this.#resource];
    const options = { fieldManager: FIELD_MANAGER.slo, strict: true };
    const cached = this.cache.problem === undefined ? this.cache.get(slo.metadata) : undefined;
    if (cached && isUpToDate(cached, desiredObject(cached, generated, slo))) return true;
    let live: KubeObject | undefined;
    try {
      live = await client.get(resource, slo.metadata);
    } catch (error) {
      if (hasStatus(error, 404)) return false;
      throw error;
    }
    if (live && !isOwnedBy(live, slo) && !isAdoptable(live)) {
      const message = `${describeObject(live)} exists, and is not this SLO's.`;
      throw new NameTaken('NameTaken', message, 'Delete it, or rename the SLO.');
    }
    const desired = desiredObject(live, generated, slo);
    if (live && isUpToDate(live, desired)) return true;
    // An update, because server-side apply would leave groups that someone else added.
    const write = live
      ? client.update(resource, desired, options)
      : client.create(resource, desired, options);
    this.cache.absorb(await write);
    return true;
  }

  async delete(slo: KubeObject): Promise<void> {
    const cached = this.cache.get(slo.metadata);
    if (cached && isOwnedBy(cached, slo))
      await this.#client.delete(this.#resource, cached.metadata, { uid: cached.metadata.uid });
  }

  /** The spec that was last written for this SLO, unless someone has changed it since. */
  lastSpec(slo: KubeObject): unknown {
    const cached = this.cache.get(slo.metadata);
    const spec = fieldAt(cached, ['spec']);
    if (!cached || !spec || !isOwnedBy(cached, slo)) return undefined;
    return cached.metadata.annotations?.[HASH.spec] === hashOf(spec) ? spec : undefined;
  }
}
