// Reads maven-metadata.xml.
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { fieldAt, listAt } from '../../api/object.ts';
import { memoizeParser } from '../../base/memoize.ts';
import { isMavenName } from './maven-version.ts';

export interface MavenFile {
  classifier: string;
  extension: string;
}

const parser = new XMLParser({
  processEntities: false,
  // 1.10 is not 1.1.
  parseTagValue: false,
  removeNSPrefix: true,
  isArray: (name) => name === 'version' || name === 'snapshotVersion',
});

const versioningOf = memoizeParser((bytes): unknown => {
  const text = new TextDecoder().decode(bytes);
  if (/<!(DOCTYPE|ENTITY)/i.test(text))
    throw new Error('it declares a document type, which Maven metadata never does');
  // The parser alone would read a file that is cut short, and an old version would look like the newest.
  const verdict = XMLValidator.validate(text);
  if (verdict !== true) throw new Error(`it is not well-formed XML (line ${verdict.err.line})`);
  const metadata = fieldAt(parser.parse(text), ['metadata']);
  if (metadata === undefined) throw new Error('it is XML, but not Maven metadata');
  return fieldAt(metadata, ['versioning']);
});

function textAt(value: unknown, ...path: string[]): string {
  const found = fieldAt(value, path);
  return typeof found === 'string' ? found : '';
}

/** `release` and `latest` say what was deployed last, which need not be the highest, so they are not read. */
export function listedVersions(bytes: Uint8Array): string[] {
  return listAt(versioningOf(bytes), ['versions', 'version']).filter(
    (version): version is string => typeof version === 'string' && isMavenName(version),
  );
}

/** The version in the name of a snapshot's newest file, such as 1.0-20300101.120000-7. Each file may be of another build. */
export function snapshotBuild(
  bytes: Uint8Array,
  snapshot: string,
  { classifier, extension }: MavenFile,
): string {
  const versioning = versioningOf(bytes);
  const files = listAt(versioning, ['snapshotVersions', 'snapshotVersion']);
  const [file] = files
    .filter((entry) => textAt(entry, 'classifier') === classifier && textAt(entry, 'extension') === extension)
    .toSorted((a, b) => textAt(b, 'updated').localeCompare(textAt(a, 'updated')));
  if (files.length > 0 && !file)
    throw new Error(
      `it lists no .${extension} file with ${classifier ? `the classifier ${classifier}` : 'no classifier'}`,
    );
  const stamp = ['timestamp', 'buildNumber'].map((name) => textAt(versioning, 'snapshot', name)).join('-');
  const build = file ? textAt(file, 'value') : snapshot.replace(/SNAPSHOT$/, () => stamp);
  if (isMavenName(build) && /\d{8}\.\d{6}-\d+$/.test(build)) return build;
  throw new Error('it names no build with a timestamp, so there is no URL that always gives the same file');
}
