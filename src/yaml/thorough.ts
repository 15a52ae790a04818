// All of YAML, with the place of each field and fault.
import {
  type Document,
  isAlias,
  isMap,
  isScalar,
  parseAllDocuments,
  parseDocument,
  type ParsedNode,
  type Scalar as ScalarNode,
  type YAMLMap,
} from 'yaml';
import type { FieldPath } from '../api/object.ts';
import { isRecord } from '../base/json.ts';
import { offsetOf } from './position.ts';
import type { QuickDocument } from './quick.ts';
import { readPlainScalar, type Scalar } from './scalar.ts';

/** The deepest CRD schemas in use nest about 30 levels. */
const MAX_DEPTH = 200;
/** What the aliases of one input may expand to, counted in values and characters. */
const MAX_ALIASED_SIZE = 16_000_000;

export interface YamlOptions {
  /** Refuses a key that stands twice in one mapping, where kubectl silently takes the later one. */
  uniqueKeys?: boolean;
}

/** A fault at an offset, before that is turned into a line. */
export class Fault extends Error {
  readonly offset: number;

  constructor(reason: string, offset: number) {
    super(reason);
    this.offset = offset;
  }
}

interface Measured {
  value: unknown;
  size: number;
}

/** Turns the library's syntax tree into values. Its own conversion types scalars and merges keys otherwise. */
export class ValueReader {
  readonly #options: YamlOptions;
  readonly #anchors = new Map<string, Measured>();
  #size = 0;
  #aliasedSize = 0;

  constructor(options: YamlOptions) {
    this.#options = options;
  }

  document(contents: ParsedNode): unknown {
    this.#anchors.clear();
    return this.#read(contents, 0);
  }

  #fail(node: ParsedNode, reason: string): never {
    throw new Fault(reason, node.range[0]);
  }

  #read(node: ParsedNode | null, depth: number): unknown {
    if (node === null) return null;
    if (depth > MAX_DEPTH) this.#fail(node, `it nests more than ${MAX_DEPTH} levels deep`);
    if (isAlias(node)) return this.#expand(node, node.source);

    const before = this.#size++;
    let value: unknown;
    if (isScalar(node)) value = this.#scalar(node);
    else if (isMap(node)) value = this.#map(node, depth);
    else value = node.items.map((item) => this.#read(item, depth + 1));
    if (node.anchor) this.#anchors.set(node.anchor, { value, size: this.#size - before });
    return value;
  }

  #expand(node: ParsedNode, anchor: string): unknown {
    const target = this.#anchors.get(anchor);
    if (!target) this.#fail(node, `the alias *${anchor} has no anchor before it; quote it if it is text`);
    this.#size += target.size;
    this.#aliasedSize += target.size;
    if (this.#aliasedSize > MAX_ALIASED_SIZE) {
      this.#fail(node, `its aliases expand to more than ${MAX_ALIASED_SIZE} values and characters`);
    }
    return target.value;
  }

  #scalar(node: ScalarNode.Parsed): Scalar {
    const text = String(node.value);
    this.#size += text.length;
    const tag = node.tag?.replace('tag:yaml.org,2002:', '');
    if (tag === 'binary') return Buffer.from(text, 'base64').toString();
    const typed = tag === undefined ? node.type === 'PLAIN' : ['int', 'float', 'bool', 'null'].includes(tag);
    const value = typed ? readPlainScalar(text) : text;
    if (Number.isNaN(value)) this.#fail(node, `${text} has no JSON form; quote it if it is text`);
    return value;
  }

  // A later entry wins, even when it comes from a `<<` merge: kubectl departs from the standard here.
  #map(node: YAMLMap.Parsed, depth: number): Record<string, unknown> {
    const entries: [string, unknown][] = [];
    const written = new Set<string>();
    for (const pair of node.items) {
      const key = this.#read(pair.key, depth + 1);
      const value = this.#read(pair.value, depth + 1);
      if (key === '<<' && isScalar(pair.key) && pair.key.type === 'PLAIN') {
        const merged = [value].flat().toReversed();
        if (!merged.every(isRecord)) this.#fail(pair.key, '<< takes a mapping or a list of mappings');
        for (const entry of merged.flatMap((mapping) => Object.entries(mapping))) entries.push(entry);
      } else if (typeof key === 'object') {
        this.#fail(pair.key, 'a key must be text');
      } else {
        const name = (key as NonNullable<Scalar>).toString();
        if (this.#options.uniqueKeys && written.has(name)) {
          this.#fail(
            pair.key,
            `duplicate key ${JSON.stringify(name)}. Delete one, or put --- between two objects`,
          );
        }
        written.add(name);
        entries.push([name, value]);
      }
    }
    return Object.fromEntries(entries);
  }
}

// No excerpts in errors: the broken line may be a Secret's, and errors end up in status.
const PARSING = {
  schema: 'failsafe',
  resolveKnownTags: false,
  uniqueKeys: false,
  prettyErrors: false,
} as const;

export interface Found {
  value: unknown;
  offsetOf(path: FieldPath): number;
}

export function readThoroughly(text: string, reader: ValueReader): Found[] {
  return parseAllDocuments(text, PARSING).flatMap((document) => {
    const [error] = document.errors;
    if (error) throw new Fault(error.message, error.pos[0]);
    const value = document.contents && reader.document(document.contents);
    return value === null ? [] : [{ value, offsetOf: (path: FieldPath) => offsetOf(document, path) }];
  });
}

/** Gives places to what was read quickly. Only a document that has a finding is parsed for them. */
export function placedLater(text: string, documents: readonly QuickDocument[]): Found[] {
  return documents.map(({ value, start }, index) => {
    let parsed: Document | undefined;
    return {
      value,
      offsetOf(path) {
        parsed ??= parseDocument(text.slice(start, documents[index + 1]?.start), PARSING);
        return start + offsetOf(parsed, path);
      },
    };
  });
}
