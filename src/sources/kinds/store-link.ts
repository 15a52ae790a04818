// A rawManifest link into the cluster's manifest store, as `publish` writes it: modwarden://sha256/<digest>.
import { ANNOTATION } from '../../api/names.ts';
import { showLink } from '../../http/addresses/web-address.ts';
import { InputError } from '../../problems/errors.ts';
import { fetchFrom, type ManifestSource } from './manifest-source.ts';

export const LINK_REMEDY = "Fix the template's rawManifest link, or its server.";

export function isStoreLink(link: string = ''): boolean {
  return URL.parse(link)?.protocol === 'modwarden:';
}

/** Undefined for any other link, and for a malformed one. */
export function storedDigestOf(link: string = ''): string | undefined {
  const [, hex] = /^modwarden:\/\/sha256\/([0-9a-f]{64})$/.exec(link) ?? [];
  return hex && `sha256:${hex}`;
}

function parseStoreLink(link: string): string {
  const digest = storedDigestOf(link);
  if (digest !== undefined) return digest;
  throw new InputError(`${showLink(link)} should read modwarden://sha256/<64 hex digits>`);
}

export const storeLink: ManifestSource = {
  key: ({ link }) => (isStoreLink(link) ? link : undefined),
  validate({ link = '', pin }) {
    const digest = parseStoreLink(link);
    if (pin !== undefined && pin !== digest)
      throw new InputError(`its link names another digest than ${ANNOTATION.manifestDigest}`);
  },
  fetch: ({ link = '' }, io) =>
    fetchFrom(showLink(link), LINK_REMEDY, async () => {
      const bytes = await io.readStored(parseStoreLink(link));
      if (!bytes) throw new InputError('the manifest store does not hold it');
      return { manifest: { bytes, where: showLink(link) } };
    }),
  missingFlagHint: async ({ link = '' }, io, hasCluster) =>
    hasCluster || (await io.readStored(parseStoreLink(link)))
      ? undefined
      : "in a cluster's manifest store; add --cluster",
};
