// The leader's view of the rollouts. One survey serves every runtime, and wakes those whose turn it has changed.
import { type ModuleReleaseMeta, readKyma, readModuleReleaseMeta } from '../api/kinds.ts';
import { sameJson } from '../base/json.ts';
import { DONE, type ReconcileResult, requeueAfter, type WorkQueue } from '../controller/work-queue.ts';
import type { LifecycleCache } from '../modules/cache.ts';
import type { LeaderContext } from '../modules/leader.ts';
import { rolloutEvent } from '../modules/rollout/decide/progress.ts';
import { type Survey, surveyRollouts, type Turn } from '../modules/rollout/decide/survey.ts';

// Kymas change all the time during a rollout, and a survey for each change would cost the square of the fleet.
const SURVEY_MS = 200;
// Timers do not follow a clock that is set, or a machine that sleeps.
const LONGEST_SLEEP_MS = 60_000;

interface Known {
  meta: ModuleReleaseMeta;
  survey: Survey;
}

export class Rollouts {
  readonly #lifecycle: LifecycleCache;
  readonly #leader: LeaderContext;
  readonly #queue: WorkQueue;
  readonly #known = new Map<string, Known>();
  /** For each module, what each runtime was last told. */
  readonly #told = new Map<string, Map<string, Turn>>();
  /** For each module and version, the key of the last Event. */
  #announced: Map<string, string | undefined> | undefined;
  #wake: (kyma: string) => void = () => {};

  constructor(lifecycle: LifecycleCache, leader: LeaderContext) {
    this.#lifecycle = lifecycle;
    this.#leader = leader;
    this.#queue = leader.queue('rollout', { run: () => this.#surveyAll(), rests: () => true });
  }

  start(wake: (kyma: string) => void): void {
    const later = (): void => this.#queue.add('all', SURVEY_MS);
    this.#lifecycle.kymas.subscribe(later);
    this.#lifecycle.releaseMetas.subscribe(later);
    this.#lifecycle.onResync(later);
    this.#wake = wake;
    later();
  }

  /** An edit of the ModuleReleaseMeta, such as a pause, counts at once. */
  turnOf(kyma: string, meta: ModuleReleaseMeta, target: string): Turn {
    const module = meta.metadata.name;
    const known = this.#known.get(module);
    const found = this.#isBlind()
      ? undefined
      : (known?.meta === meta ? known : this.#survey(meta)).survey.turns.get(kyma);
    const turn: Turn = found?.target === target ? found : { target, wait: { for: 'survey' } };
    this.#told.set(module, (this.#told.get(module) ?? new Map<string, Turn>()).set(kyma, turn));
    if (turn !== found) this.#queue.add('all', SURVEY_MS);
    return turn;
  }

  /** While a watch fails, failures in other shards would go unseen. */
  #isBlind(): boolean {
    return this.#lifecycle.kymas.problem !== undefined || this.#lifecycle.releaseMetas.problem !== undefined;
  }

  #survey(meta: ModuleReleaseMeta): Known {
    const known = {
      meta,
      survey: surveyRollouts(meta, this.#lifecycle.kymas.list().map(readKyma), Date.now()),
    };
    this.#known.set(meta.metadata.name, known);
    return known;
  }

  async #surveyAll(): Promise<ReconcileResult> {
    // Whoever was woken now would only be told to wait again.
    if (this.#isBlind()) return requeueAfter(1000);
    const metas = this.#lifecycle.releaseMetas.list().map(readModuleReleaseMeta);
    this.#known.clear();
    const all = metas.filter(({ spec }) => spec?.rollout).map((meta) => this.#survey(meta));
    for (const [module, told] of this.#told) {
      const turns = this.#known.get(module)?.survey.turns;
      if (!turns) this.#told.delete(module);
      for (const [kyma, turn] of told) {
        const now = turns?.get(kyma);
        if (now && sameJson(now, turn)) continue;
        // One that is not counted is woken by the change that makes it count.
        if (now) this.#wake(kyma);
        if (now || !this.#lifecycle.kyma(kyma)) told.delete(kyma);
      }
    }
    await this.#announce(all);
    const changesAt = Math.min(...all.map(({ survey }) => survey.changesAt));
    return changesAt === Infinity
      ? DONE
      : requeueAfter(Math.max(1, Math.min(changesAt - Date.now(), LONGEST_SLEEP_MS)));
  }

  /** A new leader does not repeat what the one before it has said. */
  async #announce(all: readonly Known[]): Promise<void> {
    const [before, after] = [this.#announced, new Map<string, string | undefined>()];
    this.#announced = after;
    for (const { meta, survey } of all) {
      for (const rollout of survey.rollouts) {
        const [id, event] = [`${meta.metadata.name} ${rollout.version}`, rolloutEvent(rollout)];
        after.set(id, event?.key ?? before?.get(id));
        if (event && before && before.get(id) !== event.key) await this.#leader.recordEvent(meta, event);
      }
    }
  }
}
