// The inputs of `diff` and `publish`, which may be files or links.
import { type InputFile, readInput } from '../check/files.ts';
import { showLink } from '../http/addresses/web-address.ts';
import { download } from '../http/download.ts';
import { InputError, messageOf } from '../problems/errors.ts';
import { parseWebLink } from '../sources/kinds/web-link.ts';
import { sentence } from '../text/wording.ts';
import { proxies } from './environment.ts';

export function linkOf(source: string): URL | undefined {
  return /^https?:\/\//i.test(source) ? parseWebLink(source, true) : undefined;
}

/** A file, a link, or `-` for standard input. */
export async function readSource(source: string, allowHttp: boolean): Promise<InputFile> {
  const url = linkOf(source);
  if (!url) return readInput(source, () => process.stdin);
  const options = { allowHttp, proxies: proxies() };
  try {
    return { name: showLink(url), bytes: await download(url, options) };
  } catch (error) {
    throw new InputError(`cannot fetch ${showLink(url)}: ${sentence(messageOf(error))} Check the link.`, {
      cause: error,
    });
  }
}
