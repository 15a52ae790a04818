import { isMainThread } from 'node:worker_threads';
import { MAX_OBJECTS } from '../api/limits.ts';
import type { Unstructured } from '../api/object.ts';
import { memoryBudget } from '../base/memory.ts';
import { onThread } from '../controller/thread.ts';
import { readRawManifest } from '../yaml/raw-manifest.ts';

const KIB = 1024;
// The densest YAML takes about 150 times its size while it is parsed.
const KIB_FOR_EACH_MIB = 5;

/** Up to 2 MiB, starting a thread takes longer than parsing. But the main thread also answers reviews. */
export function inlineBytes(isMain: boolean, memoryLimit: number | undefined): number {
  return KIB * (isMain ? 64 : Math.min(2048, memoryBudget(memoryLimit).threadMib * KIB_FOR_EACH_MIB));
}

/** A large one takes seconds and much memory, so it gets a thread, and holds up no other module. */
export async function parseManifest(
  bytes: Uint8Array,
  maxObjects: number = MAX_OBJECTS,
): Promise<Unstructured[]> {
  if (bytes.length <= inlineBytes(isMainThread, process.constrainedMemory()))
    return readRawManifest(bytes, maxObjects);
  return onThread(new URL('parse-worker.js', import.meta.url), { bytes, maxObjects });
}
