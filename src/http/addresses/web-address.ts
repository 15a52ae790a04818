import { InputError } from '../../problems/errors.ts';

/** With a slash at its end, so that paths resolve under it. No error repeats it, since it may hold a password. */
export function parseBaseUrl(text: string): URL {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new InputError('it is not an HTTP or HTTPS address. SSH and other protocols are not supported.', {
      remedy: 'Give its https:// URL.',
    });
  if (url.username || url.password)
    throw new InputError('it holds credentials, which anyone who reads this could see.', {
      remedy: 'Move them to a Secret, and name that in secretRef.',
    });
  if (url.search || url.hash)
    throw new InputError('it has a query or a fragment.', { remedy: 'Take that out.' });
  return new URL(url.origin + url.pathname.replace(/\/*$/, '/'));
}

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
  throw new InputError(`${showLink(url)} is plain HTTP, which anyone on the way could alter.`, {
    remedy: 'Use https://, or run Modwarden with --allow-http.',
  });
}
