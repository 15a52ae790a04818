import pLimit from 'p-limit';

// Enough to keep the API server busy, and few enough to stay out of its priority-and-fairness queues.
const PARALLEL_REQUESTS = 16;

/** Maps in parallel, in order. Where one fails, the rest still end before it rejects: none runs on unseen. */
export async function mapParallel<T, R>(
  items: readonly T[],
  work: (item: T) => Promise<R>,
  atOnce: number = PARALLEL_REQUESTS,
): Promise<R[]> {
  if (items.length === 0) return [];
  // Most calls have one or two items, for which a queue would cost more than the work.
  const limit = items.length > atOnce ? pLimit(atOnce) : undefined;
  const results = items.map(async (item) => (limit ? limit(work, item) : work(item)));
  await Promise.allSettled(results);
  return Promise.all(results);
}
