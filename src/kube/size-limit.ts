import type { Resource } from '../api/resources.ts';
import { toJson } from '../base/json.ts';
import { memoryBudget } from '../base/memory.ts';

/** For a collection whose objects anyone can make. */
export const { collectionBytes: MAX_COLLECTION_BYTES } = memoryBudget(process.constrainedMemory());

export class TooLargeError extends Error {
  override readonly name: string = 'TooLargeError';
}

/** Bytes that one or several collections may have together. */
export interface Budget {
  readonly limit: number;
  used: number;
}

/** For all the watches of one thread together, in however many clusters. */
export const WATCH_BUDGET: Budget = { limit: MAX_COLLECTION_BYTES, used: 0 };

/** Adds up what is kept of one collection, and throws before that could get the process killed. */
export class SizeLimit {
  readonly #resource: Resource;
  readonly #budget: Budget;
  #bytes = 0;

  constructor(resource: Resource, budget: Budget) {
    this.#resource = resource;
    this.#budget = budget;
  }

  add(kept: unknown): void {
    const { limit } = this.#budget;
    this.#change(toJson(kept).length);
    // A small collection does not pay for the large ones.
    if (this.#budget.used <= limit || this.#bytes < limit / 100) return;
    throw new TooLargeError(
      `the ${this.#resource.plural} do not fit into the ${Math.round(limit / 2 ** 20)} MiB that the memory limit allows. Raise Modwarden's memory limit, or delete those that are not needed.`,
    );
  }

  remove(kept: unknown): void {
    this.#change(-toJson(kept).length);
  }

  clear(): void {
    this.#change(-this.#bytes);
  }

  #change(bytes: number): void {
    this.#bytes += bytes;
    this.#budget.used += bytes;
  }
}
