import { MAX_OBJECTS } from '../api/limits.ts';
import type { Unstructured } from '../api/object.ts';
import { onThread } from '../controller/thread.ts';
import { readRawManifest } from '../yaml/raw-manifest.ts';

// About 15 ms of parsing, a tenth of what it costs to start a thread.
const INLINE_BYTES = 64 * 1024;

/** Reads a raw manifest without stalling admission: a large one takes seconds, so it gets a thread. */
export async function parseManifest(
  bytes: Uint8Array,
  maxObjects: number = MAX_OBJECTS,
): Promise<Unstructured[]> {
  if (bytes.length <= INLINE_BYTES) return readRawManifest(bytes, maxObjects);
  return onThread(new URL('parse-worker.js', import.meta.url), { bytes, maxObjects });
}
