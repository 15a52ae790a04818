// The quick way through YAML, for a text that has only mappings, lists and scalars, as nearly all have.
// Whatever else there is, and every fault, is left to the parser that is slower, more lenient and better at naming the place.
import { type Event, EVENT_ID, getScalarValue, parseEvents, SCALAR_STYLE, YAMLException } from 'js-yaml';
import { readPlainScalar } from './scalar.ts';

export interface QuickDocument {
  value: unknown;
  /** The offset of the line that it begins on. */
  start: number;
}

const TAB_IN_INDENTATION = /^[ ?:-]*\t/m;

class Unusual extends Error {}

function documentsOf(text: string, events: readonly Event[]): QuickDocument[] {
  let next = 0;
  const read = (): unknown => {
    const event = events[next++];
    if (!event || !('tagStart' in event) || event.tagStart >= 0) throw new Unusual();
    if (event.type === EVENT_ID.MAPPING) return mapping();
    if (event.type === EVENT_ID.SEQUENCE) return list();
    const written = getScalarValue(text, event);
    const value = event.style === SCALAR_STYLE.PLAIN ? readPlainScalar(written) : written;
    // The two parsers differ on a block that holds only blanks.
    if (event.style >= SCALAR_STYLE.LITERAL_BLOCK && written.trim() === '') throw new Unusual();
    if (Number.isNaN(value)) throw new Unusual();
    return value;
  };
  const list = (): unknown[] => {
    const items: unknown[] = [];
    while (events[next]?.type !== EVENT_ID.POP) items.push(read());
    next++;
    return items;
  };
  const mapping = (): Record<string, unknown> => {
    const fields: Record<string, unknown> = {};
    while (events[next]?.type !== EVENT_ID.POP) {
      const key = read();
      if (typeof key !== 'string' && typeof key !== 'number' && typeof key !== 'boolean') throw new Unusual();
      const name = String(key);
      if (name === '<<' || name === '__proto__' || Object.hasOwn(fields, name)) throw new Unusual();
      fields[name] = read();
    }
    next++;
    return fields;
  };

  const documents: QuickDocument[] = [];
  // Each root stands between the events that open and close its document.
  for (; ++next < events.length; next++) {
    const root = events[next];
    const value = read();
    if (root && 'start' in root) documents.push({ value, start: text.lastIndexOf('\n', root.start) + 1 });
    else if (value !== null) throw new Unusual();
  }
  // This parser takes an indented marker for the start of the first document, which kubectl does not.
  if (/^ +---/m.test(text.slice(0, documents[0]?.start))) throw new Unusual();
  return documents;
}

/** The documents that are not empty, or nothing if this way cannot vouch for them. */
export function readQuickly(text: string): QuickDocument[] | undefined {
  if (TAB_IN_INDENTATION.test(text)) return undefined;
  try {
    return documentsOf(text, parseEvents(text, { maxDepth: 100 }));
  } catch (error) {
    if (error instanceof Unusual || error instanceof YAMLException) return undefined;
    throw error;
  }
}
