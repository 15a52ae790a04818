import type { Resource } from '../api/resources.ts';
import { toJson } from '../base/json.ts';
import { memoryBudget } from '../base/memory.ts';

/** For a collection whose objects anyone can make. */
export const { collectionBytes: MAX_COLLECTION_BYTES } = memoryBudget(process.constrainedMemory());

export class TooLargeError extends Error {
  override readonly name: string = 'TooLargeError';
}

/** Adds up what is kept of one collection, and throws before that could get the process killed. */
export class SizeLimit {
  readonly #resource: Resource;
  readonly #limit: number;
  #bytes = 0;

  constructor(resource: Resource, limit: number) {
    this.#resource = resource;
    this.#limit = limit;
  }

  add(kept: unknown): void {
    this.#bytes += toJson(kept).length;
    if (this.#bytes <= this.#limit) return;
    throw new TooLargeError(
      `what must be kept of the ${this.#resource.plural} is over ${Math.round(this.#limit / 2 ** 20)} MiB, which is all that the memory limit allows. Raise Modwarden's memory limit, or delete those that are not needed.`,
    );
  }

  remove(kept: unknown): void {
    this.#bytes -= toJson(kept).length;
  }
}
