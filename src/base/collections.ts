/** Keeps the last item for each key, at the position of the first. */
export function uniqueBy<T>(items: Iterable<T>, key: (item: T) => string): T[] {
  return [...new Map(Array.from(items, (item) => [key(item), item])).values()];
}

/** In order of first appearance. `Map.groupBy` needs Node 21. */
export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): Map<string, [T, ...T[]]> {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
