// Runs the storage migrations that a release needs outside any worker, so that the module is still repaired meanwhile.
import type { Migration } from '../../../apply/decide/migration.ts';
import { checkMigration, explainLosses, migrate } from '../../../apply/migrate.ts';
import { mapParallel } from '../../../base/map-parallel.ts';
import { isConflict } from '../../../kube/api-error.ts';
import { KubeClient } from '../../../kube/client.ts';
import { attempt } from '../../../problems/errors.ts';

const RETRY_MS = 30_000;

export interface MigrationHooks {
  /** Runs the work past the module's own webhooks where they are down. */
  pastDeadWebhooks: (work: () => Promise<void>) => Promise<void>;
  onDone: () => Promise<void>;
}

export class Migrations {
  readonly #client: KubeClient;
  readonly #wake: () => void;
  #running: AbortController | undefined;
  #failure: { reason: string; at: number } | undefined;

  constructor(client: KubeClient, wake: () => void) {
    this.#client = client;
    this.#wake = wake;
  }

  /** Starts them, unless they run or have just failed. Gives why the last attempt failed, if it did. */
  ensure(migrations: readonly Migration[], hooks: MigrationHooks): string | undefined {
    const isResting = this.#failure && Date.now() - this.#failure.at < RETRY_MS;
    if (!this.#running && !isResting) void this.#run(migrations, hooks);
    return this.#failure?.reason;
  }

  get isRunning(): boolean {
    return this.#running !== undefined;
  }

  stop(): void {
    this.#running?.abort();
    this.#failure = undefined;
  }

  async #run(migrations: readonly Migration[], { pastDeadWebhooks, onDone }: MigrationHooks): Promise<void> {
    this.#running = new AbortController();
    const { signal } = this.#running;
    const work = async (): Promise<void> => {
      for (const migration of migrations) {
        const { losses } = await checkMigration(this.#client, migration, { signal });
        if (losses.count > 0) throw new Error(explainLosses(migration, losses));
      }
      await mapParallel(migrations, (migration) => migrate(this.#client, migration, { signal }));
    };
    const result = await attempt(() => pastDeadWebhooks(work).then(onDone));
    this.#running = undefined;
    // A conflict only means that the CRD must be read again.
    this.#failure =
      result.known || signal.aborted || isConflict(result.cause)
        ? undefined
        : { reason: result.reason, at: Date.now() };
    if (!signal.aborted) this.#wake();
  }
}
