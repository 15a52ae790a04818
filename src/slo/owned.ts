// The objects that an SLO owns, of kinds whose CRDs may come and go.
import { describeObject } from '../api/describe.ts';
import { FIELD_MANAGER } from '../api/names.ts';
import { fieldAt, type KubeObject } from '../api/object.ts';
import { type Resource, SLOS } from '../api/resources.ts';
import { sameJson } from '../base/json.ts';
import { hasStatus } from '../kube/api-error.ts';
import type { KubeClient } from '../kube/client.ts';
import { WatchCache } from '../kube/watch-cache.ts';
import { hashOf } from './rulers/order.ts';
import { GENERATED_LABEL, type GeneratedObject } from './rules/objects.ts';

// By these it is told which labels were ours, and that a spec is still the one that we wrote.
const HASH = { labels: 'modwarden.dev/labels-hash', spec: 'modwarden.dev/spec-hash' };
// Nothing else would ever release it once osko is gone.
const OSKO_FINALIZER = 'finalizer.osko.dev/prometheusrule';

/** By name and not by UID, so that an SLO which is restored from a backup finds what it had. */
function isOwnedBy({ metadata }: KubeObject, slo: KubeObject): boolean {
  return (metadata.ownerReferences ?? []).some(
    ({ apiVersion, kind, name }) =>
      apiVersion.startsWith(`${SLOS.group}/`) && kind === SLOS.kind && name === slo.metadata.name,
  );
}

/** One with no owner that has our label came from `slo render`, or was orphaned. */
function isFree({ metadata: { ownerReferences = [], labels } }: KubeObject): boolean {
  return ownerReferences.length === 0 && labels?.[GENERATED_LABEL.key] === GENERATED_LABEL.value;
}

function wantedOver(
  live: KubeObject | undefined,
  made: GeneratedObject,
  { apiVersion, kind, metadata: { name, uid = '' } }: KubeObject,
): GeneratedObject {
  const { labels = {}, annotations, finalizers } = live?.metadata ?? {};
  const hashes = { [HASH.labels]: hashOf(made.metadata.labels), [HASH.spec]: hashOf(made.spec) };
  const metadata = {
    ...made.metadata,
    resourceVersion: live?.metadata.resourceVersion,
    // Another's labels stay until ours change. Taking them off at once could start a fight.
    labels: { ...(annotations?.[HASH.labels] === hashes[HASH.labels] && labels), ...made.metadata.labels },
    annotations: { ...annotations, ...hashes },
    finalizers: finalizers?.filter((finalizer) => finalizer !== OSKO_FINALIZER),
    ownerReferences: [{ apiVersion, kind, name, uid, controller: true }],
  };
  return { ...made, metadata };
}

function isAsWanted(live: KubeObject, { metadata, spec }: GeneratedObject): boolean {
  const fields = ['labels', 'annotations', 'finalizers', 'ownerReferences'] as const;
  return (
    sameJson(fieldAt(live, ['spec']), spec) &&
    fields.every((field) => sameJson(live.metadata[field], metadata[field]))
  );
}

export class NameTaken extends Error {}

export class Owned {
  readonly cache: WatchCache;
  readonly #client: KubeClient;
  readonly #resource: Resource;

  constructor(client: KubeClient, resource: Resource) {
    this.#client = client;
    this.#resource = resource;
    this.cache = new WatchCache(client, {
      resource,
      labelSelector: `${GENERATED_LABEL.key}=${GENERATED_LABEL.value}`,
    });
  }

  /** Gives false where the cluster has no such kind. */
  async keep(slo: KubeObject, made: GeneratedObject): Promise<boolean> {
    const [client, resource, options] = [
      this.#client,
      this.#resource,
      { fieldManager: FIELD_MANAGER.slo, strict: true },
    ];
    const cached = this.cache.problem === undefined ? this.cache.get(slo.metadata) : undefined;
    if (cached && isAsWanted(cached, wantedOver(cached, made, slo))) return true;
    let live: KubeObject | undefined;
    try {
      live = await client.get(resource, slo.metadata);
    } catch (error) {
      if (hasStatus(error, 404)) return false;
      throw error;
    }
    if (live && !isOwnedBy(live, slo) && !isFree(live))
      throw new NameTaken(
        `${describeObject(live)} exists, and is not this SLO's. Delete it, or rename the SLO.`,
      );
    const wanted = wantedOver(live, made, slo);
    if (live && isAsWanted(live, wanted)) return true;
    // An update and no apply, which would leave the groups that someone else put in.
    this.cache.absorb(
      await (live ? client.update(resource, wanted, options) : client.create(resource, wanted, options)),
    );
    return true;
  }

  async drop(slo: KubeObject): Promise<void> {
    const cached = this.cache.get(slo.metadata);
    if (cached && isOwnedBy(cached, slo))
      await this.#client.delete(this.#resource, cached.metadata, { uid: cached.metadata.uid });
  }

  /** The spec that was last written for this SLO, unless someone has changed it since. */
  lastSpec(slo: KubeObject): unknown {
    const cached = this.cache.get(slo.metadata);
    const spec = fieldAt(cached, ['spec']);
    return cached &&
      spec &&
      isOwnedBy(cached, slo) &&
      cached.metadata.annotations?.[HASH.spec] === hashOf(spec)
      ? spec
      : undefined;
  }
}
