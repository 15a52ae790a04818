// Stands in for the Dockerfile's base image: conda-forge's Node of the same major version, a shell, and their libraries.
import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, normalize } from 'node:path';
import { binarySearch } from '../../src/cli/environment.ts';
import { shell } from './checkout.ts';
import { needsProgram } from './optional.ts';
import { ROOT } from './process.ts';

export const [BASE_IMAGE, NODE_MAJOR] = /node:(\d+)\S*/.exec(readFileSync(join(ROOT, 'Dockerfile'), 'utf8'));

/** Gives the folder that it is installed in. */
export async function needsCondaNode(context) {
  const prefix = join(binarySearch().cacheDirectory, `node-${NODE_MAJOR}`);
  if (existsSync(join(prefix, 'bin/node'))) return prefix;
  needsProgram(context, 'micromamba');
  const from = '--override-channels --channel conda-forge';
  await shell(`micromamba create --yes --quiet --prefix "${prefix}" ${from} nodejs=${NODE_MAJOR}`);
  return prefix;
}

/** Fills `root` with the image's files. */
export async function writeBaseFiles(root, prefix) {
  const inImage = (path) => join(root, normalize(path).replace(prefix, '/usr/local'));
  const write = (path, text) => {
    mkdirSync(dirname(inImage(path)), { recursive: true });
    writeFileSync(inImage(path), text);
  };
  for (const program of [join(prefix, 'bin/node'), '/bin/sh', '/usr/bin/env']) {
    const libraries = (await shell(`ldd "${program}"`)).match(/\/\S+/g);
    for (const file of [program, ...libraries]) cpSync(file, inImage(file), { dereference: true });
  }
  const npm = join(prefix, 'lib/node_modules/npm');
  cpSync(npm, inImage(npm), { recursive: true, verbatimSymlinks: true });
  symlinkSync('../lib/node_modules/npm/bin/npm-cli.js', inImage('/usr/local/bin/npm'));
  write('/etc/passwd', 'root:x:0:0::/root:/bin/sh\nnode:x:1000:1000::/home/node:/bin/sh\n');
  mkdirSync(inImage('/tmp'));
  chmodSync(inImage('/tmp'), 0o1777);

  // The build installs packages from wherever this machine's npm does.
  const { NODE_EXTRA_CA_CERTS: authorities } = process.env;
  if (authorities) write('/root/ca.pem', readFileSync(authorities));
  const registry = await shell('npm config get registry');
  write('/root/.npmrc', `registry=${registry}${authorities ? 'cafile=/root/ca.pem\n' : ''}`);
}
