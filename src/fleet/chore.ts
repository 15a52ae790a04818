import { messageOf } from '../api/errors.ts';
import { sameJson } from '../api/json.ts';
import type { Kyma } from '../api/kinds.ts';
import { sentence } from '../api/wording.ts';
import { remedyFor } from '../apply/failure.ts';
import { type Next, RETRY, type WorkQueue } from '../controller/work-queue.ts';
import { isConflict } from '../kube/api-error.ts';
import type { Duty } from '../modules/kyma-status.ts';
import type { Term } from '../modules/term.ts';

const LOOK_AGAIN_MS = 300_000;

export type Progress = Omit<Duty, 'type'>;

export interface ChoreOptions {
  /** The condition that reports it. */
  type: string;
  /** Follows "cannot" and "about to". */
  action: string;
  kyma: Kyma;
  run(): Promise<Progress>;
  onChange(): void;
}

/** Work for one runtime that runs apart from its modules, so that neither holds the other up. */
export class Chore {
  readonly #options: Omit<ChoreOptions, 'kyma'>;
  readonly #queue: WorkQueue;
  #progress: Progress;

  constructor(term: Term, { kyma, ...options }: ChoreOptions) {
    this.#options = options;
    // What an earlier leader found stands until it is looked at, or each restart would make every Kyma flap.
    const was = kyma.status?.conditions?.find(
      ({ type, status }) => type === options.type && status === 'True',
    );
    this.#progress = was
      ? { state: 'Ready', message: was.message }
      : { state: 'Processing', message: `about to ${options.action}` };
    this.#queue = term.queue('sync', { run: () => this.#run() }, { kyma: kyma.metadata.name });
    this.wake();
  }

  get duty(): Duty {
    return { type: this.#options.type, ...this.#progress };
  }

  wake(): void {
    this.#queue.add(this.#options.type);
  }

  stop(): Promise<void> {
    return this.#queue.stop();
  }

  async #run(): Promise<Next> {
    const progress = await this.#options.run().catch((error: unknown): Progress => {
      if (isConflict(error)) throw error;
      const message = `cannot ${this.#options.action}: ${sentence(messageOf(error))} ${remedyFor(error, 'the runtime')}`;
      return { state: 'Warning', message };
    });
    const changed = !sameJson(progress, this.#progress);
    this.#progress = progress;
    if (changed) this.#options.onChange();
    return progress.state === 'Ready' ? { next: 'again', afterMs: LOOK_AGAIN_MS } : RETRY;
  }
}
