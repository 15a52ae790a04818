import { execFileSync } from 'node:child_process';
import { lstatSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { uniqueBy } from '../base/collections.ts';
import { InputError } from '../problems/errors.ts';
import { type Exclusion, type InputFile, isWanted, MAX_FILE_BYTES, NO_EXCLUSION, tooLarge } from './files.ts';

interface Blob {
  /** From the top of the repository. */
  path: string;
  id: string;
  size: number;
}

interface Commit {
  top: string;
  id: string;
}

function git(cwd: string, args: readonly string[], input?: string): Buffer {
  return execFileSync('git', args, { cwd, input, maxBuffer: 2 ** 31, stdio: 'pipe' });
}

function commitOf(cwd: string, ref: string): Commit {
  try {
    const id = git(cwd, ['rev-parse', '--verify', '--end-of-options', `${ref}^{commit}`]).toString();
    return { id: id.trim(), top: git(cwd, ['rev-parse', '--show-toplevel']).toString().trimEnd() };
  } catch (error) {
    const { code, stderr } = error as { code?: string; stderr?: Buffer };
    const cause =
      code === 'ENOENT' ? 'git is not installed' : `git says: ${stderr?.toString().split('\n')[0]}`;
    throw new InputError(
      `--base ${ref} is no path, and no git ref here (${cause}). In CI, fetch enough history: fetch-depth: 0, or GIT_DEPTH: 0.`,
    );
  }
}

/** Follows symbolic links as they were at the commit, since the working tree is read through them too. */
function blobsAt(commit: Commit, path: string, above: readonly string[]): Blob[] {
  const query = `${commit.id}:${path}\n`;
  const answer = git(commit.top, ['cat-file', '--batch-check', '--follow-symlinks'], query).toString();
  const [, id = '', type, size] = /^([0-9a-f]+) (blob|tree) (\d+)$/m.exec(answer) ?? [];
  if (type === 'blob')
    return above.length === 0 || isWanted(basename(path), 'file') ? [{ path, id, size: Number(size) }] : [];
  if (type !== 'tree' || above.includes(id)) return [];

  const listing = git(commit.top, ['ls-tree', '-r', '-l', '-z', id]).toString();
  return listing.split('\0').flatMap((line) => {
    const [, mode, blob = '', bytes, name = ''] = /^(\d+) blob (\w+) +(\d+)\t(.*)$/s.exec(line) ?? [];
    if (mode === undefined || !name.split('/').every((part) => isWanted(part, 'folder'))) return [];
    if (mode === '120000') return blobsAt(commit, join(path, name), [...above, id]);
    if (!isWanted(basename(name), 'file')) return [];
    return [{ path: join(path, name), id: blob, size: Number(bytes) }];
  });
}

function readAt(ref: string, path: string, isExcluded: Exclusion): InputFile[] {
  // From the nearest real folder, since the change may have deleted the path itself, or pointed its link elsewhere.
  let [folder, rest] = [resolve(path), ''];
  while (!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory())
    [folder, rest] = [dirname(folder), join(basename(folder), rest)];
  const commit = commitOf(folder, ref);
  const root = relative(commit.top, join(realpathSync(folder), rest));
  const nameOf = (blob: Blob): string => (blob.path === root ? path : join(path, relative(root, blob.path)));
  const blobs = blobsAt(commit, root, []).filter((blob) => !isExcluded(path, relative(root, blob.path)));
  const large = blobs.find(({ size }) => size > MAX_FILE_BYTES);
  if (large) throw tooLarge(`${nameOf(large)} at ${ref}`);

  const batch = git(commit.top, ['cat-file', '--batch'], blobs.map(({ id }) => `${id}\n`).join(''));
  let offset = 0;
  return blobs.map((blob) => {
    const start = batch.indexOf('\n', offset) + 1;
    offset = start + blob.size + 1;
    return {
      name: nameOf(blob),
      bytes: batch.subarray(start, start + blob.size),
      isFound: blob.path !== root,
    };
  });
}

/** The same paths as they were at a commit. */
export function readAtRef(
  ref: string,
  paths: readonly string[],
  isExcluded: Exclusion = NO_EXCLUSION,
): InputFile[] {
  const piped = paths.find((path) => path === '-' || statSync(path, { throwIfNoEntry: false })?.isFIFO());
  if (piped !== undefined) {
    throw new InputError(
      `git has no earlier state of what is piped in. Render ${ref} into a file, and give that as --base.`,
    );
  }
  const files = paths.flatMap((path) => readAt(ref, path, isExcluded));
  return uniqueBy(files, ({ name }) => name);
}
