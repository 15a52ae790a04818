import type { Kyma } from '../../api/kinds.ts';
import { remedyFor } from '../../apply/failure.ts';
import { sameJson } from '../../base/json.ts';
import { type ReconcileResult, requeueAfter, RETRY, type WorkQueue } from '../../controller/work-queue.ts';
import { isConflict } from '../../kube/api-error.ts';
import type { SyncCondition } from '../../modules/kyma/decide/status.ts';
import type { LeaderContext } from '../../modules/leader.ts';
import { messageOf } from '../../problems/errors.ts';
import { sentence } from '../../text/wording.ts';

const RESYNC_MS = 300_000;

export type SyncState = Omit<SyncCondition, 'type'>;

export interface SyncerOptions {
  /** The condition that reports it. */
  type: string;
  /** Follows "cannot" and "about to". */
  action: string;
  kyma: Kyma;
  run(): Promise<SyncState>;
  onChange(): void;
}

/** Keeps one thing in a runtime in sync, such as its catalogue. It has its own queue, so it holds up no module. */
export class RuntimeSyncer {
  readonly #options: Omit<SyncerOptions, 'kyma'>;
  readonly #queue: WorkQueue;
  #progress: SyncState;

  constructor(leader: LeaderContext, { kyma, ...options }: SyncerOptions) {
    this.#options = options;
    // What an earlier leader reported stays until it is checked, or each restart would make every Kyma flap.
    const was = kyma.status?.conditions?.find(
      ({ type, status }) => type === options.type && status === 'True',
    );
    this.#progress = was
      ? { state: 'Ready', message: was.message }
      : { state: 'Processing', message: `about to ${options.action}` };
    this.#queue = leader.queue('sync', { run: () => this.#run() }, { kyma: kyma.metadata.name });
    this.wake();
  }

  get condition(): SyncCondition {
    return { type: this.#options.type, ...this.#progress };
  }

  wake(): void {
    this.#queue.add(this.#options.type);
  }

  stop(): Promise<void> {
    return this.#queue.stop();
  }

  async #run(): Promise<ReconcileResult> {
    const progress = await this.#options.run().catch((error: unknown): SyncState => {
      if (isConflict(error)) throw error;
      const message = `cannot ${this.#options.action}: ${sentence(messageOf(error))} ${remedyFor(error, 'the runtime')}`;
      return { state: 'Warning', message };
    });
    const changed = !sameJson(progress, this.#progress);
    this.#progress = progress;
    if (changed) this.#options.onChange();
    return progress.state === 'Ready' ? requeueAfter(RESYNC_MS) : RETRY;
  }
}
