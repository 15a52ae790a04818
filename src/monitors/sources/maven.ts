// MonitorMavenSource: points a kpack Image at the newest file of a Maven artifact.
import type { XStatic as Static } from 'typebox/schema';
import { FieldError, inField } from '../../api/field-error.ts';
import { fieldAt, type KubeObject } from '../../api/object.ts';
import { MONITOR_MAVEN_SOURCES } from '../../api/resources.ts';
import type { monitorMavenSourceSchema } from '../../api/schemas/monitors.ts';
import { parseBaseUrl } from '../../http/addresses/web-address.ts';
import { listedVersions, type MavenFile, snapshotBuild } from '../formats/maven-metadata.ts';
import { compareMaven, isMavenName, isSnapshot, parseMavenRange } from '../formats/maven-version.ts';
import type { Monitor } from '../spec/monitor.ts';
import { imageSource, sourcePatch } from '../targets/kpack.ts';
import { chooseFrom, type MonitorSource } from './source.ts';

// Enough for about 25,000 versions.
const LIMIT = 2 ** 20;

/** How a version is chosen: the highest in a range, or the newest build of a snapshot. */
interface Choice {
  /** Where the metadata is, under the artifact's folder. */
  under: string;
  /** Whether the monitor follows the files in this version's folder. */
  covers(folder: string): boolean;
  choose(metadata: Uint8Array): { folder: string; version: string };
}

function snapshot(folder: string, file: MavenFile): Choice {
  return {
    under: `${folder}/`,
    covers: (other) => other === folder,
    choose: (metadata) => ({ folder, version: snapshotBuild(metadata, folder, file) }),
  };
}

function highest(range: string): Choice {
  const fits = parseMavenRange(range);
  const choose: Choice['choose'] = (metadata) => {
    const versions = listedVersions(metadata).filter((version) => !isSnapshot(version) && fits(version));
    if (versions.length === 0) throw new Error(`it lists no release in the range ${range}`);
    // Sorted first, so that the choice between two versions that Maven counts as equal is stable.
    const version = versions.toSorted().reduce((best, next) => (compareMaven(next, best) > 0 ? next : best));
    return { folder: version, version };
  };
  return { under: '', covers: (folder) => !isSnapshot(folder) && fits(folder), choose };
}

export const maven: MonitorSource = {
  resource: MONITOR_MAVEN_SOURCES,
  parse({ spec }: Monitor<Static<typeof monitorMavenSourceSchema>['spec']>) {
    const { groupId, artifactId, versions = '(,)', classifier = '', extension = 'jar' } = spec;
    const repository = inField(['spec', 'repository'], () => parseBaseUrl(spec.repository));
    const names = { groupId, artifactId, extension, ...(classifier && { classifier }) };
    for (const [name, value] of Object.entries(names)) {
      if (value.split('.').every(isMavenName)) continue;
      const message = `${JSON.stringify(value)} is not a valid Maven name.`;
      throw new FieldError(['spec', name], message, 'Use letters, digits, dashes and single dots.');
    }
    const choice = inField(['spec', 'versions'], () =>
      isSnapshot(versions) && isMavenName(versions)
        ? snapshot(versions, { classifier, extension })
        : highest(versions),
    );
    const artifact = new URL(`${groupId.replaceAll('.', '/')}/${artifactId}/`, repository);
    const metadata = new URL(`${choice.under}maven-metadata.xml`, artifact);
    const [start, end] = [`${artifactId}-`, `${classifier && `-${classifier}`}.${extension}`];
    const versionAt = (image: KubeObject): string | undefined => {
      const link = fieldAt(image, ['spec', 'source', 'blob', 'url']);
      if (typeof link !== 'string' || !link.startsWith(artifact.href)) return undefined;
      const [folder = '', file = ''] = link.slice(artifact.href.length).split('/');
      const version =
        file.startsWith(start) && file.endsWith(end) ? file.slice(start.length, -end.length) : '';
      return isMavenName(version) && !isSnapshot(version) && choice.covers(folder) ? version : undefined;
    };
    return {
      ...imageSource(spec.image),
      addresses: [{ url: metadata, path: ['spec', 'repository'] }],
      async findLatest(client) {
        const bytes = await client.read(metadata, { limit: LIMIT });
        const { folder, version } = chooseFrom(metadata, () => choice.choose(bytes));
        const url = new URL(`${folder}/${start}${version}${end}`, artifact);
        return {
          value: url.href,
          version,
          versionAt,
          isBelow: (other) => compareMaven(version, other) < 0,
          patch: (image) => sourcePatch(image, 'blob', { url: url.href }),
          beforeWrite: () => client.confirm(url),
        };
      },
    };
  },
};
