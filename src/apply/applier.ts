import { describeRef } from '../api/describe.ts';
import { APPLIED, isCrd, isNamespace } from '../api/inventory.ts';
import { withoutApplyMetadata, withShortMetadata } from '../api/metadata.ts';
import { fieldAt, isTerminating, kindKey, type KubeObject, objectKey, refKey } from '../api/object.ts';
import { type Crd, isEstablished } from '../api/resources.ts';
import { uniqueBy } from '../base/collections.ts';
import { sameJson } from '../base/json.ts';
import { mapParallel } from '../base/map-parallel.ts';
import type { Cluster } from '../kube/cluster.ts';
import { attempt } from '../problems/errors.ts';
import { applyObject, applyOrReplace } from './apply-object.ts';
import { STAGES, type Target } from './decide/plan.ts';
import { type Drift, driftOf } from './drift.ts';
import { whyNotEstablished } from './established.ts';
import { admissionSourceOf, explainFailures, type Failure, isWebhookDown } from './failure.ts';
import { Fights } from './fights.ts';
import { ensureModuleNamespace } from './module-namespace.ts';
import { RepairBudget } from './repair-budget.ts';

export type ApplyResult = { state: 'applied' } | { state: 'waiting' | 'failed'; message: string };

export interface ApplyOptions {
  /** All of it has been applied before, perhaps by an earlier process, so whatever differs is drift. */
  complete: boolean;
  /** None of it was in the cluster, so nothing that runs can be harmed by what is sent before its CRDs are established. */
  isFirst: boolean;
  /** Keys of objects that are restored when deleted but not when edited. */
  contested: ReadonlySet<string>;
  /** Keys of objects that are deleted and created again where they cannot be changed. */
  replacing: ReadonlySet<string>;
  /** Deletes one of those, or rejects with the reason why it must stay. */
  remove: (live: KubeObject) => Promise<void>;
  /** Runs a write past the module's own webhooks where they are down. */
  pastDeadWebhooks: <T>(write: () => Promise<T>) => Promise<T>;
  onRepair(drift: Drift): void;
  /** An object has been repaired too often, and its next repair is put off. */
  onPostponed(): void;
}

/** What was sent for one object, and what the cluster then held. */
interface LastApplied {
  sent: unknown;
  ignored: unknown;
  live: KubeObject;
  established: boolean;
  /** Two modules disagreed on it when it was last seen, so it was not checked for drift. */
  unchecked?: boolean;
}

interface PendingWrite {
  target: Target;
  /** Set where the write is a repair that gets an Event. */
  drift?: Drift;
}

// They need no CRD, and start no pod.
const PASSIVE_KINDS =
  /^(ServiceAccount|ConfigMap|Secret|Service|\w+\.(rbac\.authorization|networking|scheduling)\.k8s\.io)$/;

// The generation ignores status writes, which are not drift. For kinds without one, every write counts.
function fingerprint(object: KubeObject): unknown {
  const { uid, generation, resourceVersion, labels, annotations, deletionTimestamp } = withShortMetadata(
    withoutApplyMetadata(object),
  ).metadata;
  return generation === undefined
    ? [uid, resourceVersion]
    : [uid, generation, labels, annotations, deletionTimestamp];
}

// Restoring it would run it again after each expiry. So it runs once for each release.
function expires({ ref, object }: Target): boolean {
  return kindKey(ref) === 'Job.batch' && fieldAt(object, ['spec', 'ttlSecondsAfterFinished']) !== undefined;
}

function dependsOn({ ref, crdName }: Target, definition: Target): boolean {
  return definition.ref.name === (isCrd(definition.ref) ? crdName : ref.namespace);
}

/** Applies one module's objects in stages. It remembers what it sent, so a settled module costs no write. */
export class Applier {
  readonly fights = new Fights();
  readonly #cluster: Cluster;
  readonly #lastApplied = new Map<string, LastApplied>();
  readonly #budget = new RepairBudget();

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  async apply(targets: readonly Target[], options: ApplyOptions): Promise<ApplyResult> {
    const wanted = new Set(targets.map(({ ref }) => refKey(ref)));
    for (const key of this.#lastApplied.keys()) if (!wanted.has(key)) this.#lastApplied.delete(key);

    const justSent = new Set(options.complete ? [] : this.changed(targets));
    const early = options.isFirst ? await this.#sendEarly([...justSent], options) : undefined;
    if (early) return early;
    const isSent = new Set(
      options.isFirst ? targets.filter(({ ref }) => this.#lastApplied.has(refKey(ref))) : [],
    );
    return this.#applyStages(targets, options, { justSent, isSent });
  }

  /** `justSent` are new in this pass, and `isSent` are those of them that have gone ahead of their stage. */
  async #applyStages(
    targets: readonly Target[],
    options: ApplyOptions,
    { justSent, isSent }: Record<'justSent' | 'isSent', ReadonlySet<Target>>,
  ): Promise<ApplyResult> {
    let terminating: Target[] = [];
    let failed: ApplyResult | undefined;
    for (const stage of STAGES) {
      // A hook whose backend may be among the objects held back would fail every request that it matches.
      if (stage === 'hooks' && terminating.some(({ ref }) => !isCrd(ref))) break;
      const isHeldBack = (target: Target): boolean => terminating.some((gone) => dependsOn(target, gone));
      const batch = targets.filter((target) => target.stage === stage && !isHeldBack(target));
      const due = batch.filter((target) => !isSent.has(target));
      const [first, ...others] = await this.#send(await this.#pending(due, options), options);
      if (first) failed ??= { state: 'failed', message: explainFailures([first, ...others]) };
      // What mends a webhook that is down may be among the hooks, which come after the custom resources.
      if (failed && !(stage === 'instances' && isWebhookDown(first?.error))) return failed;
      if (stage !== 'definitions') continue;

      terminating = batch.filter((target) => this.#isTerminating(target));
      const crds = batch.filter((target) => isCrd(target.ref) && !terminating.includes(target));
      const unready = await this.#unestablished(crds, justSent);
      if (unready) return unready;
    }
    if (failed) return failed;
    const replaced = targets.filter(({ ref }) => options.replacing.has(refKey(ref)));
    const gone = terminating[0] ?? replaced.find((target) => this.#isTerminating(target));
    if (!gone) return { state: 'applied' };
    const message = `waiting for ${describeRef(gone.ref)} to finish terminating, to create it again`;
    return { state: 'waiting', message };
  }

  /** Those that this applier has not already sent as they are. */
  changed(targets: readonly Target[]): Target[] {
    return targets.filter(({ ref, object }) => {
      const sent = this.#lastApplied.get(refKey(ref))?.sent;
      return sent !== object && !sameJson(sent, object);
    });
  }

  #isTerminating({ ref }: Target): boolean {
    const last = this.#lastApplied.get(refKey(ref));
    return last !== undefined && isTerminating(last.live);
  }

  #isUnchanged({ ref }: Target, live: KubeObject | undefined): boolean {
    const last = this.#lastApplied.get(refKey(ref));
    return live !== undefined && last !== undefined && sameJson(fingerprint(live), fingerprint(last.live));
  }

  #remember({ ref, object, ignored }: Target, stored: KubeObject, unchecked: boolean = false): void {
    const { apiVersion, kind, metadata } = withShortMetadata(withoutApplyMetadata(stored));
    const established = isCrd(ref) && isEstablished(stored as Crd);
    const live = { apiVersion, kind, metadata };
    this.#lastApplied.set(refKey(ref), { sent: object, ignored, live, established, unchecked });
  }

  async #pending(targets: readonly Target[], options: ApplyOptions): Promise<PendingWrite[]> {
    for (const [key, { unchecked }] of this.#lastApplied)
      if (unchecked && !options.contested.has(key)) this.#lastApplied.delete(key);
    for (const { ref, ignored } of targets) {
      const last = this.#lastApplied.get(refKey(ref));
      if (last && !sameJson(ignored, last.ignored)) this.#lastApplied.delete(refKey(ref));
    }
    const isNew = ({ ref }: Target): boolean =>
      this.#lastApplied.has(refKey(ref)) || !(options.complete || options.contested.has(refKey(ref)));
    const unsent = new Set(this.changed(targets).filter(isNew));
    const rest = targets.filter((target) => !unsent.has(target));
    const remembered = rest.filter(({ ref }) => this.#lastApplied.has(refKey(ref)));
    const kinds = uniqueBy(remembered, ({ ref }) => kindKey(ref));
    const isRemembered = (object: KubeObject): boolean => this.#lastApplied.has(objectKey(object));
    // A read that fails must not hold a repair: the object is then looked at by itself.
    const lists = await mapParallel(kinds, ({ ref }) =>
      attempt(() => this.#cluster.cached.list(ref, APPLIED, isRemembered)),
    );
    const listed = lists.flatMap((list) => (list.known ? list.value : []));
    const cached = new Map(listed.map((object) => [objectKey(object), object]));

    const maybeDrifted = rest.filter((target) => !this.#isUnchanged(target, cached.get(refKey(target.ref))));
    const repairs = await mapParallel(maybeDrifted, async (target): Promise<PendingWrite[]> => {
      const key = refKey(target.ref);
      const awaited = options.replacing.has(key);
      const drift = await this.#inspect(target, options.contested.has(key));
      if (!drift) return [];
      const pace = this.#budget.spend(key);
      if (pace !== 'wait') this.fights.see(drift);
      if (pace === 'wait') options.onPostponed();
      const worthAnEvent = pace === 'report' && !awaited && (drift.deleted || drift.fields.length > 0);
      return pace === 'wait' ? [] : [{ target, drift: worthAnEvent ? drift : undefined }];
    });
    return [...Array.from(unsent, (target) => ({ target })), ...repairs.flat()];
  }

  // The watch may only be behind our own write, and an edit may be of fields that are not ours.
  async #inspect(target: Target, contested: boolean): Promise<Drift | undefined> {
    const { client } = this.#cluster;
    const { resource, ref } = target;
    const read = await attempt(() => client.get(resource, ref));
    if (read.known && !read.value && expires(target)) {
      this.#lastApplied.delete(refKey(ref));
      return undefined;
    }
    if (!read.known || !read.value) return { ref, deleted: read.known, fields: [], by: [] };
    const live = read.value;
    if (this.#isUnchanged(target, live)) return undefined;
    const drift = contested ? undefined : await driftOf(client, target, live);
    if (!drift) this.#remember(target, live, contested);
    return drift;
  }

  async #send(pending: readonly PendingWrite[], options: ApplyOptions): Promise<Failure[]> {
    const { client } = this.#cluster;
    const homes = pending.flatMap(({ target }) => (target.isInTargetNamespace ? [target.ref.namespace] : []));
    for (const name of new Set(homes)) await ensureModuleNamespace(client, name);
    const send = async ({ target, drift }: PendingWrite): Promise<void> => {
      const key = refKey(target.ref);
      this.#lastApplied.delete(key);
      const write = options.replacing.has(key) ? applyOrReplace : applyObject;
      this.#remember(target, await write(client, target, options.remove));
      if (drift) options.onRepair(drift);
    };
    const results = await mapParallel(pending, (write) => attempt(() => send(write)));
    const failures: Failure[] = [];
    for (const [at, write] of pending.entries()) {
      const { ref, stage } = write.target;
      const first = results[at];
      // The module's custom resources wait for its webhook, which is there to judge them.
      const mayPass =
        first?.known === false &&
        admissionSourceOf(first.cause) &&
        stage !== 'instances' &&
        failures.length === 0;
      const result = mayPass ? await attempt(() => options.pastDeadWebhooks(() => send(write))) : first;
      if (result?.known === false) failures.push({ ref, error: result.cause });
    }
    return failures;
  }

  async #unestablished(
    crds: readonly Target[],
    justSent: ReadonlySet<Target>,
  ): Promise<ApplyResult | undefined> {
    const results = await mapParallel(crds, async (target) => {
      const last = this.#lastApplied.get(refKey(target.ref));
      if (!last || last.established) return undefined;
      const why = await whyNotEstablished(this.#cluster, target.object, justSent.has(target));
      last.established = why === undefined;
      return why;
    });
    return results.find((result) => result !== undefined);
  }

  /** Sends the CRDs together with all that neither needs them nor starts a pod. */
  async #sendEarly(targets: readonly Target[], options: ApplyOptions): Promise<ApplyResult | undefined> {
    const send = (some: readonly Target[]): Promise<Failure[]> =>
      this.#send(
        some.map((target) => ({ target })),
        options,
      );
    const namespaces = targets.filter(({ ref }) => isNamespace(ref));
    const passive = async (): Promise<Failure[]> => {
      const failures = await send(namespaces);
      if (failures.length > 0 || namespaces.some((target) => this.#isTerminating(target))) return failures;
      return send(
        targets.filter(({ ref, stage }) => stage === 'objects' && PASSIVE_KINDS.test(kindKey(ref))),
      );
    };
    const [first, ...others] = (
      await Promise.all([send(targets.filter(({ ref }) => isCrd(ref))), passive()])
    ).flat();
    return first && { state: 'failed', message: explainFailures([first, ...others]) };
  }
}
