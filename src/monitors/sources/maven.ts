import type { XStatic as Static } from 'typebox/schema';
import { fieldAt, type KubeObject } from '../../api/object.ts';
import { MONITOR_MAVEN_SOURCES } from '../../api/resources.ts';
import type { monitorMavenSourceSchema } from '../../api/schemas/monitors.ts';
import { parseBaseUrl } from '../../http/addresses/web-address.ts';
import { InputError, messageOf } from '../../problems/errors.ts';
import type { Monitor } from '../spec/monitor.ts';
import { imageSource, sourcePatch } from './kpack.ts';
import { listedVersions, type MavenFile, snapshotBuild } from './maven-metadata.ts';
import { compareMaven, isMavenName, isSnapshot, parseMavenRange } from './maven-version.ts';
import type { Source } from './source.ts';

// Some 25,000 versions.
const LIMIT = 2 ** 20;

interface Choice {
  /** Where the metadata is, under the artifact's folder. */
  under: string;
  /** Whether a file in this folder is among those that it follows. */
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
    // Of two that Maven takes for equal, always the same one.
    const version = versions.toSorted().reduce((best, next) => (compareMaven(next, best) > 0 ? next : best));
    return { folder: version, version };
  };
  return { under: '', covers: (folder) => !isSnapshot(folder) && fits(folder), choose };
}

export const maven: Source = {
  resource: MONITOR_MAVEN_SOURCES,
  read({ spec }: Monitor<Static<typeof monitorMavenSourceSchema>['spec']>, field) {
    const { groupId, artifactId, versions = '(,)', classifier = '', extension = 'jar' } = spec;
    const repository = field(['repository'], () => parseBaseUrl(spec.repository));
    for (const [name, value] of Object.entries({
      groupId,
      artifactId,
      extension,
      ...(classifier && { classifier }),
    }))
      field([name], () => {
        if (!value.split('.').every(isMavenName))
          throw new InputError(`${JSON.stringify(value)} is no name in Maven.`, {
            remedy: 'Use letters, digits, dashes and single dots.',
          });
      });
    const choice = field(['versions'], () =>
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
      addresses: [{ url: metadata, path: ['repository'] }],
      async look(client) {
        const bytes = await client.read(metadata, { limit: LIMIT });
        let chosen: ReturnType<Choice['choose']>;
        try {
          chosen = choice.choose(bytes);
        } catch (error) {
          throw new Error(`cannot follow ${metadata.href}: ${messageOf(error)}`, { cause: error });
        }
        const { folder, version } = chosen;
        const url = new URL(`${folder}/${start}${version}${end}`, artifact);
        return {
          latest: url.href,
          version,
          versionAt,
          isBelow: (other) => compareMaven(version, other) < 0,
          patch: (image) => sourcePatch(image, 'blob', { url: url.href }),
          confirm: () => client.confirm(url),
        };
      },
    };
  },
};
