// How the memory that this process may use is shared out.
const MIB = 1024 * 1024;
// What a process counts on where it has no limit, as outside a container.
const LARGEST = 4096 * MIB;

export interface MemoryBudget {
  /** The heap of the one worker thread. The main thread needs room beside it for what the thread hands back. */
  threadMib: number;
  /** What is kept of one list or watch, as JSON. In memory it takes two or three times that. */
  collectionBytes: number;
}

/** `limit` is as `process.constrainedMemory` gives it: nothing, 0 or a huge number where there is none. */
export function memoryBudget(limit: number | undefined): MemoryBudget {
  const bytes = Math.min(limit || LARGEST, LARGEST);
  return { threadMib: Math.floor((bytes * 0.4) / MIB), collectionBytes: Math.floor(bytes / 10) };
}
