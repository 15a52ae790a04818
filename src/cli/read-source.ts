// The inputs of `diff` and `publish`, which may be files or links.
import { existsSync, statSync } from 'node:fs';
import { type InputFile, readInput, readInputs } from '../check/files.ts';
import { showLink } from '../http/addresses/web-address.ts';
import { InputError, messageOf } from '../problems/errors.ts';
import { parseWebLink } from '../sources/kinds/web-link.ts';
import { downloadAs, type Login } from '../sources/login.ts';
import { sentence } from '../text/wording.ts';
import { proxies } from './environment.ts';

export function linkOf(source: string): URL | undefined {
  return /^https?:\/\//i.test(source) ? parseWebLink(source, true) : undefined;
}

/** A file, a link, or `-` for standard input. */
export async function readSource(source: string, allowHttp: boolean, login: Login = {}): Promise<InputFile> {
  const url = linkOf(source);
  if (!url) return readInput(source, () => process.stdin);
  const options = { allowHttp, proxies: proxies() };
  try {
    return { name: showLink(url), bytes: await downloadAs(login, url, options) };
  } catch (error) {
    throw new InputError(`cannot fetch ${showLink(url)}: ${sentence(messageOf(error))} Check the link.`, {
      cause: error,
    });
  }
}

/** The same, or the files of a folder at any depth. */
export async function readSources(source: string, allowHttp: boolean, login?: Login): Promise<InputFile[]> {
  const isFolder = !linkOf(source) && existsSync(source) && statSync(source).isDirectory();
  return isFolder ? readInputs([source], () => process.stdin) : [await readSource(source, allowHttp, login)];
}
