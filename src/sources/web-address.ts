import { InputError } from '../api/errors.ts';

/** With a slash at its end, so that paths resolve under it. No error repeats it, since it may hold a password. */
export function parseBaseUrl(text: string): URL {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new InputError(
      'it is no web address, and neither SSH nor any other protocol is spoken. Give its https:// URL.',
    );
  if (url.username || url.password)
    throw new InputError(
      'it holds credentials, which anyone who reads this could see. Move them to a Secret, and name that in secretRef.',
    );
  if (url.search || url.hash) throw new InputError('it has a query or a fragment. Take that out.');
  return new URL(url.origin + url.pathname.replace(/\/*$/, '/'));
}
