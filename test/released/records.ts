// Each release has a folder here, named for its version, that record.ts wrote. A record is never edited.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { loadAll } from 'js-yaml';

export const RECORDS = fileURLToPath(new URL('.', import.meta.url));

export const RELEASES = readdirSync(RECORDS, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name);

export function readDocuments(...path) {
  return loadAll(readFileSync(join(...path), 'utf8'));
}

// A part of the interface maps each public name to its properties. These lists say what is accepted, so they may grow,
// and one that appears where anything was accepted is a restriction.
const ACCEPTED = new Set(['choices', 'enum']);

function changesOf(released, today) {
  const properties = new Set([...Object.keys(released), ...Object.keys(today)]);
  return [...properties].flatMap((property) => {
    const [was, now] = [released[property], today[property]];
    if (property === 'required')
      return (now ?? []).filter((name) => !was?.includes(name)).map((name) => `now requires ${name}`);
    if (ACCEPTED.has(property) && !now) return [];
    if (ACCEPTED.has(property) && !was) return [`now accepts only ${now.join(', ')}`];
    if (Array.isArray(was))
      return was
        .filter((value) => !now?.includes(value))
        .map((value) => `lost ${value} from its ${property}`);
    if (was === undefined || was === now) return [];
    return [`changed its ${property} from ${JSON.stringify(was)} to ${JSON.stringify(now) ?? 'none'}`];
  });
}

/** What would break for a user of the release, one sentence for each. An addition breaks nothing. */
export function breakingChanges(released, today) {
  return Object.entries(released).flatMap(([name, properties]) =>
    (today[name] ? changesOf(properties, today[name]) : ['was removed or renamed']).map(
      (change) => `${name} ${change}`,
    ),
  );
}
