import { createReadStream, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf } from '../problems/errors.ts';

export const MAX_FILE_BYTES = 32 * 1024 * 1024;
const MAX_FILES = 100_000;

const STDIN = '<stdin>';

export interface InputFile {
  name: string;
  bytes: Uint8Array;
  /** It was not named, but found in a folder. */
  isFound?: boolean;
}

/** Whether a file or folder is left out, by the path that was named and the way from there. */
export type Exclusion = (named: string, rest: string) => boolean;

export const NO_EXCLUSION: Exclusion = () => false;

/** Whether an entry that was only found in a folder is read. A file that was named always is. */
export function isWanted(name: string, kind: 'file' | 'folder'): boolean {
  if (name.startsWith('.')) return false;
  return kind === 'folder' ? name !== 'node_modules' : /\.(ya?ml|json)$/i.test(name);
}

export function tooLarge(name: string): InputError {
  return new InputError(`${name} is larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB. Split it.`);
}

async function readStream(name: string, stream: AsyncIterable<Buffer>): Promise<InputFile> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MAX_FILE_BYTES) throw tooLarge(name);
    chunks.push(chunk);
  }
  return { name, bytes: Buffer.concat(chunks) };
}

function unreadable(path: string, error: unknown): InputError {
  if (error instanceof InputError) return error;
  const cause = messageOf(error).replace(/^\w+: ([^,]*),.*/s, '$1');
  return new InputError(`cannot read ${path}: ${cause}. Check the path.`, { cause: error });
}

/** One file; `-` is standard input. A pipe, such as <(kustomize build), will do too. */
export async function readInput(path: string, stdin: () => AsyncIterable<Buffer>): Promise<InputFile> {
  if (path === '-') return readStream(STDIN, stdin());
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return await readStream(path, createReadStream(path));
    if (stats.size > MAX_FILE_BYTES) throw tooLarge(path);
    return { name: path, bytes: readFileSync(path) };
  } catch (error) {
    throw unreadable(path, error);
  }
}

// `seen` holds real paths, so that links neither lead in a circle nor have a file read twice.
function* walk(root: string, rest: string, seen: Set<string>, isExcluded: Exclusion): Generator<string> {
  if (isExcluded(root, rest)) return;
  const path = rest === '' ? root : join(root, rest);
  const stats = path === '-' ? undefined : statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory() && !stats?.isFile()) {
    // Reading it says what is wrong with one that is missing. A socket in a folder is nobody's input.
    if (rest === '' || !stats) yield path;
    return;
  }
  if (seen.size === seen.add(realpathSync(path)).size) return;
  if (seen.size > MAX_FILES)
    throw new InputError(`there are more than ${MAX_FILES} files. Name a smaller folder.`);
  if (stats.isFile()) {
    yield path;
    return;
  }
  for (const name of readdirSync(path).toSorted()) {
    const isFolder = statSync(join(path, name), { throwIfNoEntry: false })?.isDirectory();
    if (isWanted(name, isFolder ? 'folder' : 'file')) yield* walk(root, join(rest, name), seen, isExcluded);
  }
}

/** Files, and the YAML and JSON files anywhere in folders, in a fixed order. */
export async function readInputs(
  paths: readonly string[],
  stdin: () => AsyncIterable<Buffer>,
  isExcluded: Exclusion = NO_EXCLUSION,
): Promise<InputFile[]> {
  const seen = new Set<string>();
  const files: InputFile[] = [];
  for (const path of new Set(paths)) {
    try {
      for (const file of walk(path, '', seen, isExcluded))
        files.push({ ...(await readInput(file, stdin)), isFound: file !== path });
    } catch (error) {
      throw unreadable(path, error);
    }
  }
  return files;
}
