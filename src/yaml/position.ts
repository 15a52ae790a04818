// Where things stand in a YAML text.
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, type Pair } from 'yaml';
import type { FieldPath } from '../api/object.ts';

/** Both counted from 1. */
export interface Position {
  line: number;
  column: number;
}

/** Turns offsets into positions. The lines are counted on first use, since most texts never need it. */
export function positions(text: string): (offset: number) => Position {
  let starts: number[] | undefined;
  return (offset) => {
    starts ??= [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
  };
}

function target(node: unknown, document: Document): unknown {
  return isAlias(node) ? node.resolve(document) : node;
}

// The last one, as it is the last that gives the value.
function findPair(map: unknown, key: string, document: Document): Pair | undefined {
  for (const pair of isMap(map) ? map.items.toReversed() : []) {
    if (!isScalar(pair.key)) continue;
    if (pair.key.value === key) return pair;
    if (pair.key.value !== '<<') continue;
    const merged = target(pair.value, document);
    for (const source of isSeq(merged) ? merged.items : [merged]) {
      const found = findPair(target(source, document), key, document);
      if (found) return found;
    }
  }
  return undefined;
}

/** The offset of a field's key or a list's item, followed through aliases and merges to where it is written. */
export function offsetOf(document: Document, path: FieldPath): number {
  let [node, marker]: unknown[] = [document.contents, document.contents];
  for (const step of path) {
    const parent = target(node, document);
    const item = isSeq(parent) ? parent.items[Number(step)] : undefined;
    const pair = findPair(parent, String(step), document);
    if (!pair && !item) break;
    [node, marker] = pair ? [pair.value, pair.key] : [item, item];
  }
  return (isNode(marker) ? marker.range?.[0] : undefined) ?? 0;
}

/** Cuts JSON objects that follow one another, which kubectl reads and YAML does not. Any other text stays whole. */
export function jsonValues(text: string): { start: number; slice: string }[] {
  const whole = [{ start: 0, slice: text }];
  if (!/^\s*\{\s*"/.test(text)) return whole;
  const values: typeof whole = [];
  let [depth, start] = [0, 0];
  for (const { 0: token, index } of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[{}]/g)) {
    if (token === '{' && depth++ === 0 && text.slice(start, index).trim() !== '') return whole;
    if (token !== '}' || --depth > 0) continue;
    values.push({ start, slice: text.slice(start, index + 1) });
    start = index + 1;
  }
  return text.slice(start).trim() === '' ? values : whole;
}
