import { checkWebLink, showLink } from '../../http/addresses/web-address.ts';
import { InputError } from '../../problems/errors.ts';

export type Link = { from: 'web'; url: URL } | { from: 'store'; digest: string };

/** The digest that a `modwarden://` link names. */
export function storedDigestOf(link: string): string | undefined {
  const [, hex] = /^modwarden:\/\/sha256\/([0-9a-f]{64})$/.exec(link) ?? [];
  return hex && `sha256:${hex}`;
}

export function parseLink(link: string, allowHttp: boolean): Link {
  const url = URL.parse(link);
  if (!url)
    throw new InputError(
      `${showLink(link)} is not a URL${link.includes('@') ? '; percent-encode its password' : ''}`,
    );
  if (url.protocol !== 'modwarden:') {
    checkWebLink(url, allowHttp);
    return { from: 'web', url };
  }
  const digest = storedDigestOf(link);
  if (digest !== undefined) return { from: 'store', digest };
  throw new InputError(`${showLink(url)} should read modwarden://sha256/<64 hex digits>`);
}
