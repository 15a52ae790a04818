import type { FieldPath } from '../api/object.ts';
import { InputError } from '../problems/errors.ts';
import { offsetOf, ParseError, type YamlNode } from './node.ts';
import { Parser } from './parse.ts';
import { type Position, positions } from './position.ts';

export interface YamlOptions {
  /** Refuses a key that stands twice in one mapping, where kubectl silently takes the later one. */
  uniqueKeys?: boolean;
  /** Sees each document's value as soon as it is read, and may throw to spare reading the rest. */
  onDocument?: (value: unknown) => void;
}

export interface YamlDocument {
  value: unknown;
  /** Where a field is written; where it is not, the nearest of its parents that is. */
  locate(path?: FieldPath): Position;
}

export class YamlError extends InputError {
  readonly reason: string;
  readonly position: Position;

  constructor(reason: string, position: Position) {
    super(`line ${position.line}, column ${position.column}: ${reason}`);
    this.reason = reason;
    this.position = position;
  }
}

/** Decodes UTF-8, or UTF-16 where a byte order mark says so, as a PowerShell redirect writes it. */
export function decodeText(bytes: Uint8Array): string {
  const mark = Buffer.from(bytes.subarray(0, 2)).toString('hex');
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[mark] ?? 'utf-8';
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    if (!text.includes('\0')) return text;
  } catch {
    // Reported below, in the same words as binary data.
  }
  throw new InputError('it is not text in UTF-8, or in UTF-16 with a byte order mark. Save it as UTF-8.');
}

/** Cuts JSON objects that follow one another, which kubectl reads and YAML does not. Any other text stays whole. */
function jsonValues(text: string): { start: number; slice: string }[] {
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

// Keeping the nodes of every document would slow a large run down, so one that has a finding is parsed again.
function locator(
  text: string,
  start: number,
  end: number,
  positionOf: (offset: number) => Position,
): YamlDocument['locate'] {
  let root: YamlNode | undefined;
  return (path = []) => {
    if (!root) new Parser(false).parse(text.slice(start, end), (node) => (root = node));
    return positionOf(start + offsetOf(root as YamlNode, path));
  };
}

/** Reads every document that is not empty, with the values that kubectl would send. */
export function readYaml(
  source: string,
  { uniqueKeys = false, onDocument }: YamlOptions = {},
): YamlDocument[] {
  // A lone carriage return ends a line for kubectl, and files that were joined keep their byte order marks.
  const text = source.replaceAll(/\r(?!\n)/g, '\n').replaceAll(/^\uFEFF/gm, '');
  const positionOf = positions(text);
  const parser = new Parser(uniqueKeys);
  return jsonValues(text).flatMap(({ start, slice }) => {
    try {
      const documents: YamlDocument[] = [];
      let from = start;
      parser.parse(slice, ({ value, end }) => {
        if (value !== null) {
          onDocument?.(value);
          documents.push({ value, locate: locator(text, from, start + end, positionOf) });
        }
        from = start + end;
      });
      return documents;
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      throw new YamlError(error.message, positionOf(start + error.offset));
    }
  });
}
