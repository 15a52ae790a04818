import { DEFAULT_SCHEMA, dump, Type } from 'js-yaml';
import { readPlainScalar } from './scalar.ts';

const KUBECTL = new Type('!kubectl', {
  kind: 'scalar',
  // Text that is put in quotes: kubectl would take it for another type, or for the end of the document.
  resolve: (text: string) => readPlainScalar(text) !== text || text.startsWith('...'),
  // What is written as it is. The library refuses a bigint, and would quote every flag of a container.
  predicate: (value: unknown) =>
    typeof value === 'bigint' || (typeof value === 'string' && /^--?[a-z][\w./=,-]*$/i.test(value)),
  represent: String,
});

const schema = DEFAULT_SCHEMA.extend({ implicit: [KUBECTL] });

/** Writes documents that kubectl reads back as the same values. */
export function writeYaml(values: readonly unknown[]): string {
  return values
    .map((value) => dump(value, { schema, noRefs: true, quotingType: '"', lineWidth: -1 }))
    .join('---\n');
}
