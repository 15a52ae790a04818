// Runs a leader's work on a thread of its own, so that no review and no renewal of the Lease waits behind it.
// The thread lives for one term. It is ended like a killed process, which every step is built to survive.
import { setMaxListeners } from 'node:events';
import { parentPort, Worker, workerData } from 'node:worker_threads';
import type { CredentialSource } from '../kube/config/credentials.ts';
import type { Credentials } from '../kube/config/kubeconfig.ts';
import { attempt, type Known } from '../problems/errors.ts';
import { NOT_LEADER, SharedDeadline } from './deadline.ts';
import type { Log } from './log.ts';
import { NO_QUEUES, Queues, type QueueStats } from './queues.ts';

const ASK_EVERY_MS = 5000;
// Counted in questions and not by the clock, so that a process which was paused is not taken for stuck.
const MAX_UNANSWERED = 60;
const SCRAPE_WAIT_MS = 1000;
const FENCE_EVERY_MS = 500;

type Told<News> = { news: News } | { ask: 'stats' } | { credentials: Known<Credentials> };
type Heard =
  | { log: [level: keyof Log, fields: object, message: string] }
  | { stats: QueueStats; problem: string | undefined }
  | { needsCredentials: { rejected: boolean } }
  | { isFilled: true };

export interface LeaderThreadOptions<Settings> {
  /** It calls `runAsLeader`. An error that it does not catch ends the process, as on the main thread. */
  script: URL;
  settings: Settings;
  deadline: SharedDeadline;
  /** It stays on this thread, so that the process logs in once. */
  credentials: CredentialSource;
  log: Log;
}

export class LeaderThread<Settings, News> {
  readonly #worker: Worker;
  readonly #timer: NodeJS.Timeout;
  readonly #waiting: (() => void)[] = [];
  #stats = NO_QUEUES;
  #unanswered = 0;
  #isFilled = false;
  #problem: string | undefined;

  constructor({ script, settings, deadline: { memory }, credentials, log }: LeaderThreadOptions<Settings>) {
    const resourceLimits = { maxYoungGenerationSizeMb: 24 };
    this.#worker = new Worker(script, { workerData: { settings, memory }, resourceLimits });
    this.#worker.on('message', (heard: Heard) => {
      if ('log' in heard) log[heard.log[0]](heard.log[1], heard.log[2]);
      else if ('isFilled' in heard) this.#isFilled = true;
      else if ('needsCredentials' in heard)
        void this.#sendCredentials(credentials(heard.needsCredentials.rejected));
      else {
        [this.#stats, this.#problem, this.#unanswered] = [heard.stats, heard.problem, 0];
        for (const resume of this.#waiting.splice(0)) resume();
      }
    });
    // Otherwise this replica would keep the Lease for ever, and look alive.
    this.#timer = setInterval(() => {
      if (++this.#unanswered > MAX_UNANSWERED) throw new Error("the reconciler's thread is stuck");
      this.#send({ ask: 'stats' });
    }, ASK_EVERY_MS);
  }

  get problem(): string | undefined {
    return this.#isFilled ? this.#problem : 'the reconciler is starting';
  }

  tell(news: News): void {
    this.#send({ news });
  }

  /** Gives the last ones that it heard where the thread is busy. */
  async stats(): Promise<QueueStats> {
    this.#send({ ask: 'stats' });
    await new Promise<void>((resume) => {
      this.#waiting.push(resume);
      setTimeout(resume, SCRAPE_WAIT_MS).unref();
    });
    return this.#stats;
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    await this.#worker.terminate();
  }

  async #sendCredentials(asked: Promise<Credentials>): Promise<void> {
    const found = await attempt(() => asked);
    this.#send({ credentials: found.known ? found : { known: false, reason: found.reason } });
  }

  #send(told: Told<News>): void {
    this.#worker.postMessage(told, []);
  }
}

export interface LeaderTerm<Settings, News> {
  settings: Settings;
  /** For one connection, which asks once at a time. */
  credentials: CredentialSource;
  /** Throws once the Lease is lost. */
  permit: () => AbortSignal;
  queues: Queues;
  log: Log;
  onNews: (listener: (news: News) => void) => void;
  /** Says that its caches are filled. `problem` is then asked every few seconds, for the health probes. */
  announceFilled: (problem: () => string | undefined) => void;
}

/** The other end, for the thread's script. */
export function runAsLeader<Settings, News>(work: (term: LeaderTerm<Settings, News>) => void): void {
  const { settings, memory } = workerData as { settings: Settings; memory: SharedArrayBuffer };
  const say = (heard: Heard): void => parentPort?.postMessage(heard, []);
  const logAt = (level: keyof Log) => (fields: object, message: string) =>
    say({ log: [level, fields, message] });
  const log = { info: logAt('info'), warn: logAt('warn'), error: logAt('error') };
  const [deadline, queues] = [new SharedDeadline(memory), new Queues(log)];
  let writes: AbortController | undefined;
  // After a freeze, this thread may run before the main one can end it.
  setInterval(() => {
    if (!deadline.hasPassed) return;
    writes?.abort(new Error(NOT_LEADER));
    writes = undefined;
  }, FENCE_EVERY_MS).unref();
  let problem: (() => string | undefined) | undefined;
  const listen = (listener: (told: Told<News>) => void): unknown => parentPort?.on('message', listener);
  listen((told) => 'ask' in told && say({ stats: queues.stats(), problem: problem?.() }));
  process.on('warning', ({ stack, message }) => log.warn({ stack }, message));
  let answer: ((found: Known<Credentials>) => void) | undefined;
  listen((told) => 'credentials' in told && answer?.(told.credentials));
  work({
    settings,
    async credentials(rejected) {
      say({ needsCredentials: { rejected } });
      const found = await new Promise<Known<Credentials>>((resolve) => (answer = resolve));
      if (found.known) return found.value;
      throw new Error(found.reason);
    },
    queues,
    log,
    permit() {
      if (deadline.hasPassed) throw new Error(NOT_LEADER);
      if (!writes) setMaxListeners(0, (writes = new AbortController()).signal);
      return writes.signal;
    },
    onNews: (listener) => listen((told) => 'news' in told && listener(told.news)),
    announceFilled(ask) {
      problem = ask;
      say({ isFilled: true });
    },
  });
}
