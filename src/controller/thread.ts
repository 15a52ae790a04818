import { once } from 'node:events';
import { Worker } from 'node:worker_threads';

/** Gives a script its input and takes its one message, on a thread of its own, so that admission does not stall. */
export async function onThread<T>(script: URL, input: unknown): Promise<T> {
  const worker = new Worker(script, {
    workerData: input,
    // Running out of memory then ends the thread with an error, and not the process.
    resourceLimits: { maxOldGenerationSizeMb: 2048 },
  });
  const [result] = (await once(worker, 'message')) as [T];
  return result;
}
