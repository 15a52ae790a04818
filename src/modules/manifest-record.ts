import { sameJson } from '../api/json.ts';
import { asManifest, type Manifest, type ManifestStatus } from '../api/kinds.ts';
import { MANIFESTS } from '../api/resources.ts';
import { withCondition, withOperation } from '../controller/conditions.ts';
import { hasStatus } from '../kube/api-error.ts';
import type { Home } from './home.ts';
import { type Report, stateOf } from './report.ts';

/** The one place where a Manifest's status is written. It lasts for one pass. */
export class ManifestRecord {
  readonly #home: Home;
  #manifest: Manifest;

  constructor(home: Home, manifest: Manifest) {
    this.#home = home;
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
    const { client, manifests } = this.#home;
    const put = (resourceVersion: string | undefined): Promise<Manifest> => {
      const object = { ...this.#manifest, metadata: { ...metadata, resourceVersion }, status };
      return client.update(MANIFESTS, object, { subresource: 'status' });
    };
    const written = await put(metadata.resourceVersion).catch(async (error: unknown) => {
      // An edit of the spec must not lose the record of what was just done. Another writer of the status must.
      const now = hasStatus(error, 409) ? await this.#home.fresh.manifest(metadata.name) : undefined;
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

  report(report: Report, now: Date): Promise<void> {
    const { metadata, status: old } = this.#manifest;
    const { reason, message } = report;
    const observedGeneration = metadata.generation;
    const ready = { type: 'Ready', status: reason === 'Ready' ? 'True' : 'False' } as const;
    return this.write({
      state: stateOf(report),
      observedGeneration,
      lastOperation: withOperation(old?.lastOperation, message || 'installation is ready', now),
      conditions: withCondition(old?.conditions, { ...ready, reason, message, observedGeneration }, now),
    });
  }
}
