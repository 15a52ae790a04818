// Rewrites a CRD's objects at another storage version. Every step can be repeated, so it may be killed and run again.
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { describeObject, describePath, describeRef } from '../api/describe.ts';
import { ANNOTATION, FIELD_MANAGER, LABEL } from '../api/names.ts';
import {
  fieldAt,
  type FieldPath,
  type KubeObject,
  listAt,
  type ObjectMeta,
  type ObjectRef,
  refOf,
} from '../api/object.ts';
import { type Crd, CRDS, type Resource, resourceOf, schemaOf, servedBy } from '../api/resources.ts';
import { sameJson } from '../base/json.ts';
import { mapParallel } from '../base/map-parallel.ts';
import { hasStatus, retryOnConflict, unless } from '../kube/api-error.ts';
import { KubeClient } from '../kube/client.ts';
import { groupPath } from '../kube/paths.ts';
import { attempt, messageOf } from '../problems/errors.ts';
import { counted, sentence } from '../text/wording.ts';
import {
  lostInMigration,
  type Migration,
  movedFrom,
  relabelledOwners,
  storageVersionOf,
  unconvertedVersions,
} from './decide/migration.ts';
import { admissionSourceOf } from './failure.ts';

// One page is all that is held in memory.
const PAGE_SIZE = 100;
const NAMED = 20;
const ATTEMPTS = 20;
const SWITCH_DEADLINE_MS = 60_000;
// The API server that we ask may have seen the switch a moment before its peers.
const PEERS_MS = 2000;

export interface Losses {
  count: number;
  /** The first few, each with the first field that it would lose. */
  named: { ref: ObjectRef; field: string }[];
}

export interface MigrationOptions {
  acceptLoss?: boolean;
  /** Told how many objects are done, after each page. */
  onProgress?: (done: number) => void;
  signal?: AbortSignal;
}

function note(losses: Losses, object: KubeObject, path: FieldPath | undefined): void {
  if (!path) return;
  losses.count++;
  if (losses.named.length < NAMED) losses.named.push({ ref: refOf(object), field: describePath(path) });
}

export function explainLosses({ live, to }: Migration, { count, named }: Losses): string {
  const shown = named.slice(0, 5).map(({ ref, field }) => `${describeRef(ref)} (${field})`);
  const more = count > shown.length ? ` and ${count - shown.length} more` : '';
  return `version ${to} of ${live.metadata.name} lacks a field of ${counted(count, 'object')}: ${shown.join(', ')}${more}`;
}

/** An object shows all its fields only at the version at which it is stored. */
function versionsToRead(migration: Migration): Resource[] {
  const { live, to } = migration;
  const stored = unconvertedVersions(migration);
  const hidden = stored.find(
    ({ served, name }) => !served && !sameJson(schemaOf(live, name), schemaOf(migration.bridge, to)),
  );
  if (hidden) {
    throw new Error(
      `objects of ${live.metadata.name} may be stored at ${hidden.name}, which is not served, so it is not known whether they would lose fields. Set served: true for that version.`,
    );
  }
  const served = stored.filter((version) => version.served).map(({ name }) => resourceOf(live, name));
  const any = servedBy(live).toSorted((a, b) => Number(b.version === to) - Number(a.version === to));
  return served.length > 0 ? served : any.slice(0, 1);
}

/** A webhook or policy that refuses the rewrite must show before the storage version is changed. */
async function tryRewrite(client: KubeClient, resource: Resource, object: KubeObject): Promise<void> {
  const tried = await attempt(() => client.patch(resource, object.metadata, {}, { dryRun: true }));
  if (tried.known || !admissionSourceOf(tried.cause)) return;
  const remedy = 'Bring that webhook back, or have it allow updates of these objects';
  throw new Error(`${describeObject(object)} cannot be rewritten: ${sentence(tried.reason)} ${remedy}`, {
    cause: tried.cause,
  });
}

/** Reads every object, and writes nothing. */
export async function checkMigration(
  client: KubeClient,
  migration: Migration,
  { onProgress, signal }: MigrationOptions = {},
): Promise<{ objects: number; losses: Losses }> {
  const losses: Losses = { count: 0, named: [] };
  let objects = 0;
  for (const resource of versionsToRead(migration)) {
    objects = 0;
    for await (const { objects: page } of client.pages(resource, { pageSize: PAGE_SIZE })) {
      signal?.throwIfAborted();
      for (const object of page) note(losses, object, lostInMigration(object, migration));
      if (page[0]) await tryRewrite(client, resource, page[0]);
      onProgress?.((objects += page.length));
    }
    if (losses.count > 0) break;
  }
  return { objects, losses };
}

async function switchStorage(client: KubeClient, { live, bridge }: Migration): Promise<Crd> {
  if (sameJson(live.spec.versions, bridge.spec.versions)) return live;
  const { resourceVersion, labels = {}, managedFields } = live.metadata;
  const annotations =
    LABEL.managedBy in labels ? { [ANNOTATION.storageMovedFrom]: movedFrom(live) } : undefined;
  const change = { metadata: { resourceVersion, annotations }, spec: { versions: bridge.spec.versions } };
  await client.patch(CRDS, live.metadata, change, { fieldManager: FIELD_MANAGER.migrate });
  // Its installer owns the versions again, or its next server-side apply would conflict with us.
  return (await client.patch(CRDS, live.metadata, { metadata: { managedFields } })) as Crd;
}

/** Discovery publishes a hash of the storage version, once the API server has taken it up. */
async function awaitStorage(client: KubeClient, resource: Resource, signal?: AbortSignal): Promise<void> {
  const { group, version, kind, plural } = resource;
  const hash = createHash('sha256').update(`${group}/${version}/${kind}`).digest().toString('base64', 0, 8);
  for (
    const deadline = Date.now() + SWITCH_DEADLINE_MS;
    Date.now() < deadline;
    await sleep(100, undefined, { signal })
  ) {
    const found = listAt(await unless([404], client.getPath(groupPath(resource))), ['resources']);
    if (
      found.some(
        (item) => fieldAt(item, ['name']) === plural && fieldAt(item, ['storageVersionHash']) === hash,
      )
    )
      return sleep(PEERS_MS, undefined, { signal });
  }
  throw new Error(
    `the API server does not store ${plural}.${group} at ${version} after a minute. See whether its installer has changed the CRD back.`,
  );
}

/**
 * Stores an object anew, with the metadata that `changeOf` gives, and says whether it did. The patch is conditional, so
 * what is rewritten is what `changeOf` saw.
 */
function rewrite(
  client: KubeClient,
  { source, target }: { source: Resource; target: Resource },
  listed: KubeObject,
  changeOf: (object: KubeObject) => Pick<ObjectMeta, 'managedFields'> | undefined,
): Promise<boolean> {
  let attempts = 0;
  return retryOnConflict(ATTEMPTS, async () => {
    const object = attempts++ === 0 ? listed : await client.get(source, listed.metadata);
    const change = object && changeOf(object);
    if (!object || !change) return false;
    const metadata = { ...change, resourceVersion: object.metadata.resourceVersion };
    try {
      await client.patch(target, object.metadata, { metadata }, { fieldManager: FIELD_MANAGER.migrate });
      return true;
    } catch (error) {
      if (hasStatus(error, 404) && error.objectName !== undefined) return false;
      throw new Error(`cannot rewrite ${describeObject(object)}: ${messageOf(error)}`, { cause: error });
    }
  });
}

async function rewriteAll(
  client: KubeClient,
  migration: Migration,
  options: MigrationOptions,
): Promise<{ rewritten: number; losses: Losses }> {
  const { live, to } = migration;
  const target = resourceOf(live, to);
  const source =
    unconvertedVersions(migration).length > 0 ? (versionsToRead(migration)[0] ?? target) : target;
  const isStoredThere = storageVersionOf(live) === to && sameJson(live.status?.storedVersions, [to]);
  const result = { rewritten: 0, losses: { count: 0, named: [] } };

  const changeOf = (object: KubeObject): Pick<ObjectMeta, 'managedFields'> | undefined => {
    const managedFields = relabelledOwners(object, to);
    if (isStoredThere && !managedFields) return undefined;
    const lost = options.acceptLoss ? undefined : lostInMigration(object, migration);
    note(result.losses, object, lost);
    return lost ? undefined : { managedFields };
  };
  let done = 0;
  for await (const { objects: page } of client.pages(source, { pageSize: PAGE_SIZE })) {
    options.signal?.throwIfAborted();
    const written = await mapParallel(page, (object) =>
      rewrite(client, { source, target }, object, changeOf),
    );
    result.rewritten += written.filter(Boolean).length;
    options.onProgress?.((done += page.length));
  }
  return result;
}

async function trimStoredVersions(client: KubeClient, { metadata }: Crd, to: string): Promise<void> {
  await retryOnConflict(ATTEMPTS, async () => {
    const now = await client.get<Crd>(CRDS, metadata);
    if (!now || now.metadata.uid !== metadata.uid || now.metadata.generation !== metadata.generation)
      throw new Error(
        `the CRD ${metadata.name} was changed meanwhile, so objects may be stored at another version again`,
      );
    const change = {
      metadata: { resourceVersion: now.metadata.resourceVersion },
      status: { storedVersions: [to] },
    };
    if (!sameJson(now.status?.storedVersions, [to]))
      await client.patch(CRDS, metadata, change, {
        subresource: 'status',
        fieldManager: FIELD_MANAGER.migrate,
      });
  });
}

/** Call `checkMigration` first. Gives how many objects it rewrote. `storedVersions` is trimmed last, and only if all were. */
export async function migrate(
  client: KubeClient,
  migration: Migration,
  options: MigrationOptions = {},
): Promise<number> {
  const { live, to } = migration;
  const switched = await switchStorage(client, migration);
  if (switched !== live || !sameJson(live.status?.storedVersions, [to]))
    await awaitStorage(client, resourceOf(live, to), options.signal);
  // The rewrite looks at each object again, but at one version only, which may hide a field of another.
  const isAmbiguous = !options.acceptLoss && unconvertedVersions(migration).length > 1;
  const late = isAmbiguous
    ? (await checkMigration(client, migration, { signal: options.signal })).losses
    : undefined;
  const { rewritten, losses } = late?.count
    ? { rewritten: 0, losses: late }
    : await rewriteAll(client, migration, options);
  if (losses.count > 0)
    throw new Error(
      `${explainLosses(migration, losses)}, which changed meanwhile and ${losses.count === 1 ? 'was' : 'were'} left alone`,
    );
  await trimStoredVersions(client, switched, to);
  return rewritten;
}

/** For a CRD that is about to drop versions at which nothing is stored. Clients may still have written at those. */
export async function relabelOwners(client: KubeClient, live: Crd, next: Crd): Promise<void> {
  const [storage, lasting] = [storageVersionOf(live), (next.spec.versions ?? []).map(({ name }) => name)];
  const [resource] = servedBy(live);
  // Where objects may be stored at several versions, a write could prune them.
  if (!resource || resource.version !== storage || !sameJson(live.status?.storedVersions, [storage])) return;
  const changeOf = (object: KubeObject): Pick<ObjectMeta, 'managedFields'> | undefined => {
    const managedFields = relabelledOwners(object, storage, lasting);
    return managedFields && { managedFields };
  };
  for await (const { objects: page } of client.pages(resource, { metadataOnly: true }))
    await mapParallel(page, (object) =>
      rewrite(client, { source: resource, target: resource }, object, changeOf),
    );
}
