import { decodeManifest, type Manifest, type ManifestStatus } from '../../api/kinds.ts';
import { ANNOTATION, FINALIZER } from '../../api/names.ts';
import { hasFinalizer, isTerminating } from '../../api/object.ts';
import { MANIFESTS } from '../../api/resources.ts';
import { sameJson } from '../../base/json.ts';
import { hasStatus } from '../../kube/api-error.ts';
import type { LifecycleScope } from '../cache.ts';
import { recordText } from './decide/backup.ts';
import { type Report, reportedStatus } from './decide/report.ts';

/** The one place where a Manifest's status is written. It lasts for one reconciliation. */
export class ManifestRecord {
  readonly #lifecycle: LifecycleScope;
  #manifest: Manifest;

  constructor(lifecycle: LifecycleScope, manifest: Manifest) {
    this.#lifecycle = lifecycle;
    this.#manifest = manifest;
  }

  /** The spec as the reconciliation found it, with the status as last written. */
  get manifest(): Manifest {
    return this.#manifest;
  }

  async write(change: Partial<ManifestStatus>): Promise<void> {
    await this.#writeStatus(change);
    await this.#writeAnnotation();
  }

  async #writeAnnotation(): Promise<void> {
    const { metadata } = this.#manifest;
    const text = recordText(this.#manifest);
    if (text === undefined || text === metadata.annotations?.[ANNOTATION.record]) return;
    const change = { resourceVersion: metadata.resourceVersion, annotations: { [ANNOTATION.record]: text } };
    const written = await this.#lifecycle.client.patch(MANIFESTS, metadata, { metadata: change });
    this.#lifecycle.manifests.absorb(written);
    const annotations = { ...metadata.annotations, ...change.annotations };
    this.#manifest = {
      ...this.#manifest,
      metadata: { ...metadata, annotations, resourceVersion: written.metadata.resourceVersion },
    };
  }

  async #writeStatus(change: Partial<ManifestStatus>): Promise<void> {
    const { metadata, status: old } = this.#manifest;
    const status = { state: 'Processing' as const, ...old, ...change };
    if (sameJson(status, old)) return;
    const { client, manifests } = this.#lifecycle;
    const put = (resourceVersion: string | undefined): Promise<Manifest> => {
      const object = { ...this.#manifest, metadata: { ...metadata, resourceVersion }, status };
      return client.update(MANIFESTS, object, { subresource: 'status' });
    };
    const written = await put(metadata.resourceVersion).catch(async (error: unknown) => {
      // A conflict with an edit of the spec is retried, so that what was just done is recorded. One with the status is not.
      const now = hasStatus(error, 409) ? await this.#lifecycle.live.manifest(metadata.name) : undefined;
      if (!now || now.metadata.uid !== metadata.uid || !sameJson(now.status, old)) throw error;
      return put(now.metadata.resourceVersion);
    });
    manifests.absorb(written);
    const [{ resourceVersion }, stored] = [written.metadata, decodeManifest(written).status];
    this.#manifest = { ...this.#manifest, metadata: { ...metadata, resourceVersion }, status: stored };
  }

  report(reports: readonly Report[], along: Partial<ManifestStatus> = {}): Promise<void> {
    return this.write({ ...along, ...reportedStatus(this.#manifest, reports, new Date()) });
  }

  /** Whether we are done with it, and only someone else's finalizer keeps it. */
  get discarded(): boolean {
    return isTerminating(this.#manifest) && !hasFinalizer(this.#manifest, FINALIZER.manifest);
  }

  /** Each request is conditional on the version before it, so a module that is enabled meanwhile keeps its record. */
  async discard(): Promise<void> {
    const { client } = this.#lifecycle;
    const { metadata } = await client.setFinalizer(MANIFESTS, this.#manifest, FINALIZER.manifest, false);
    const { uid, resourceVersion } = metadata;
    await client.delete(MANIFESTS, metadata, { uid, resourceVersion });
  }
}
