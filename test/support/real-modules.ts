// The operators of the corpus.
import { readYaml } from '../../src/yaml/read.ts';
import { CORPUS, corpusEntries, corpusFile, corpusPath } from './optional.ts';

function versionsOf(name) {
  const versions = corpusEntries('modules', name).filter((entry) => /^\d/.test(entry));
  if (versions.length === 0) throw new Error(`${corpusPath('modules', name)} has no version`);
  return versions.toSorted((a, b) => a.localeCompare(b, 'en', { numeric: true }));
}

/** Each name with its versions, oldest first. Without a corpus it is a placeholder, so that the report shows what was skipped. */
export function realModules() {
  if (!CORPUS) return [['each', ['one version', 'the next']]];
  try {
    return corpusEntries('modules').map((name) => [name, versionsOf(name)]);
  } catch (error) {
    // Mocha hides the cause of an error that is thrown while a file is loaded.
    it('is in the corpus', () => Promise.reject(error));
    return [];
  }
}

export const manifestPath = (name, version) => corpusPath('modules', name, version, 'manifest.yaml');

export function defaultCrOf(name, version) {
  if (!corpusEntries('modules', name, version).includes('default-cr.yaml')) return undefined;
  return readYaml(corpusFile('modules', name, version, 'default-cr.yaml'))[0].value;
}

export function publishReal(world, name, version, spec = {}) {
  const manifest = corpusFile('modules', name, version, 'manifest.yaml');
  return world.publish(name, version, manifest, { data: defaultCrOf(name, version), ...spec });
}
