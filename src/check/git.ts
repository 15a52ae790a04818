import { execFileSync } from 'node:child_process';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { InputError } from '../api/errors.ts';
import { uniqueBy } from '../api/object.ts';
import { type InputFile, isWanted, MAX_FILE_BYTES, tooLarge } from './files.ts';

interface Blob {
  name: string;
  id: string;
  size: number;
}

function git(cwd: string, args: readonly string[], input?: string): Buffer {
  return execFileSync('git', ['--literal-pathspecs', ...args], {
    cwd,
    input,
    maxBuffer: 2 ** 31,
    stdio: 'pipe',
  });
}

function commitOf(cwd: string, ref: string): string {
  try {
    return git(cwd, ['rev-parse', '--verify', '--end-of-options', `${ref}^{commit}`])
      .toString()
      .trim();
  } catch (error) {
    const { code, stderr } = error as { code?: string; stderr?: Buffer };
    const cause =
      code === 'ENOENT' ? 'git is not installed' : `git says: ${stderr?.toString().split('\n')[0]}`;
    throw new InputError(
      `--base ${ref} is no path, and no git ref here (${cause}). In CI, fetch enough history: fetch-depth: 0, or GIT_DEPTH: 0.`,
    );
  }
}

function blobsUnder(cwd: string, commit: string, path: string): Blob[] {
  const inside = relative(cwd, path) || '.';
  const listing = git(cwd, ['ls-tree', '-r', '-l', '-z', commit, '--', inside]).toString();
  return listing.split('\0').flatMap((line) => {
    const [, id, size, name] = /^100\d+ blob (\w+) +(\d+)\t(.*)$/s.exec(line) ?? [];
    if (id === undefined || name === undefined) return [];
    const below = relative(inside, name).split('/').filter(Boolean);
    const wanted = below.every((part, index) =>
      isWanted(part, index === below.length - 1 ? 'file' : 'folder'),
    );
    return wanted ? [{ name: below.join('/'), id, size: Number(size) }] : [];
  });
}

function readAt(ref: string, path: string): InputFile[] {
  // From the nearest folder that still exists, since the change may have deleted the path itself.
  let [cwd, rest] = [resolve(path), ''];
  while (!existsSync(cwd) || !statSync(cwd).isDirectory())
    [cwd, rest] = [dirname(cwd), join(basename(cwd), rest)];
  cwd = realpathSync(cwd);
  const blobs = blobsUnder(cwd, commitOf(cwd, ref), join(cwd, rest));
  const large = blobs.find(({ size }) => size > MAX_FILE_BYTES);
  if (large) throw tooLarge(`${join(path, large.name)} at ${ref}`);

  const batch = git(cwd, ['cat-file', '--batch'], blobs.map(({ id }) => `${id}\n`).join(''));
  let offset = 0;
  return blobs.map(({ name, size }) => {
    const start = batch.indexOf('\n', offset) + 1;
    offset = start + size + 1;
    return { name: name === '' ? path : join(path, name), bytes: batch.subarray(start, start + size) };
  });
}

/** The same paths as they were at a commit. */
export function readAtRef(ref: string, paths: readonly string[]): InputFile[] {
  const piped = paths.find((path) => path === '-' || statSync(path, { throwIfNoEntry: false })?.isFIFO());
  if (piped !== undefined) {
    throw new InputError(
      `git has no earlier state of what is piped in. Render ${ref} into a file, and give that as --base.`,
    );
  }
  return uniqueBy(
    paths.flatMap((path) => readAt(ref, path)),
    ({ name }) => name,
  );
}
