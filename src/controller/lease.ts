// Leader election on a Lease.
import { setMaxListeners } from 'node:events';
import type { KubeObject } from '../api/object.ts';
import { LEASES } from '../api/resources.ts';
import { isConflict } from '../kube/api-error.ts';
import type { KubeClient } from '../kube/client.ts';
import type { ObjectName } from '../kube/paths.ts';
import { WatchCache, watchOne } from '../kube/watch-cache.ts';
import { attempt, messageOf } from '../problems/errors.ts';
import { NOT_LEADER, SharedDeadline } from './deadline.ts';
import type { Log } from './log.ts';
import { DONE, type ReconcileResult, requeueAfter, WorkQueue } from './work-queue.ts';

// A leader gives up before anyone else may take over, and the gap covers a write that is still on its way.
const DURATION_S = 14;
const LEAD_MS = 10_000;
const RENEW_MS = 2000;

/** The holder that tells every running replica to end. */
export const UNINSTALLER = 'modwarden-uninstall';

export interface Lease extends KubeObject {
  spec?: {
    holderIdentity?: string;
    leaseDurationSeconds?: number;
    acquireTime?: string;
    renewTime?: string;
    leaseTransitions?: number;
  };
}

// Longer than a change of leader takes, with room for clocks that disagree.
const ALIVE_MS = 60_000;

/** Whether some replica has led lately. */
export function isRenewed(lease: Lease | undefined): boolean {
  return Date.now() - Date.parse(lease?.spec?.renewTime ?? '') < ALIVE_MS;
}

/** The Lease as `holder` would have it. Written with the old one's resourceVersion, it fails for all but one claimant. */
export function leaseFor(holder: string, name: ObjectName, old: Lease | undefined): Lease {
  const now = new Date().toISOString().replace('Z', '000Z');
  const { holderIdentity, acquireTime, leaseTransitions = 0 } = old?.spec ?? {};
  const leadership =
    holderIdentity === holder
      ? { acquireTime, leaseTransitions }
      : { acquireTime: now, leaseTransitions: old ? leaseTransitions + 1 : 0 };
  const spec = { holderIdentity: holder, leaseDurationSeconds: DURATION_S, renewTime: now, ...leadership };
  return { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: old?.metadata ?? name, spec };
}

export interface ElectionOptions {
  /** A client of its own, which may write while this replica is not the leader. */
  client: KubeClient;
  lease: ObjectName;
  identity: string;
  /** Starts the leader's work, and returns the function that stops it. */
  lead(deadline: SharedDeadline): () => Promise<void>;
  onUninstall(): void;
  log: Log;
}

interface Leadership {
  ended: AbortController;
  deadline: SharedDeadline;
  timer?: NodeJS.Timeout;
  stop?: () => Promise<void>;
}

export class Election {
  readonly #options: ElectionOptions;
  readonly #cache: WatchCache;
  readonly #queue: WorkQueue;
  #leadership: Leadership | undefined;
  #stopping: Promise<void> = Promise.resolve();
  #isStopping = false;
  /** Another's Lease expires by our own clock, from when we saw it change, so clocks need not agree. */
  #seen: { holder: string; version?: string; at: number } | undefined;
  #written: Lease | undefined;

  constructor(options: ElectionOptions) {
    const { client, lease, log } = options;
    this.#options = options;
    this.#queue = new WorkQueue({
      run: () => this.#acquire(),
      backoff: { firstMs: 200, longestMs: RENEW_MS / 2 },
      onError: (_key, error) =>
        isConflict(error) || log.warn({ error: messageOf(error) }, 'cannot use the Lease; will try again'),
    });
    this.#cache = new WatchCache(client, watchOne(LEASES, lease));
    this.#cache.subscribe((changed?: Lease) => {
      const holder = changed?.spec?.holderIdentity;
      if (holder === UNINSTALLER && this.#cache.get(lease)) return this.#onUninstall();
      if (holder !== options.identity || !this.#cache.get(lease)) this.#queue.add('acquire');
    });
    this.#queue.add('acquire');
  }

  get leading(): boolean {
    return this.#leadership?.deadline.hasPassed === false;
  }

  /** A signal that aborts when this replica stops leading. It throws on a follower, also where the process was frozen and no timer has run yet. */
  permit(): AbortSignal {
    if (this.#leadership && this.leading) return this.#leadership.ended.signal;
    throw new Error(NOT_LEADER);
  }

  /** Hands the Lease back, so that another replica need not wait for it to expire. */
  async stop(): Promise<void> {
    const held = this.leading;
    this.#cache.stop();
    const idle = this.#queue.stop();
    this.#stopLeading('it is stopping');
    await idle;
    this.#stopLeading('it is stopping');
    const lease = this.#written;
    if (held && lease)
      await this.#options.client
        .update(LEASES, { ...lease, spec: { ...lease.spec, holderIdentity: '' } })
        .catch(() => {});
  }

  #onUninstall(): void {
    void this.#queue.stop();
    this.#stopLeading('Modwarden is being uninstalled');
    this.#options.onUninstall();
  }

  async #acquire(): Promise<ReconcileResult> {
    const { client, lease: name, identity } = this.#options;
    if (await this.#renew()) return requeueAfter(this.leading ? RENEW_MS : 0);
    // No work from an earlier time as leader may run on into the next.
    await this.#stopping;
    const lease = await client.get<Lease>(LEASES, name);
    const { holderIdentity: holder, leaseDurationSeconds = DURATION_S } = lease?.spec ?? {};
    // A replica that started during an uninstall ends with it. After an interrupted uninstall, the Lease expires as usual.
    if ((holder === UNINSTALLER && this.#leadership) || (!lease && this.#seen?.holder === UNINSTALLER)) {
      this.#onUninstall();
      return DONE;
    }
    if (holder !== identity)
      this.#stopLeading(holder ? `${holder} has the Lease` : 'the Lease was taken away');
    if (holder && holder !== identity) {
      const version = lease?.metadata.resourceVersion;
      if (!this.#seen || this.#seen.version !== version)
        this.#seen = { holder, version, at: performance.now() };
      const left = this.#seen.at + leaseDurationSeconds * 1000 - performance.now();
      if (left > 0) return requeueAfter(Math.min(left, DURATION_S * 1000));
    }
    await this.#claim(lease);
    return requeueAfter(this.leading ? RENEW_MS : 0);
  }

  /** In one request, since a busy process is slow to get to each answer. Gives false where the Lease must be read first. */
  async #renew(): Promise<boolean> {
    if (!this.leading) return false;
    return (await attempt(() => this.#claim(this.#written))).known;
  }

  async #claim(old: Lease | undefined): Promise<void> {
    const { client, lease: name, identity } = this.#options;
    // Taken before the request, so that our deadline is never later than the other replicas think.
    const begun = performance.now();
    const claim = leaseFor(identity, name, old);
    this.#written = await (old ? client.update(LEASES, claim) : client.create(LEASES, claim));
    this.#seen = undefined;
    // Where the leader's work was stopped meanwhile and has not ended, the next round waits for that.
    if (!this.#isStopping) this.#leadUntil(begun + LEAD_MS);
  }

  #leadUntil(until: number): void {
    // The answer came too late, and work that is started now would only be stopped again.
    if (until <= performance.now()) return;
    const leadership = (this.#leadership ??= {
      ended: new AbortController(),
      deadline: new SharedDeadline(),
    });
    // Every write in flight listens to it.
    setMaxListeners(0, leadership.ended.signal);
    leadership.deadline.set(until);
    clearTimeout(leadership.timer);
    leadership.timer = setTimeout(
      () => this.#stopLeading('the Lease could not be renewed'),
      until - performance.now(),
    );
    if (leadership.stop) return;
    this.#options.log.info({ identity: this.#options.identity }, 'leading');
    leadership.stop = this.#options.lead(leadership.deadline);
  }

  #stopLeading(why: string): void {
    const leadership = this.#leadership;
    if (!leadership) return;
    this.#leadership = undefined;
    leadership.deadline.set(0);
    clearTimeout(leadership.timer);
    this.#isStopping = true;
    this.#stopping = Promise.resolve(leadership.stop?.()).finally(() => (this.#isStopping = false));
    leadership.ended.abort(new Error('this replica no longer holds the Lease'));
    this.#options.log.info({ reason: why }, 'no longer leading');
  }
}
