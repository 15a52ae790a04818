import type { FieldPath } from '../api/object.ts';
import { InputError } from '../problems/errors.ts';
import { likelyCause } from './cause.ts';
import { jsonValues, type Position, positions } from './position.ts';
import { readQuickly } from './quick.ts';
import { Fault, placedLater, readThoroughly, ValueReader, type YamlOptions } from './thorough.ts';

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

/** Reads every document that is not empty, with the values that kubectl would send. */
export function readYaml(source: string, options: YamlOptions = {}): YamlDocument[] {
  // A lone carriage return ends a line for kubectl, and files that were joined keep their byte order marks.
  const text = source.replaceAll(/\r(?!\n)/g, '\n').replaceAll(/^\uFEFF/gm, '');
  const positionOf = positions(text);
  const reader = new ValueReader(options);
  return jsonValues(text).flatMap(({ start, slice }) => {
    try {
      const quick = readQuickly(slice);
      return (quick ? placedLater(slice, quick) : readThoroughly(slice, reader)).map((found) => ({
        value: found.value,
        locate: (path: FieldPath = []) => positionOf(start + found.offsetOf(path)),
      }));
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      const { message, offset } = likelyCause(slice, error);
      throw new YamlError(message, positionOf(start + offset));
    }
  });
}
