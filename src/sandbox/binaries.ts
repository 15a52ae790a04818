import { execFile } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { InputError, messageOf } from '../problems/errors.ts';
import { oneLine } from '../text/wording.ts';
import { type Archive, ENVTEST_VERSION, envtestArchive, installEnvtest } from './envtest.ts';

const CONDA_VERSION = '1.34.3';

export interface Binaries {
  etcd: string;
  apiServer: string;
  /** Without it nothing collects garbage, and no Namespace finishes terminating. */
  controllerManager?: string;
  kubectl?: string;
}

export interface BinarySearch {
  /** The value of KUBEBUILDER_ASSETS. */
  assets?: string;
  path: readonly string[];
  cacheDirectory: string;
  say(message: string): void;
  archive?: Archive;
  signal?: AbortSignal;
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

function which(name: string, directories: readonly string[]): string | undefined {
  return directories.map((directory) => join(directory, name)).find(isProgram);
}

function findIn(directories: readonly string[], path: readonly string[]): Binaries | undefined {
  const etcd = which('etcd', directories);
  const apiServer = which('kube-apiserver', directories);
  if (etcd === undefined || apiServer === undefined) return undefined;
  const controllerManager = which('kube-controller-manager', directories);
  return { etcd, apiServer, controllerManager, kubectl: which('kubectl', [...directories, ...path]) };
}

/** Fills a directory under another name first, so that an interrupted install is never mistaken for a complete one. */
async function install(target: string, fill: (scratch: string) => Promise<string>): Promise<void> {
  await mkdir(join(target, '..'), { recursive: true });
  const scratch = await mkdtemp(`${target}.partial-`);
  try {
    const filled = await fill(scratch);
    // Another sandbox may have finished first, which is just as good.
    if (findIn([target], [])) return;
    await rm(target, { recursive: true, force: true });
    await rename(filled, target);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

// The programs are static, so they run from wherever their directory is moved.
async function installWithConda(conda: string, scratch: string, signal?: AbortSignal): Promise<string> {
  const prefix = join(scratch, 'env');
  const packages = [`kubernetes-server=${CONDA_VERSION}`, `kubernetes-client=${CONDA_VERSION}`, 'etcd'];
  const options = ['--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  await promisify(execFile)(conda, ['create', ...options, ...packages], { signal, maxBuffer: 2 ** 26 });
  return join(prefix, 'bin');
}

interface Installer {
  from: string;
  directory: string;
  fill?: (scratch: string) => Promise<string>;
}

function installers(search: BinarySearch): Installer[] {
  const { path, cacheDirectory, signal, archive = envtestArchive(process.platform, process.arch) } = search;
  const conda = ['micromamba', 'mamba', 'conda'].map((name) => which(name, path)).find(Boolean);
  return [
    {
      from: `conda-forge with ${basename(conda ?? 'conda')}`,
      directory: join(cacheDirectory, `kubernetes-${CONDA_VERSION}`),
      fill: conda === undefined ? undefined : (scratch) => installWithConda(conda, scratch, signal),
    },
    {
      from: "the Kubernetes project's envtest archive",
      directory: join(cacheDirectory, `envtest-${ENVTEST_VERSION}`),
      fill: archive && ((scratch) => installEnvtest(archive, scratch, signal).then(() => scratch)),
    },
  ];
}

/** Looks in KUBEBUILDER_ASSETS, on PATH and in the cache, and otherwise installs into the cache. */
export async function findBinaries(search: BinarySearch): Promise<Binaries> {
  const { assets, path } = search;
  if (assets) {
    const given = findIn([assets], path);
    if (given) return given;
    throw new InputError(
      `KUBEBUILDER_ASSETS is ${assets}, which lacks etcd or kube-apiserver. Correct it, or unset it.`,
    );
  }
  const candidates = installers(search);
  const present = [path, ...candidates.map(({ directory }) => [directory])]
    .map((where) => findIn(where, path))
    .find(Boolean);
  if (present) return present;

  const failures: string[] = [];
  for (const { from, directory, fill } of candidates) {
    if (!fill) continue;
    search.say(`Installing etcd, kube-apiserver and kubectl from ${from} into ${directory} (once).`);
    await install(directory, fill).catch((error: unknown) =>
      failures.push(`${from}: ${oneLine(messageOf(error), 400)}`),
    );
    search.signal?.throwIfAborted();
    const installed = findIn([directory], path);
    if (installed) return installed;
  }
  const remedy = 'Put etcd and kube-apiserver on PATH, or into a directory that KUBEBUILDER_ASSETS names.';
  throw new Error(['cannot install a Kubernetes control plane.', ...failures, remedy].join('\n'));
}
