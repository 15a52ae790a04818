// How commands fetch raw manifests: with the user's own proxies and registry logins.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { InputError, messageOf } from '../problems/errors.ts';
import type { FetchSettings } from '../sources/fetch-manifest.ts';
import {
  chooseRegistry,
  readDockerConfig,
  type RegistryAddress,
} from '../sources/references/registry-address.ts';
import { proxies } from './environment.ts';
import type { RegistryFlags } from './options.ts';

export interface FetchFlags extends RegistryFlags {
  allowHttp?: boolean;
}

/** As `docker login` left them. Credential helpers are not run. */
function dockerLogins(): RegistryAddress[] {
  const path = join(process.env.DOCKER_CONFIG || join(homedir(), '.docker'), 'config.json');
  try {
    return existsSync(path) ? readDockerConfig(readFileSync(path, 'utf8')) : [];
  } catch (error) {
    throw new InputError(`cannot use ${path}: ${messageOf(error)} Log in again, or set DOCKER_CONFIG.`, {
      cause: error,
    });
  }
}

export function fetchSettings(flags: FetchFlags, store: FetchSettings['store']): FetchSettings {
  const { ociRegistryHost: host, modulesRepositorySubpath: subpath, allowHttp = false } = flags;
  const registry = host && chooseRegistry({ host, subpath }, dockerLogins());
  return { allowHttp, proxies: proxies(), registry: async () => registry, store };
}
