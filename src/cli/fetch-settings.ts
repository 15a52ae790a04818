// How commands fetch raw manifests: with the user's own proxies and registry logins.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { CommandSession } from '../modules/reader.ts';
import { InputError, messageOf } from '../problems/errors.ts';
import { type FetchSettings, missingFlagHint } from '../sources/fetch-manifest.ts';
import { directFetcher, type ManifestFetcher } from '../sources/fetcher.ts';
import { readLogin } from '../sources/login.ts';
import { ManifestStore } from '../sources/manifest-store.ts';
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

export function fetchSettings(
  flags: FetchFlags,
  store: FetchSettings['store'],
  session?: CommandSession,
): FetchSettings {
  const { ociRegistryHost: host, modulesRepositorySubpath: subpath, allowHttp = false } = flags;
  const registry = host && chooseRegistry({ host, subpath }, dockerLogins());
  const login = session && ((name: string) => readLogin(session.cluster.client, session.namespace, name));
  return { allowHttp, proxies: proxies(), registry: async () => registry, store, login };
}

/** It reads the cluster's manifest store too. */
export function commandFetcher(session: CommandSession, flags: FetchFlags): ManifestFetcher {
  const store = new ManifestStore(session.cluster.client, session.namespace);
  const settings = { ...fetchSettings(flags, store, session), store };
  const direct = directFetcher(settings);
  return {
    ...direct,
    async fetch(request, options) {
      const hint = request.prefersFallback ? undefined : await missingFlagHint(request, settings, true);
      if (hint !== undefined) throw new InputError(`the manifest of version ${request.version} is ${hint}.`);
      return direct.fetch(request, options);
    },
  };
}
