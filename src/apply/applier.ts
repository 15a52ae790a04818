import { attempt } from '../api/errors.ts';
import { sameJson } from '../api/json.ts';
import { FIELD_MANAGER, LABEL, MODULE_NAMESPACE } from '../api/names.ts';
import { isTerminating, kindKey, type KubeObject, objectKey, refKey, uniqueBy } from '../api/object.ts';
import { type Crd, CRDS, isEstablished } from '../api/resources.ts';
import { describeRef } from '../api/wording.ts';
import type { Cluster } from '../kube/cluster.ts';
import { slim } from '../kube/watch-cache.ts';
import { each } from './each.ts';
import { explainFailures, type Failure } from './failure.ts';
import { isCrd } from './inventory.ts';
import { ensureModuleNamespace } from './module-namespace.ts';
import { STAGES, type Target } from './plan.ts';

/** What every applied object matches, and so what the watches for drift select. */
export const APPLIED = { labelSelector: LABEL.managedBy };

export type ApplyResult = { state: 'applied' } | { state: 'waiting' | 'failed'; message: string };

/** What was sent for one object, and what the cluster then held. */
interface Memo {
  sent: unknown;
  live: KubeObject;
  established: boolean;
}

// The generation leaves out status writes, which are no drift. Kinds that have none get no such favour.
function fingerprint(object: KubeObject): unknown {
  const { uid, generation, resourceVersion, labels, annotations } = slim(object).metadata;
  return generation === undefined ? [uid, resourceVersion] : [uid, generation, labels, annotations];
}

function dependsOn({ ref, crdName }: Target, definition: Target): boolean {
  return definition.ref.name === (isCrd(definition.ref) ? crdName : ref.namespace);
}

/** Applies one module's objects in stages. It remembers what it sent, so a settled module costs no write. */
export class Applier {
  readonly #cluster: Cluster;
  readonly #memos = new Map<string, Memo>();

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  /** `shared` objects are restored when deleted but not when edited, or two modules would fight over one. */
  async apply(targets: readonly Target[], shared: ReadonlySet<string>): Promise<ApplyResult> {
    const wanted = new Set(targets.map(({ ref }) => refKey(ref)));
    for (const key of this.#memos.keys()) if (!wanted.has(key)) this.#memos.delete(key);

    let leaving: Target[] = [];
    for (const stage of STAGES) {
      // A hook whose backend may be among the objects held back would fail every request that it matches.
      if (stage === 'hooks' && leaving.some(({ ref }) => !isCrd(ref))) break;
      const batch = targets.filter((t) => t.stage === stage && !leaving.some((gone) => dependsOn(t, gone)));
      const [first, ...others] = await this.#send(await this.#outOfDate(batch, shared));
      if (first) return { state: 'failed', message: explainFailures([first, ...others]) };
      if (stage !== 'definitions') continue;

      leaving = batch.filter((target) => this.#isLeaving(target));
      const unready = await this.#unestablished(batch.filter((t) => isCrd(t.ref) && !leaving.includes(t)));
      if (unready) return unready;
    }
    const [gone] = leaving;
    if (!gone) return { state: 'applied' };
    return {
      state: 'waiting',
      message: `waiting for ${describeRef(gone.ref)} to finish terminating, to create it again`,
    };
  }

  /** Those that this applier has not already sent as they are. */
  changed(targets: readonly Target[]): Target[] {
    return targets.filter(({ ref, object }) => {
      const sent = this.#memos.get(refKey(ref))?.sent;
      return sent !== object && !sameJson(sent, object);
    });
  }

  #isLeaving({ ref }: Target): boolean {
    const memo = this.#memos.get(refKey(ref));
    return memo !== undefined && isTerminating(memo.live);
  }

  async #outOfDate(targets: readonly Target[], shared: ReadonlySet<string>): Promise<Target[]> {
    const changed = new Set(this.changed(targets));
    const sent = targets.filter((target) => !changed.has(target));
    const kinds = uniqueBy(sent, ({ ref }) => kindKey(ref));
    // A read that fails must not hold a repair: the object then counts as drifted.
    const lists = await each(kinds, ({ ref }) => attempt(() => this.#cluster.cached.list(ref, APPLIED)));
    const cached = new Map(
      lists.flatMap((list) => (list.known ? list.value : [])).map((o) => [objectKey(o), o]),
    );

    const intact = ({ ref }: Target, live: KubeObject | undefined): boolean => {
      const memo = this.#memos.get(refKey(ref));
      if (!live || !memo || isTerminating(live) !== isTerminating(memo.live)) return false;
      return shared.has(refKey(ref)) || sameJson(fingerprint(live), fingerprint(memo.live));
    };
    // The watch may only be behind our own write, so a difference is confirmed before it costs another.
    const drifted = await each(
      sent.filter((target) => !intact(target, cached.get(refKey(target.ref)))),
      async (target) => {
        const live = await attempt(() => this.#cluster.fresh.get(target.ref));
        return live.known && intact(target, live.value) ? [] : [target];
      },
    );
    return [...changed, ...drifted.flat()];
  }

  async #send(targets: readonly Target[]): Promise<Failure[]> {
    const { client } = this.#cluster;
    if (targets.some(({ ref }) => ref.namespace === MODULE_NAMESPACE)) await ensureModuleNamespace(client);
    const failures = await each(targets, async ({ ref, resource, object }): Promise<Failure[]> => {
      this.#memos.delete(refKey(ref));
      try {
        const stored = await client.apply(resource, object, { fieldManager: FIELD_MANAGER.applier });
        const { apiVersion, kind, metadata } = slim(stored);
        const established = isCrd(ref) && isEstablished(stored as KubeObject as Crd);
        this.#memos.set(refKey(ref), { sent: object, live: { apiVersion, kind, metadata }, established });
        return [];
      } catch (error) {
        return [{ ref, error }];
      }
    });
    return failures.flat();
  }

  async #unestablished(crds: readonly Target[]): Promise<ApplyResult | undefined> {
    for (const { ref } of crds) {
      const memo = this.#memos.get(refKey(ref));
      if (!memo || memo.established) continue;
      const crd = await this.#cluster.client.get<Crd>(CRDS, ref);
      memo.established = crd !== undefined && isEstablished(crd);
      if (memo.established) continue;

      const clash = crd?.status?.conditions?.find((c) => c.type === 'NamesAccepted' && c.status === 'False');
      if (!clash) return { state: 'waiting', message: `waiting for CRD ${ref.name} to be established` };
      const message = `CRD ${ref.name} cannot be served: ${clash.message}. Fix its names, or remove the other CRD.`;
      return { state: 'failed', message };
    }
    return undefined;
  }
}
