import { InputError } from '../api/errors.ts';

export const DIGEST = /^sha256:[0-9a-f]{64}$/;

export type Link = { from: 'web'; url: URL } | { from: 'store'; digest: string };

export function isLoopback({ hostname }: URL): boolean {
  return hostname === 'localhost' || hostname === '[::1]' || /^127(\.\d+){3}$/.test(hostname);
}

/** A link as messages show it: without the password or signed query that it may carry. */
export function showLink(link: string | URL): string {
  const url = URL.parse(String(link));
  return url
    ? `${url.protocol}//${url.host}${url.pathname}`
    : JSON.stringify(
        String(link)
          .replace(/\/\/.*@/s, '//')
          .replace(/\?.*/s, ''),
      );
}

export function checkWebLink(url: URL, allowHttp: boolean): void {
  if (url.protocol === 'https:') return;
  if (url.protocol !== 'http:') throw new InputError(`${showLink(url)} is not an https:// link`);
  if (allowHttp || isLoopback(url)) return;
  throw new InputError(
    `${showLink(url)} is plain HTTP, which anyone on the way could alter; use https://, or run Modwarden with --allow-http`,
  );
}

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
