// Runs long computations on a worker thread, so that admission does not stall.
import { once } from 'node:events';
import { parentPort, Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { memoryBudget } from '../base/memory.ts';
import { messageOf } from '../problems/errors.ts';

// A thread is slow to start, and tasks come in bursts. Ending it gives all its memory back.
const IDLE_MS = 1000;
const CHECK_MS = 250;

export interface ThreadLimits {
  heapMib: number;
  /** Processor time, so that a task gets longer by the clock the smaller the container's CPU limit is. */
  cpuSeconds: number;
}

type Reply<T> = { value: T } | { error: string };

function cpuSecondsUsed(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

function isOutOfMemory(error: unknown): boolean {
  return error instanceof Error && 'code' in error && error.code === 'ERR_WORKER_OUT_OF_MEMORY';
}

/** One task at a time, on at most one thread: the memory that is set aside is for one. */
export class Thread {
  readonly #limits: ThreadLimits;
  readonly #inTurn = pLimit(1);
  #running: { script: string; worker: Worker } | undefined;
  #idle: NodeJS.Timeout | undefined;

  constructor(limits: ThreadLimits) {
    this.#limits = limits;
  }

  /** `script` calls `answerTasks`. */
  run<T>(script: URL, input: unknown): Promise<T> {
    return this.#inTurn(async () => {
      clearTimeout(this.#idle);
      if (this.#running?.script !== script.href) await this.#end();
      const { worker } = (this.#running ??= { script: script.href, worker: this.#start(script) });
      const reply = await this.#ask<T>(worker, input).catch(async (error: unknown) => {
        await this.#end();
        throw error;
      });
      this.#idle = setTimeout(() => void this.#inTurn(() => this.#end()), IDLE_MS).unref();
      if ('error' in reply) throw new Error(reply.error);
      return reply.value;
    });
  }

  #start(script: URL): Worker {
    // Running out of memory then ends the thread with an error, and not the process.
    const resourceLimits = { maxOldGenerationSizeMb: this.#limits.heapMib, maxYoungGenerationSizeMb: 16 };
    const worker = new Worker(script, { resourceLimits });
    // The task under way gets the error. Between tasks, the next one starts a new thread.
    return worker.on('error', () => {
      if (this.#running?.worker === worker) this.#running.script = '';
    });
  }

  async #ask<T>(worker: Worker, input: unknown): Promise<Reply<T>> {
    const { heapMib, cpuSeconds } = this.#limits;
    const [late, until] = [new AbortController(), cpuSecondsUsed() + cpuSeconds];
    const timer = setInterval(() => cpuSecondsUsed() > until && late.abort(), CHECK_MS);
    try {
      worker.postMessage(input, []);
      const [reply] = (await once(worker, 'message', { signal: late.signal })) as [Reply<T>];
      return reply;
    } catch (cause) {
      if (late.signal.aborted) throw new Error(`it takes over ${cpuSeconds} s of processor time`, { cause });
      if (!isOutOfMemory(cause)) throw cause;
      const remedy = "Raise Modwarden's memory limit, or make it smaller.";
      throw new Error(`it takes over ${heapMib} MiB of memory, which is the share of one task. ${remedy}`, {
        cause,
      });
    } finally {
      clearInterval(timer);
      // A command must not wait for an idle thread.
      worker.unref();
    }
  }

  async #end(): Promise<void> {
    const worker = this.#running?.worker;
    this.#running = undefined;
    worker?.ref();
    await worker?.terminate();
  }
}

// Several times what the largest manifest takes.
const shared = new Thread({ heapMib: memoryBudget(process.constrainedMemory()).threadMib, cpuSeconds: 60 });

export function onThread<T>(script: URL, input: unknown): Promise<T> {
  return shared.run(script, input);
}

/** The other end, for a thread's script. */
export function answerTasks<I>(work: (input: I) => unknown): void {
  parentPort?.on('message', (input: I) => {
    try {
      parentPort?.postMessage({ value: work(input) }, []);
    } catch (error) {
      parentPort?.postMessage({ error: messageOf(error) }, []);
    }
  });
}
