import { withoutApplyMetadata } from '../../api/metadata.ts';
import { FIELD_MANAGER, RUNTIME_KYMA } from '../../api/names.ts';
import type { KubeObject } from '../../api/object.ts';
import { MODULE_RELEASE_METAS, MODULE_TEMPLATES, type Resource } from '../../api/resources.ts';
import { sameJson } from '../../base/json.ts';
import { mapParallel } from '../../base/map-parallel.ts';
import { unless } from '../../kube/api-error.ts';
import type { KubeClient } from '../../kube/client.ts';
import type { Cluster } from '../../kube/cluster.ts';
import { MAX_COLLECTION_BYTES } from '../../kube/size-limit.ts';
import { type WatchSpec } from '../../kube/watch-cache.ts';
import type { Copy } from '../decide/visible-catalogue.ts';

const WATCHES: WatchSpec[] = [MODULE_TEMPLATES, MODULE_RELEASE_METAS].map((resource) => ({
  resource,
  namespace: RUNTIME_KYMA.namespace,
  metadataOnly: true,
}));
const AS_SYNC = { fieldManager: FIELD_MANAGER.catalogue };

/** What was decided about one object, at which version of it. */
interface SyncRecord {
  wanted?: Copy;
  resourceVersion?: string;
  isUsers: boolean;
}

// By field manager and not by label, because the templates that users add have the label too.
function isCopy({ metadata }: KubeObject): boolean {
  return metadata.managedFields?.some(({ manager }) => manager === FIELD_MANAGER.catalogue) ?? false;
}

function isCurrent(live: Copy, { metadata, spec }: Copy): boolean {
  const { labels, annotations } = withoutApplyMetadata(live).metadata;
  return sameJson([live.spec, labels, annotations], [spec, metadata.labels, metadata.annotations]);
}

async function syncCopy(
  client: KubeClient,
  resource: Resource,
  name: string,
  wanted: Copy | undefined,
  listed: boolean,
): Promise<SyncRecord> {
  const live = listed ? await client.get(resource, { namespace: RUNTIME_KYMA.namespace, name }) : undefined;
  const record = (stored: KubeObject | undefined, isUsers: boolean = false): SyncRecord => ({
    wanted,
    resourceVersion: stored?.metadata.resourceVersion,
    isUsers,
  });
  if (!live) return record(wanted && (await client.create(resource, wanted, AS_SYNC)));
  if (!isCopy(live)) return record(live, true);
  const { uid, resourceVersion, finalizers } = live.metadata;
  if (!wanted)
    return client.delete(resource, live.metadata, { uid, resourceVersion }).then(() => record(live));
  if (isCurrent(live, wanted)) return record(live);
  // Replaced whole: an apply would leave a channel that someone has added.
  const metadata = { ...wanted.metadata, resourceVersion, finalizers };
  return record(await client.update(resource, { ...wanted, metadata }, AS_SYNC));
}

/** Keeps one runtime's copy of the catalogue. What its users have put beside that is never touched. */
export class CatalogueSync {
  readonly #cluster: Cluster;
  #records = new Map<string, SyncRecord>();

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  watch(wake: () => void): void {
    const subscriptions = WATCHES.map((spec) => ({ spec, listener: wake }));
    this.#cluster.watches.follow('catalogue', subscriptions);
  }

  /** Gives the copies that were not made, because a user's own object has their name. */
  async sync(copies: readonly Copy[]): Promise<Copy[]> {
    const { client, watches } = this.#cluster;
    const old = this.#records;
    this.#records = new Map();
    for (const spec of WATCHES) {
      const { resource } = spec;
      const listed =
        watches.current(spec)?.list() ??
        (await unless([404], client.list(resource, { ...spec, maxBytes: MAX_COLLECTION_BYTES })))?.items ??
        [];
      const live = new Map(listed.map(({ metadata }) => [metadata.name, metadata.resourceVersion]));
      const wanted = new Map(
        copies.filter(({ kind }) => kind === resource.kind).map((copy) => [copy.metadata.name, copy]),
      );
      await mapParallel([...new Set([...wanted.keys(), ...live.keys()])], async (name) => {
        const key = `${resource.kind}/${name}`;
        const record = old.get(key);
        const stands =
          record && record.resourceVersion === live.get(name) && sameJson(record.wanted, wanted.get(name));
        // The watch may be behind our own create.
        const mayExist = live.has(name) || record !== undefined;
        const now = stands ? record : await syncCopy(client, resource, name, wanted.get(name), mayExist);
        this.#records.set(key, now);
      });
    }
    return copies.filter(({ kind, metadata }) => this.#records.get(`${kind}/${metadata.name}`)?.isUsers);
  }
}
