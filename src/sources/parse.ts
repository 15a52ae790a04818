import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Unstructured } from '../api/object.ts';
import { readRawManifest } from '../api/raw-manifest.ts';

// About 15 ms of parsing, a tenth of what it costs to start a thread.
const INLINE_BYTES = 64 * 1024;

/** Reads a raw manifest without stalling admission: a large one takes seconds, so it gets a thread. */
export async function parseManifest(bytes: Uint8Array): Promise<Unstructured[]> {
  if (bytes.length <= INLINE_BYTES) return readRawManifest(bytes);
  const worker = new Worker(new URL('parse-worker.js', import.meta.url), {
    workerData: bytes,
    // Running out of memory then ends the thread with an error, and not the process.
    resourceLimits: { maxOldGenerationSizeMb: 2048 },
  });
  const [objects] = (await once(worker, 'message')) as [Unstructured[]];
  return objects;
}
