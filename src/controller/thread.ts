import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';

// Parsing a manifest of the largest size takes over half of the pod's memory.
const oneAtATime = pLimit(1);

/** Gives a script its input and takes its one message, on a thread of its own, so that admission does not stall. */
export function onThread<T>(script: URL, input: unknown): Promise<T> {
  return oneAtATime(() => run<T>(script, input));
}

async function run<T>(script: URL, input: unknown): Promise<T> {
  const worker = new Worker(script, {
    workerData: input,
    // Running out of memory then ends the thread with an error, and not the process.
    resourceLimits: { maxOldGenerationSizeMb: 2048 },
  });
  const [result] = (await once(worker, 'message')) as [T];
  return result;
}
