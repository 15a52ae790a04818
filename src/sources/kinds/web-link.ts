// A rawManifest link to a web server.
import { checkWebLink, showLink } from '../../http/addresses/web-address.ts';
import { InputError } from '../../problems/errors.ts';
import { fetchFrom, type ManifestSource } from './manifest-source.ts';
import { isStoreLink, LINK_REMEDY } from './store-link.ts';

export function parseWebLink(link: string, allowHttp: boolean): URL {
  const url = URL.parse(link);
  if (!url)
    throw new InputError(
      `${showLink(link)} is not a URL${link.includes('@') ? '; percent-encode its password' : ''}`,
    );
  checkWebLink(url, allowHttp);
  return url;
}

export const webLink: ManifestSource = {
  key: ({ link }) => (isStoreLink(link) ? undefined : link),
  validate: ({ link = '' }, allowHttp) => parseWebLink(link, allowHttp),
  fetch: ({ link = '', pin, secretRef }, io) =>
    fetchFrom(showLink(link), LINK_REMEDY, async () => {
      const url = parseWebLink(link, io.allowHttp);
      const stored = pin === undefined ? undefined : await io.readStored(pin);
      return { manifest: { bytes: stored ?? (await io.download(url, secretRef)), where: showLink(link) } };
    }),
  missingFlagHint: async ({ secretRef }, _io, hasCluster) =>
    secretRef === undefined || hasCluster
      ? undefined
      : `behind the credentials of the Secret ${secretRef}; add --cluster`,
};
