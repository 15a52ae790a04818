// A part of a YAML document: the value that kubectl gives it, and where it is written.
import type { FieldPath } from '../api/object.ts';
import { readPlainScalar } from './scalar.ts';

/** The tag of a scalar that is written with no tag and no quotes. */
export const PLAIN = '?';

const TYPED_TAGS = new Set(['int', 'float', 'bool', 'null'].map((name) => `tag:yaml.org,2002:${name}`));

const DATA_PROPERTY = { enumerable: true, writable: true, configurable: true };

export interface Span {
  offset: number;
  end: number;
}

export interface Entry {
  key: YamlNode;
  value: YamlNode;
}

export interface YamlNode extends Span {
  value: unknown;
  /** In values and characters, with its aliases expanded. */
  size: number;
  /** Of a scalar, before it is typed. */
  text?: string;
  tag?: string | null;
  items?: YamlNode[];
  /** With those that `<<` merges in. */
  entries?: Entry[];
}

/** An error at an offset, before that is turned into a line and a column. */
export class ParseError extends Error {
  readonly offset: number;

  constructor(reason: string, offset: number) {
    super(reason);
    this.offset = offset;
  }
}

/** A key is a mapping, a list or null. That is how YAML reads `{{ .Values.name }}`. */
export class KeyError extends ParseError {}

export function scalarNode({ offset, end }: Span, text: string, tag: string | null): YamlNode {
  let value: unknown = text;
  if (tag === PLAIN || TYPED_TAGS.has(tag ?? '')) value = readPlainScalar(text);
  else if (tag === 'tag:yaml.org,2002:binary') value = Buffer.from(text, 'base64').toString();
  if (Number.isNaN(value)) throw new ParseError(`${text} has no JSON form; quote it if it is text`, offset);
  return { offset, end, value, size: 1 + text.length, text, tag };
}

export function emptyNode(offset: number): YamlNode {
  return scalarNode({ offset, end: offset }, '', PLAIN);
}

export function sequenceNode({ offset, end }: Span, items: YamlNode[]): YamlNode {
  const size = items.reduce((sum, item) => sum + item.size, 1);
  return { offset, end, value: items.map((item) => item.value), size, items };
}

// Of several mappings the first wins. Each key is kept once, or merges of merges would multiply the work.
function mergedEntries({ key, value }: Entry): Iterable<Entry> {
  const merged = new Map<string, Entry>();
  for (const { entries } of (value.items ?? [value]).toReversed()) {
    if (!entries) throw new ParseError('<< takes a mapping or a list of mappings', key.offset);
    for (const entry of entries) merged.set(nameOf(entry), entry);
  }
  return merged.values();
}

function nameOf({ key }: Entry): string {
  return String(key.value);
}

function isMerge({ key }: Entry): boolean {
  return key.text === '<<' && key.tag === PLAIN;
}

function assign(value: Record<string, unknown>, name: string, field: unknown): void {
  // An assignment to __proto__ would set the prototype.
  if (name === '__proto__') Object.defineProperty(value, name, { ...DATA_PROPERTY, value: field });
  else value[name] = field;
}

/** A later entry wins, even when it comes from a `<<` merge: kubectl departs from the standard here. */
export function mappingNode({ offset, end }: Span, written: Entry[], uniqueKeys: boolean): YamlNode {
  const own: Record<string, unknown> = {};
  let [size, hasMerge] = [1, false];
  for (const entry of written) {
    const { key } = entry;
    size += key.size + entry.value.size;
    if (isMerge(entry)) {
      hasMerge = true;
      continue;
    }
    if (typeof key.value === 'object') throw new KeyError('a key must be text', key.offset);
    const name = nameOf(entry);
    if (uniqueKeys && Object.hasOwn(own, name))
      throw new ParseError(
        `duplicate key ${JSON.stringify(name)}. Delete one, or put --- between two objects`,
        key.offset,
      );
    assign(own, name, entry.value.value);
  }
  if (!hasMerge) return { offset, end, value: own, size, entries: written };
  const entries = written.flatMap((entry) => (isMerge(entry) ? [...mergedEntries(entry)] : [entry]));
  const value: Record<string, unknown> = {};
  for (const entry of entries) assign(value, nameOf(entry), entry.value.value);
  return { offset, end, value, size, entries };
}

/** The offset of a field's key or a list's item, followed through aliases and merges to where it is written. */
export function offsetOf(node: YamlNode, [step, ...rest]: FieldPath, start = node.offset): number {
  if (step === undefined) return start;
  const item = node.items?.[Number(step)];
  if (item) return offsetOf(item, rest);
  const entry = node.entries?.findLast((candidate) => nameOf(candidate) === String(step));
  return entry ? offsetOf(entry.value, rest, entry.key.offset) : start;
}
