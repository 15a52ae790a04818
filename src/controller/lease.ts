// Leader election on a Lease.
import { setMaxListeners } from 'node:events';
import type { KubeObject } from '../api/object.ts';
import { LEASES } from '../api/resources.ts';
import { isConflict } from '../kube/api-error.ts';
import type { KubeClient, ObjectName } from '../kube/client.ts';
import { WatchCache } from '../kube/watch-cache.ts';
import { messageOf } from '../problems/errors.ts';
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
  const term =
    holderIdentity === holder
      ? { acquireTime, leaseTransitions }
      : { acquireTime: now, leaseTransitions: old ? leaseTransitions + 1 : 0 };
  const spec = { holderIdentity: holder, leaseDurationSeconds: DURATION_S, renewTime: now, ...term };
  return { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: old?.metadata ?? name, spec };
}

export interface ElectionOptions {
  /** One of its own, which may write whoever leads. */
  client: KubeClient;
  lease: ObjectName;
  identity: string;
  /** Starts the leader's work, and returns the function that stops it. */
  lead(): () => Promise<void>;
  onUninstall(): void;
  log: Log;
}

interface Term {
  ended: AbortController;
  until: number;
  timer?: NodeJS.Timeout;
  stop?: () => Promise<void>;
}

export class Election {
  readonly #options: ElectionOptions;
  readonly #cache: WatchCache;
  readonly #queue: WorkQueue;
  #term: Term | undefined;
  #stopping: Promise<void> = Promise.resolve();
  /** Another's Lease expires by our own clock, from when we saw it change, so clocks need not agree. */
  #seen: { holder: string; version?: string; at: number } | undefined;
  #written: Lease | undefined;

  constructor(options: ElectionOptions) {
    const { client, lease, log } = options;
    this.#options = options;
    this.#queue = new WorkQueue({
      run: () => this.#campaign(),
      backoff: { firstMs: 200, longestMs: RENEW_MS / 2 },
      onError: (_key, error) =>
        isConflict(error) || log.warn({ error: messageOf(error) }, 'cannot use the Lease; will try again'),
    });
    this.#cache = new WatchCache(client, {
      resource: LEASES,
      namespace: lease.namespace,
      fieldSelector: `metadata.name=${lease.name}`,
    });
    this.#cache.subscribe((changed?: Lease) => {
      const holder = changed?.spec?.holderIdentity;
      if (holder === UNINSTALLER && this.#cache.get(lease)) return this.#retire();
      if (holder !== options.identity || !this.#cache.get(lease)) this.#queue.add('campaign');
    });
    this.#queue.add('campaign');
  }

  get leading(): boolean {
    return this.#term !== undefined && performance.now() < this.#term.until;
  }

  /** A signal that ends with the term. It throws outside one, also where the process was frozen and no timer has run yet. */
  permit(): AbortSignal {
    if (this.#term && this.leading) return this.#term.ended.signal;
    throw new Error('this replica does not hold the Lease');
  }

  /** Hands the Lease back, so that another replica need not wait for it to expire. */
  async stop(): Promise<void> {
    const held = this.leading;
    this.#cache.stop();
    const idle = this.#queue.stop();
    this.#endTerm('it is stopping');
    await idle;
    this.#endTerm('it is stopping');
    const lease = this.#written;
    if (held && lease)
      await this.#options.client
        .update(LEASES, { ...lease, spec: { ...lease.spec, holderIdentity: '' } })
        .catch(() => {});
  }

  #retire(): void {
    void this.#queue.stop();
    this.#endTerm('Modwarden is being uninstalled');
    this.#options.onUninstall();
  }

  async #campaign(): Promise<ReconcileResult> {
    const { client, lease: name, identity } = this.#options;
    // From before the request: others count from no earlier than that.
    const begun = performance.now();
    const lease = await client.get<Lease>(LEASES, name);
    const { holderIdentity: holder, leaseDurationSeconds = DURATION_S } = lease?.spec ?? {};
    // One that started during an uninstall ends with it. The mark of one that was broken off expires like any other.
    if ((holder === UNINSTALLER && this.#term) || (!lease && this.#seen?.holder === UNINSTALLER)) {
      this.#retire();
      return DONE;
    }
    if (holder !== identity) this.#endTerm(holder ? `${holder} has the Lease` : 'the Lease was taken away');
    if (holder && holder !== identity) {
      const version = lease?.metadata.resourceVersion;
      if (!this.#seen || this.#seen.version !== version)
        this.#seen = { holder, version, at: performance.now() };
      const left = this.#seen.at + leaseDurationSeconds * 1000 - performance.now();
      if (left > 0) return requeueAfter(Math.min(left, DURATION_S * 1000));
    }
    // No pass of an earlier term may run on into this one.
    await this.#stopping;
    const claim = leaseFor(identity, name, lease);
    this.#written = await (lease ? client.update(LEASES, claim) : client.create(LEASES, claim));
    this.#seen = undefined;
    this.#extendTerm(begun + LEAD_MS);
    return requeueAfter(this.leading ? RENEW_MS : 0);
  }

  #extendTerm(until: number): void {
    const term = (this.#term ??= { ended: new AbortController(), until });
    // Every write in flight listens to it.
    setMaxListeners(0, term.ended.signal);
    term.until = until;
    clearTimeout(term.timer);
    term.timer = setTimeout(() => this.#endTerm('the Lease could not be renewed'), until - performance.now());
    if (term.stop) return;
    this.#options.log.info({ identity: this.#options.identity }, 'leading');
    term.stop = this.#options.lead();
  }

  #endTerm(why: string): void {
    const term = this.#term;
    if (!term) return;
    this.#term = undefined;
    clearTimeout(term.timer);
    this.#stopping = term.stop?.() ?? this.#stopping;
    term.ended.abort(new Error('this replica no longer holds the Lease'));
    this.#options.log.info({ reason: why }, 'no longer leading');
  }
}
