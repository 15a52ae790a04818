// The peers, installed beside the Kubernetes binaries and outside the project's dependencies.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { binarySearch } from '../../../src/cli/environment.ts';

const { cacheDirectory } = binarySearch();

/** Gives the folder from which it can be required. */
export function installPepr() {
  const folder = join(cacheDirectory, 'pepr');
  if (existsSync(join(folder, 'node_modules/pepr'))) return folder;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), '{}');
  execFileSync('npm', ['install', '--ignore-scripts', 'pepr@1.1.4'], { cwd: folder });
  return folder;
}

/** Gives the program's path. */
export function installFromConda(program, wanted) {
  const prefix = join(cacheDirectory, program);
  if (!existsSync(join(prefix, 'bin', program)))
    execFileSync('micromamba', [
      'create',
      '--yes',
      '--quiet',
      '--prefix',
      prefix,
      '--override-channels',
      '--channel',
      'conda-forge',
      wanted,
    ]);
  return join(prefix, 'bin', program);
}
