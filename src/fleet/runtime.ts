import type { Kyma, RuntimeSpec } from '../api/kinds.ts';
import { asFollowed, governs, isPaused } from '../api/kyma.ts';
import { CONDITION, FINALIZER } from '../api/names.ts';
import { hasFinalizer, isTerminating, type KubeObject } from '../api/object.ts';
import { each } from '../base/each.ts';
import { sameJson } from '../base/json.ts';
import { Edits } from '../controller/edits.ts';
import {
  DONE,
  type ReconcileResult,
  REQUEUE,
  requeueAfter,
  RETRY,
  type WorkQueue,
} from '../controller/work-queue.ts';
import { isConflict } from '../kube/api-error.ts';
import type { Credentials } from '../kube/kubeconfig.ts';
import { ignoreKyma, whyLeaving } from '../modules/abandoned.ts';
import type { LifecycleScope } from '../modules/cache.ts';
import { outOfReach } from '../modules/config/mirror.ts';
import { outOfReachStatus, type SyncCondition } from '../modules/kyma/decide/status.ts';
import { KymaReconciler } from '../modules/kyma/reconciler.ts';
import { LetGo } from '../modules/kyma/unmanaged-entries.ts';
import { holdKyma, writeKymaStatus } from '../modules/kyma/writes.ts';
import { attempt } from '../problems/errors.ts';
import { sentence } from '../text/wording.ts';
import { type Access, readAccess } from './access.ts';
import type { Fleet } from './context.ts';
import { isOwnedBy, rivalIn, RUNTIME_KYMA_NAME, specOf } from './decide/runtime-kyma.ts';
import { goWithoutRuntime, releaseRecords } from './departure.ts';
import { rivalShard } from './rival-shard.ts';
import { explainUnreachable, explainUnsynced, LEAVING } from './runtime-report.ts';
import { listManifests, runtimeScope } from './scope.ts';
import { Session } from './session.ts';
import { usableSpec } from './sync/kyma.ts';
import { REMOVE_WEBHOOKS, removeWebhooks, withdraw } from './withdraw.ts';

const LOOK_AGAIN_MS = 300_000;
const RIVAL_MS = 10_000;

/** One Kyma of a control plane and its runtime. It has its own queues, so whatever it waits for holds up no other. */
export class Runtime {
  readonly #fleet: Fleet;
  readonly #name: string;
  readonly #scope: LifecycleScope;
  readonly #queue: WorkQueue;
  readonly #letGo = new LetGo();
  readonly #edits = new Edits('finalizers');
  readonly #due = new Set<string>();
  #session: Session | undefined;
  #access: Access | undefined;
  #rival: string | undefined;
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
      const next = await this.#pass();
      this.#backingOff = next === RETRY;
      return next;
    };
    this.#queue = fleet.leader.queue('kyma', { run });
    this.wake();
  }

  get session(): Session | undefined {
    return this.#session;
  }

  readonly wake = (): void => this.#queue.add(this.#name);

  see(object: KubeObject, exists: boolean): void {
    this.#session?.see(object, exists);
    if (object.kind !== 'Kyma') return this.wake();
    // Our own report of a failure comes back as an event, and may differ each time, as a gateway's error page does.
    if (this.#edits.isEdit(object, exists) || !this.#backingOff) this.wake();
  }

  wakeInTurn(what: 'catalogue' | 'everything'): void {
    if (!this.#session) return what === 'everything' ? this.wake() : undefined;
    if (this.#due.has(what)) return;
    this.#due.add(what);
    void this.#fleet.pacer.turn().then(() => {
      this.#due.delete(what);
      this.wake();
      if (what === 'everything') this.#session?.resync();
      else this.#session?.wakeCatalogue();
    });
  }

  checkSecret(): void {
    if (!sameJson(this.#fleet.directory.accessOf(this.#name), this.#access)) this.wake();
  }

  async stop(): Promise<void> {
    await Promise.all([this.#queue.stop(), this.#session?.close()]);
    await this.#disconnect();
  }

  async #pass(): Promise<ReconcileResult> {
    const [fleet, scope] = [this.#fleet, this.#scope];
    const found = fleet.lifecycle.kyma(this.#name);
    if (!found || !fleet.directory.secrets.filled) return DONE;
    if (await this.#yields(found)) return requeueAfter(RIVAL_MS);
    const leaving = await whyLeaving(scope, found);
    if (leaving !== undefined) return this.#abandon(found, leaving);
    if (isTerminating(found) && !hasFinalizer(found, FINALIZER.kyma))
      return this.#disconnect().then(() => DONE);

    const kyma = isTerminating(found) || isPaused(found) ? found : await holdKyma(scope, found, true);
    const cached = (this.#access = fleet.directory.accessOf(this.#name));
    // Whether its modules are removed or left running turns on the Secret, so no cache may say.
    const final = isTerminating(kyma);
    const access = final ? await readAccess(fleet.client, scope.namespace, this.#name) : cached;
    if (access.secret === 'usable') return this.#reach(kyma, access.credentials);
    if (access.secret === 'unusable' || !final) return this.#lose(kyma, access.problem).then(() => DONE);
    await this.#disconnect();
    await goWithoutRuntime(fleet, scope, kyma);
    return DONE;
  }

  async #yields(kyma: Kyma): Promise<boolean> {
    const rival = await rivalShard(this.#fleet, kyma);
    if (rival !== undefined && rival !== this.#rival)
      this.#fleet.log.warn(
        { kyma: this.#name, deployment: rival },
        'leaving it to another deployment, whose --kyma-selector matches it too',
      );
    this.#rival = rival;
    if (rival !== undefined) await this.#disconnect();
    return rival !== undefined;
  }

  async #reach(kyma: Kyma, credentials: Credentials): Promise<ReconcileResult> {
    if (!sameJson(credentials, this.#session?.credentials)) await this.#disconnect();
    if (this.#queue.isStopped) return DONE;
    const known = this.#session !== undefined;
    const onSpec = (spec: RuntimeSpec): void => this.#letGo.see(asFollowed(kyma, spec), true);
    const session = (this.#session ??= new Session({
      fleet: this.#fleet,
      scope: this.#scope,
      credentials,
      onSpec,
      wake: this.wake,
    }));
    let live: KubeObject | undefined;
    try {
      // Twice, so that one dropped connection does not stop everything.
      live = await session.kyma
        .read()
        .catch((error: unknown) => (known ? session.kyma.read() : Promise.reject(error)));
    } catch (error) {
      return this.#lose(kyma, explainUnreachable(error)).then(() => RETRY);
    }
    const rival = live && rivalIn(live, kyma);
    if (rival !== undefined) return this.#refuse(kyma, rival);
    // Only once it has answered, so that dead runtimes take no turns.
    if (!known) return Promise.race([this.#fleet.pacer.turn(), this.#queue.stopped]).then(() => REQUEUE);
    if (live && session.kyma.isAhead(live)) return requeueAfter(1000);
    return isPaused(kyma) ? this.#reconcile(kyma, session, live, []) : this.#follow(kyma, session, live);
  }

  async #refuse(kyma: Kyma, why: string): Promise<ReconcileResult> {
    // One that never had a runtime has nothing to wait for.
    if (!isTerminating(kyma) || kyma.status?.runtime || this.#scope.allManifests().length > 0)
      return this.#lose(kyma, why).then(() => RETRY);
    await this.#disconnect();
    await holdKyma(this.#scope, kyma, false);
    return DONE;
  }

  async #follow(kyma: Kyma, session: Session, found: KubeObject | undefined): Promise<ReconcileResult> {
    const crds = isTerminating(kyma) ? [] : [await session.crds.ensure()];
    const served = crds.every(({ state }) => state !== 'Processing');
    let live = found;
    let synced: SyncCondition = { type: CONDITION.runtime, state: 'Ready', message: 'the runtime answers' };
    try {
      if (!isTerminating(kyma) && found) live = await session.kyma.mark(found, kyma);
      else if (!isTerminating(kyma) && served) live = await this.#create(kyma, session);
      if (live) await this.#record(session, specOf(live));
    } catch (error) {
      if (isConflict(error)) throw error;
      const cause = crds.find(({ state }) => state === 'Warning');
      synced = { ...synced, state: 'Warning', message: (!live && cause?.message) || explainUnsynced(error) };
    }
    if (this.#scope.kyma(this.#name)?.status?.runtime || isTerminating(kyma))
      return this.#reconcile(kyma, session, live, [synced, ...crds]);
    // Until the runtime's spec is known, nothing is installed or removed on the word of this Kyma's.
    if (synced.state !== 'Ready') await this.#lose(kyma, synced.message);
    return RETRY;
  }

  async #create(kyma: Kyma, session: Session): Promise<KubeObject> {
    const live = await session.kyma.create(kyma, this.#scope.allManifests());
    const message = `the runtime's ${RUNTIME_KYMA_NAME} was missing, and is restored from the last spec that was seen`;
    if (kyma.status?.runtime)
      await this.#fleet.leader.recordEvent(kyma, { type: 'Warning', reason: 'KymaRestored', message });
    return live;
  }

  /** Before anything is done about it, so that whatever is installed is in the spec that a restore would use. */
  async #record(session: Session, spec: RuntimeSpec): Promise<void> {
    const kyma = this.#fleet.lifecycle.kyma(this.#name);
    const runtime = { spec, shard: this.#fleet.kymaSelector };
    if (!kyma || sameJson(runtime, kyma.status?.runtime)) return;
    await writeKymaStatus(this.#scope, kyma, { ...kyma.status, runtime });
    session.resync();
  }

  async #reconcile(
    kyma: Kyma,
    session: Session,
    live: KubeObject | undefined,
    own: SyncCondition[],
  ): Promise<ReconcileResult> {
    const scope = this.#scope;
    if (!isTerminating(kyma) || scope.allManifests().some((manifest) => governs(kyma, manifest)))
      session.start(kyma);
    const duties = (): SyncCondition[] => [...(isTerminating(kyma) ? [LEAVING] : own), ...session.duties];
    const beforeRelease = (): Promise<void> => this.#withdraw(kyma, session, live);
    const next = await new KymaReconciler({
      ...this.#fleet.leader,
      lifecycle: scope,
      letGo: this.#letGo,
      duties,
      beforeRelease,
    }).reconcile(this.#name);
    const status = scope.kyma(this.#name)?.status;
    if (live && status && this.#session === session) await session.kyma.report(live, status);
    if (own.some(({ state }) => state !== 'Ready') || !session.kyma.watching)
      return next === REQUEUE ? next : RETRY;
    return next === DONE ? requeueAfter(LOOK_AGAIN_MS) : next;
  }

  async #withdraw(kyma: Kyma, session: Session, live: KubeObject | undefined): Promise<void> {
    const { client, configs } = this.#fleet;
    // The cache may not show a Manifest yet that an earlier process made.
    if (
      (await listManifests(client, this.#scope.namespace, this.#name)).some((manifest) =>
        governs(kyma, manifest),
      )
    )
      throw new Error('a Manifest is left');
    await session.stop();
    await configs.dropAll(this.#name);
    if (!kyma.status?.runtime && !(live && isOwnedBy(live, kyma))) return this.#disconnect();
    const done = await attempt(() => withdraw(session.cluster));
    if (done.known) return this.#disconnect();
    await this.#lose(
      kyma,
      `cannot take the webhooks, the catalogue and the Kyma out of the runtime: ${sentence(done.reason)}`,
    );
    throw new Error(done.reason);
  }

  /** Modwarden itself is being removed, so one try is all that the runtime's webhooks get. */
  async #abandon(kyma: Kyma, why: string): Promise<ReconcileResult> {
    const session = this.#session;
    await session?.stop();
    const removed = session && (await attempt(() => removeWebhooks(session.cluster.client)));
    if (!removed?.known && hasFinalizer(kyma, FINALIZER.kyma) && kyma.status?.runtime)
      this.#fleet.log.warn(
        { kyma: this.#name },
        `its runtime may still have the webhooks. Run there: ${REMOVE_WEBHOOKS}`,
      );
    await this.#disconnect();
    await releaseRecords(this.#fleet, this.#name);
    await ignoreKyma(this.#scope, kyma, why);
    return DONE;
  }

  /** Closes every socket to the runtime, and says why in the Kyma and in its ModuleConfigs. */
  async #lose(kyma: Kyma, problem: string): Promise<void> {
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
    await writeKymaStatus(this.#scope, latest, outOfReachStatus(latest, message, new Date()));
    if (!wasLost) await leader.recordEvent(latest, { type: 'Warning', reason: 'RuntimeOutOfReach', message });
    await each(configs.of(this.#name), ({ metadata }) => configs.report(metadata.name, outOfReach(problem)));
  }

  async #disconnect(): Promise<void> {
    await this.#session?.close();
    this.#session = undefined;
  }
}
