import type { KubeObject } from '../../api/object.ts';
import { EditFilter } from '../../controller/edits.ts';
import type { WorkQueue } from '../../controller/work-queue.ts';
import type { Cluster } from '../../kube/cluster.ts';
import type { LifecycleScope } from '../cache.ts';
import type { LeaderContext } from '../leader.ts';
import { ManifestReconciler } from './reconciler.ts';

// A worker is a promise that waits on the API server, so many cost little, and no module queues behind another.
const WORKERS = 32;

/** The Manifest reconciler of one cluster, with a queue of its own. */
export class ModuleWorkers {
  readonly #lifecycle: LifecycleScope;
  readonly #reconciler: ManifestReconciler;
  readonly #queue: WorkQueue;
  readonly #edits = new EditFilter('ownerReferences');

  constructor(leader: LeaderContext, lifecycle: LifecycleScope, cluster: Cluster) {
    const wake = (name: string, afterMs?: number): void => this.#queue.add(name, afterMs);
    this.#lifecycle = lifecycle;
    this.#reconciler = new ManifestReconciler({ ...leader, lifecycle, cluster, wake });
    this.#queue = leader.queue('manifest', {
      workers: WORKERS,
      run: (name) => this.#reconciler.reconcile(name),
    });
    this.wakeAll();
  }

  /** Takes each watch event of a Kyma or a Manifest, and gives whether more than the status changed. */
  see(object: KubeObject, exists: boolean): boolean {
    if (!this.#edits.isEdit(object, exists)) return false;
    if (object.kind === 'Kyma') this.wakeAll();
    else this.#queue.add(object.metadata.name);
    return true;
  }

  /** For when watch events may have been missed. */
  resync(): void {
    this.#edits.clear();
    this.wakeAll();
  }

  wakeAll(): void {
    for (const { metadata } of this.#lifecycle.allManifests()) this.#queue.add(metadata.name);
    for (const name of this.#reconciler.known()) this.#queue.add(name);
  }

  async stop(): Promise<void> {
    await this.#queue.stop();
    this.#reconciler.stop();
  }
}
