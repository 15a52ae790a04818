// Sizes the pages of a list by their bytes. The API server counts only objects, and one may have a megabyte.
import type { KubeObject } from '../api/object.ts';
import { parseJson } from '../base/json.ts';

const WANTED_BYTES = 1024 * 1024;
const LARGEST_BYTES = 4 * WANTED_BYTES;
const LARGEST_COUNT = 500;
const FIRST_WHOLE_COUNT = 100;

export interface Page {
  items: KubeObject[] | null;
  metadata: { resourceVersion?: string; continue?: string };
}

/** Asks for at most `limit` objects, from a continue token on, and gives the body of the response. */
export type PageRequest = (limit: number, from: string | undefined) => Promise<AsyncIterable<Buffer>>;

/** Undefined where there is more. Leaving the loop closes the connection, so the rest is never received. */
async function readUpTo(body: AsyncIterable<Buffer>, limit: number): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > limit) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, size);
}

/** Reads the pages of one list. Each page's size tells how many objects to ask for next. */
export function pageReader(
  request: PageRequest,
  { metadataOnly, pageSize: most = LARGEST_COUNT }: { metadataOnly?: boolean; pageSize?: number },
): (from: string | undefined) => Promise<Page> {
  let limit = metadataOnly ? most : Math.min(most, FIRST_WHOLE_COUNT);
  return async (from) => {
    for (;;) {
      // One object cannot be split, and some aggregated APIs ignore the limit.
      const bytes = await readUpTo(await request(limit, from), limit === 1 ? Infinity : LARGEST_BYTES);
      const fitting = bytes ? (limit * WANTED_BYTES) / bytes.length : limit / 8;
      limit = Math.max(1, Math.min(most, Math.floor(fitting)));
      if (bytes) return parseJson(bytes.toString()) as Page;
    }
  };
}
