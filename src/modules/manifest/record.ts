import { timestamp, withOperation } from '../../api/conditions.ts';
import { asManifest, type Manifest, type ManifestStatus } from '../../api/kinds.ts';
import { isRemoving } from '../../api/manifest.ts';
import { FINALIZER } from '../../api/names.ts';
import { hasFinalizer, isTerminating } from '../../api/object.ts';
import { MANIFESTS } from '../../api/resources.ts';
import { sameJson } from '../../base/json.ts';
import { hasStatus } from '../../kube/api-error.ts';
import type { LifecycleScope } from '../cache.ts';
import { manifestConditions } from './decide/conditions.ts';
import { type Report, stateOf } from './decide/report.ts';

// A failure in between does not end the wait.
function blockedSince(manifest: Manifest, report: Report, now: Date): string | undefined {
  const since = manifest.status?.blockedSince;
  if (report.reason === 'RemovalBlocked') return since ?? timestamp(now);
  return isRemoving(manifest) && stateOf(report) === 'Error' ? since : undefined;
}

/** The one place where a Manifest's status is written. It lasts for one pass. */
export class ManifestRecord {
  readonly #lifecycle: LifecycleScope;
  #manifest: Manifest;

  constructor(lifecycle: LifecycleScope, manifest: Manifest) {
    this.#lifecycle = lifecycle;
    this.#manifest = manifest;
  }

  /** The spec as the pass found it, with the status as last written. */
  get manifest(): Manifest {
    return this.#manifest;
  }

  async write(change: Partial<ManifestStatus>): Promise<void> {
    const { metadata, status: old } = this.#manifest;
    const status = { state: 'Processing' as const, ...old, ...change };
    if (sameJson(status, old)) return;
    const { client, manifests } = this.#lifecycle;
    const put = (resourceVersion: string | undefined): Promise<Manifest> => {
      const object = { ...this.#manifest, metadata: { ...metadata, resourceVersion }, status };
      return client.update(MANIFESTS, object, { subresource: 'status' });
    };
    const written = await put(metadata.resourceVersion).catch(async (error: unknown) => {
      // An edit of the spec must not lose the record of what was just done. Another writer of the status must.
      const now = hasStatus(error, 409) ? await this.#lifecycle.live.manifest(metadata.name) : undefined;
      if (!now || now.metadata.uid !== metadata.uid || !sameJson(now.status, old)) throw error;
      return put(now.metadata.resourceVersion);
    });
    manifests.absorb(written);
    const { resourceVersion } = written.metadata;
    this.#manifest = {
      ...this.#manifest,
      metadata: { ...metadata, resourceVersion },
      status: asManifest(written).status,
    };
  }

  report(report: Report, now: Date, along: Partial<ManifestStatus> = {}): Promise<void> {
    const { metadata, status: old } = this.#manifest;
    return this.write({
      ...along,
      state: stateOf(report),
      blockedSince: blockedSince(this.#manifest, report, now),
      observedGeneration: metadata.generation,
      lastOperation: withOperation(old?.lastOperation, report.message || 'installation is ready', now),
      conditions: manifestConditions(this.#manifest, report, now),
    });
  }

  /** Whether we are done with it, and only someone else's finalizer keeps it. */
  get discarded(): boolean {
    return isTerminating(this.#manifest) && !hasFinalizer(this.#manifest, FINALIZER.manifest);
  }

  /** One request at a time, each on the version before it: a module enabled meanwhile keeps its record. */
  async discard(): Promise<void> {
    const { client } = this.#lifecycle;
    const { metadata } = await client.setFinalizer(MANIFESTS, this.#manifest, FINALIZER.manifest, false);
    await client.delete(MANIFESTS, metadata, {
      uid: metadata.uid,
      resourceVersion: metadata.resourceVersion,
    });
  }
}
