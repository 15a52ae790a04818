import { sameJson } from '../api/json.ts';
import type { KubeObject } from '../api/object.ts';
import type { WorkQueue } from '../controller/work-queue.ts';
import type { Cluster } from '../kube/cluster.ts';
import type { HomeScope } from './home.ts';
import { ManifestReconciler } from './manifest-reconciler.ts';
import type { Term } from './term.ts';

// A worker is a promise that waits on the API server, so many cost little, and no module queues behind another.
const WORKERS = 32;

/** The Manifest reconciler of one cluster, with a queue of its own. */
export class ModuleWorkers {
  readonly #home: HomeScope;
  readonly #reconciler: ManifestReconciler;
  readonly #queue: WorkQueue;
  readonly #seen = new Map<string, unknown>();

  constructor(term: Term, home: HomeScope, cluster: Cluster) {
    const wake = (name: string, afterMs?: number): void => this.#queue.add(name, afterMs);
    this.#home = home;
    this.#reconciler = new ManifestReconciler({ ...term, home, cluster, wake });
    this.#queue = term.queue('manifest', {
      workers: WORKERS,
      run: (name) => this.#reconciler.reconcile(name),
    });
    this.wakeAll();
  }

  /** Takes each change of a Kyma or a Manifest, and gives whether it is more than one of its status. */
  see(object: KubeObject, exists: boolean): boolean {
    const { name, uid, generation, labels, annotations, ownerReferences } = object.metadata;
    const key = `${object.kind}/${name}`;
    // Our own status writes come back as events. Waking on them would defeat the backoff of a module that fails.
    const edit = [uid, generation, labels, annotations, ownerReferences];
    if (exists && sameJson(edit, this.#seen.get(key))) return false;
    if (exists) this.#seen.set(key, edit);
    else this.#seen.delete(key);
    if (object.kind === 'Kyma') this.wakeAll();
    else this.#queue.add(name);
    return true;
  }

  /** For when anything may have changed unseen. */
  resync(): void {
    this.#seen.clear();
    this.wakeAll();
  }

  wakeAll(): void {
    for (const { metadata } of this.#home.allManifests()) this.#queue.add(metadata.name);
    for (const name of this.#reconciler.known()) this.#queue.add(name);
  }

  async stop(): Promise<void> {
    await this.#queue.stop();
    this.#reconciler.stop();
  }
}
