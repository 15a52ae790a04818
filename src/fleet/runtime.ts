import type { Kyma, RuntimeSpec } from '../api/kinds.ts';
import { governs, withEffectiveSpec } from '../api/kyma.ts';
import { CONDITION, FINALIZER } from '../api/names.ts';
import { hasFinalizer, isTerminating, type KubeObject } from '../api/object.ts';
import { sameJson } from '../base/json.ts';
import { mapParallel } from '../base/map-parallel.ts';
import { EditFilter } from '../controller/edits.ts';
import { otherShardOf } from '../controller/shard.ts';
import {
  DONE,
  type ReconcileResult,
  REQUEUE,
  requeueAfter,
  RETRY,
  type WorkQueue,
} from '../controller/work-queue.ts';
import { ignoreKyma, whyAbandoned } from '../modules/abandoned.ts';
import type { LifecycleScope } from '../modules/cache.ts';
import { outOfReach } from '../modules/config/mirror.ts';
import { type SyncCondition, unreachableStatus } from '../modules/kyma/decide/status.ts';
import { KymaReconciler } from '../modules/kyma/reconciler.ts';
import { SeenEntries } from '../modules/kyma/seen-entries.ts';
import { reportIfInvalid, setKymaFinalizer, writeKymaStatus } from '../modules/kyma/writes.ts';
import { attempt } from '../problems/errors.ts';
import { sentence } from '../text/wording.ts';
import { readAccess, type RuntimeAccess } from './access.ts';
import type { Fleet } from './context.ts';
import { isOwnedBy } from './decide/runtime-kyma.ts';
import {
  DELETING,
  nextRuntimeStep,
  type RuntimeAnswer,
  type RuntimeObservation,
  type RuntimeStep,
} from './decide/runtime-step.ts';
import { releaseRecords, releaseWithoutRuntime } from './drop-records.ts';
import { explainUnreachable, followRuntimeKyma } from './follow-kyma.ts';
import { cleanUpRuntime, REMOVE_WEBHOOKS, removeWebhooks } from './runtime-cleanup.ts';
import { listManifests, runtimeScope } from './scope.ts';
import { RuntimeSession } from './session.ts';
import { usableSpec } from './sync/kyma.ts';

const RESYNC_MS = 300_000;
const OTHER_SHARD_MS = 10_000;

type Observed = Omit<RuntimeObservation, 'hasManifests'> & { access?: RuntimeAccess };

/** One Kyma of a control plane and its runtime. It has its own queues, so whatever it waits for holds up no other. */
export class Runtime {
  readonly #fleet: Fleet;
  readonly #name: string;
  readonly #scope: LifecycleScope;
  readonly #queue: WorkQueue;
  readonly #entries = new SeenEntries();
  readonly #edits = new EditFilter('finalizers');
  readonly #due = new Set<string>();
  #session: RuntimeSession | undefined;
  #access: RuntimeAccess | undefined;
  #otherShard: string | undefined;
  #backingOff = false;

  constructor(fleet: Fleet, name: string, after: Promise<void> | undefined) {
    this.#fleet = fleet;
    this.#name = name;
    this.#scope = runtimeScope(fleet.lifecycle, fleet.client, name, async () => {
      if (!this.#session) throw new Error('the runtime is out of reach');
      return usableSpec(await this.#session.kyma.read());
    });
    const run = async (): Promise<ReconcileResult> => {
      await after;
      const next = await this.#reconcile();
      this.#backingOff = next === RETRY;
      return next;
    };
    this.#queue = fleet.leader.queue('kyma', { run });
    this.wake();
  }

  get session(): RuntimeSession | undefined {
    return this.#session;
  }

  readonly wake = (): void => this.#queue.add(this.#name);

  /** Takes each change of its Kyma or of one of its Manifests. */
  see(object: KubeObject, exists: boolean): void {
    this.#session?.see(object, exists);
    if (object.kind !== 'Kyma') return this.wake();
    // Our own report of a failure comes back as an event, and may differ each time, as a gateway's error page does.
    if (this.#edits.isEdit(object, exists) || !this.#backingOff) this.wake();
  }

  /** For a change that concerns every runtime, so that they do not all start at once. */
  wakeInTurn(what: 'catalogue' | 'everything'): void {
    if (!this.#session) return what === 'everything' ? this.wake() : undefined;
    if (this.#due.has(what)) return;
    this.#due.add(what);
    void this.#fleet.pacer.turn().then(() => {
      this.#due.delete(what);
      this.wake();
      if (what === 'everything') this.#session?.resync();
      else this.#session?.wake('catalogue');
    });
  }

  checkSecret(): void {
    if (!sameJson(this.#fleet.directory.accessOf(this.#name), this.#access)) this.wake();
  }

  async stop(): Promise<void> {
    await Promise.all([this.#queue.stop(), this.#session?.close()]);
    await this.#disconnect();
  }

  async #reconcile(): Promise<ReconcileResult> {
    const [fleet, scope] = [this.#fleet, this.#scope];
    const kyma = fleet.lifecycle.kyma(this.#name);
    if (!kyma || !fleet.directory.secrets.filled) return DONE;
    const otherShard = await otherShardOf(fleet, kyma);
    if (otherShard !== undefined && otherShard !== this.#otherShard) {
      const message = 'leaving it to another deployment, whose --kyma-selector matches it too';
      fleet.log.warn({ kyma: this.#name, deployment: otherShard }, message);
    }
    this.#otherShard = otherShard;
    const abandoned = otherShard === undefined ? await whyAbandoned(scope, kyma) : undefined;
    if ((otherShard ?? abandoned) === undefined && (await reportIfInvalid(scope, kyma))) return DONE;
    return this.#step({ kyma, otherShard, abandoned });
  }

  async #step(observed: Observed): Promise<ReconcileResult> {
    const [fleet, scope, { kyma, runtime }] = [this.#fleet, this.#scope, observed];
    const step = nextRuntimeStep({ ...observed, hasManifests: scope.allManifests().length > 0 });
    switch (step.do) {
      case 'read-secret':
        return this.#step({ ...observed, ...(await this.#readSecret(kyma, step)) });
      case 'connect': {
        const answer = await this.#connect(observed);
        return answer ? this.#step({ ...observed, runtime: answer }) : DONE;
      }
      case 'sync':
      case 'report-paused':
        return this.#sync(kyma, runtime?.answered ? runtime.kyma : undefined, step.do === 'report-paused');
      case 'wait-for-turn':
        return Promise.race([fleet.pacer.turn(), this.#queue.stopped]).then(() => REQUEUE);
      case 'wait-for-watch':
        return requeueAfter(1000);
      case 'report-unreachable':
        return this.#reportUnreachable(kyma, step.problem).then(() => (step.retry ? RETRY : DONE));
      case 'abandon':
        return this.#abandon(kyma, step.why);
      case 'disconnect':
      case 'leave-to-other-shard':
      case 'release':
      case 'release-without-runtime':
        await this.#disconnect();
        if (step.do === 'release') await setKymaFinalizer(scope, kyma, false);
        if (step.do === 'release-without-runtime') await releaseWithoutRuntime(fleet, scope, kyma);
        return step.do === 'leave-to-other-shard' ? requeueAfter(OTHER_SHARD_MS) : DONE;
    }
  }

  async #readSecret(found: Kyma, step: RuntimeStep & { do: 'read-secret' }): Promise<Observed> {
    const { client, directory } = this.#fleet;
    const kyma = step.addFinalizer ? await setKymaFinalizer(this.#scope, found, true) : found;
    const cached = (this.#access = directory.accessOf(this.#name));
    if (step.from === 'cached') return { kyma, access: cached };
    return { kyma, access: await readAccess(client, this.#scope.namespace, this.#name) };
  }

  /** Undefined where it has been stopped meanwhile. */
  async #connect({ kyma, access }: Observed): Promise<RuntimeAnswer | undefined> {
    const credentials = access?.secret === 'usable' ? access.credentials : undefined;
    if (!sameJson(credentials, this.#session?.credentials)) await this.#disconnect();
    if (!credentials || this.#queue.isStopped) return undefined;
    const isFirst = this.#session === undefined;
    const onSpec = (spec: RuntimeSpec): void => this.#entries.see(withEffectiveSpec(kyma, spec), true);
    const options = { fleet: this.#fleet, scope: this.#scope, credentials, onSpec, wake: this.wake };
    const { kyma: sync } = (this.#session ??= new RuntimeSession(options));
    try {
      // Twice, so that one dropped connection does not stop everything.
      const live = await sync
        .read()
        .catch((error: unknown) => (isFirst ? Promise.reject(error) : sync.read()));
      return { answered: true, kyma: live, isFirst, watchIsBehind: live !== undefined && sync.isAhead(live) };
    } catch (error) {
      return { answered: false, problem: explainUnreachable(error) };
    }
  }

  async #sync(kyma: Kyma, found: KubeObject | undefined, paused: boolean): Promise<ReconcileResult> {
    const session = this.#session;
    if (!session) return DONE;
    if (paused) return this.#reconcileModules(kyma, session, found, []);
    const context = { fleet: this.#fleet, scope: this.#scope, session };
    const { live, synced, crds } = await followRuntimeKyma(context, kyma, found);
    if (this.#scope.kyma(this.#name)?.status?.runtime || isTerminating(kyma))
      return this.#reconcileModules(kyma, session, live, [synced, ...crds]);
    // Until the runtime's spec is known, nothing is installed or removed because of this Kyma's.
    if (synced.state !== 'Ready') await this.#reportUnreachable(kyma, synced.message);
    return RETRY;
  }

  async #reconcileModules(
    kyma: Kyma,
    session: RuntimeSession,
    live: KubeObject | undefined,
    own: SyncCondition[],
  ): Promise<ReconcileResult> {
    const scope = this.#scope;
    if (!isTerminating(kyma) || scope.allManifests().some((manifest) => governs(kyma, manifest)))
      session.start(kyma);
    const syncConditions = (): SyncCondition[] => [
      ...(isTerminating(kyma) ? [DELETING] : own),
      ...session.syncConditions,
    ];
    const beforeRelease = (): Promise<void> => this.#cleanUpRuntime(kyma, session, live);
    const next = await new KymaReconciler({
      ...this.#fleet.leader,
      lifecycle: scope,
      entries: this.#entries,
      turnOf: (meta, target) => this.#fleet.rollouts.turnOf(this.#name, meta, target),
      syncConditions,
      beforeRelease,
    }).reconcile(this.#name);
    const status = scope.kyma(this.#name)?.status;
    if (live && status && this.#session === session) await session.kyma.report(live, status);
    if (own.some(({ state }) => state !== 'Ready') || !session.kyma.watching)
      return next === REQUEUE ? next : RETRY;
    return next === DONE ? requeueAfter(RESYNC_MS) : next;
  }

  async #cleanUpRuntime(kyma: Kyma, session: RuntimeSession, live: KubeObject | undefined): Promise<void> {
    const { client, configs } = this.#fleet;
    // The cache may not show a Manifest yet that an earlier process made.
    const manifests = await listManifests(client, this.#scope.namespace, this.#name);
    if (manifests.some((manifest) => governs(kyma, manifest))) throw new Error('a Manifest is left');
    await session.stop();
    await configs.dropAll(this.#name);
    if (!kyma.status?.runtime && !(live && isOwnedBy(live, kyma))) return this.#disconnect();
    const done = await attempt(() => cleanUpRuntime(session.cluster));
    if (done.known) return this.#disconnect();
    const problem = 'cannot take the webhooks, the catalogue and the Kyma out of the runtime';
    await this.#reportUnreachable(kyma, `${problem}: ${sentence(done.reason)}`);
    throw new Error(done.reason);
  }

  /** Modwarden itself is being removed, so removing the runtime's webhooks is tried only once. */
  async #abandon(kyma: Kyma, why: string): Promise<ReconcileResult> {
    const session = this.#session;
    await session?.stop();
    const removed = session && (await attempt(() => removeWebhooks(session.cluster.client)));
    const warning = `its runtime may still have the webhooks. Run there: ${REMOVE_WEBHOOKS}`;
    if (!removed?.known && hasFinalizer(kyma, FINALIZER.kyma) && kyma.status?.runtime)
      this.#fleet.log.warn({ kyma: this.#name }, warning);
    await this.#disconnect();
    await releaseRecords(this.#fleet, this.#name);
    await ignoreKyma(this.#scope, kyma, why);
    return DONE;
  }

  /** Closes every socket to the runtime, and says why in the Kyma and in its ModuleConfigs. */
  async #reportUnreachable(kyma: Kyma, problem: string): Promise<void> {
    const { lifecycle, configs, leader } = this.#fleet;
    await this.#disconnect();
    const latest = lifecycle.kyma(this.#name);
    // Stopping fails the requests under way, which says nothing about the runtime.
    if (this.#queue.isStopped || !latest || latest.metadata.uid !== kyma.metadata.uid) return;
    const message = isTerminating(latest)
      ? `${problem} If the cluster is gone for good, delete its Secret, and this Kyma goes.`
      : problem;
    const wasLost = latest.status?.conditions?.some(
      ({ type, reason }) => type === CONDITION.runtime && reason === 'Error',
    );
    await writeKymaStatus(this.#scope, latest, unreachableStatus(latest, message, new Date()));
    if (!wasLost) await leader.recordEvent(latest, { type: 'Warning', reason: 'RuntimeOutOfReach', message });
    await mapParallel(configs.of(this.#name), ({ metadata }) =>
      configs.report(metadata.name, outOfReach(problem)),
    );
  }

  async #disconnect(): Promise<void> {
    await this.#session?.close();
    this.#session = undefined;
  }
}
