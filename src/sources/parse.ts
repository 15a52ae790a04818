import { MAX_OBJECTS } from '../api/limits.ts';
import type { Unstructured } from '../api/object.ts';
import { onThread } from '../controller/thread.ts';
import { readRawManifest } from '../yaml/raw-manifest.ts';

// A few tenths of a second. Up to here, starting a thread and copying its result would take longer than parsing.
const INLINE_BYTES = 2 * 1024 * 1024;

/** A large one takes seconds and much memory, so it gets a thread, and holds up no other module. */
export async function parseManifest(
  bytes: Uint8Array,
  maxObjects: number = MAX_OBJECTS,
): Promise<Unstructured[]> {
  if (bytes.length <= INLINE_BYTES) return readRawManifest(bytes, maxObjects);
  return onThread(new URL('parse-worker.js', import.meta.url), { bytes, maxObjects });
}
