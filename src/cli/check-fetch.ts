// Where `check --fetch` gets manifests from.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { KubeObject } from '../api/object.ts';
import type { Inspector } from '../check/check.ts';
import { FETCH_RULES, rehearser } from '../check/upgrade-dry-run.ts';
import type { CommandSession } from '../modules/reader.ts';
import { InputError, messageOf } from '../problems/errors.ts';
import { ManifestStore, readChunks } from '../sources/manifest-store.ts';
import {
  chooseRegistry,
  readDockerConfig,
  type RegistryAddress,
} from '../sources/references/registry-address.ts';
import { proxies, type RegistryFlags } from './fetch-options.ts';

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

export function isFetchOverride(text: string): boolean {
  return FETCH_RULES.some(({ id }) =>
    ['deny', 'warn', 'off'].some((severity) => text === `${id}=${severity}`),
  );
}

// Offline verdicts can be wrong, so a pipeline needs a way past one.
function overridden(inspector: Inspector, overrides: readonly string[]): Inspector {
  const chosen = new Map(overrides.map((text) => text.split('=') as [string, string]));
  const inForce = ({ id }: { id: string }): boolean => chosen.get(id) !== 'off';
  return {
    rules: inspector.rules.filter(inForce),
    async inspect(scene) {
      const { findings, skipped, notes } = await inspector.inspect(scene);
      const graded = findings
        .filter(inForce)
        .map((f) => (chosen.get(f.id) === 'warn' ? { ...f, severity: 'warn' as const } : f));
      return { findings: graded, skipped: skipped.filter(inForce), notes };
    },
  };
}

/** `objects` are those of the files, among which `publish -o yaml` may have put a stored manifest. */
export function fetchInspector(
  flags: RegistryFlags & { allowHttp?: boolean; contract?: string[] },
  objects: readonly KubeObject[],
  session?: CommandSession,
): Inspector {
  const { ociRegistryHost: host, modulesRepositorySubpath: subpath, allowHttp = false } = flags;
  const registry = host && chooseRegistry({ host, subpath }, dockerLogins());
  const live = session && new ManifestStore(session.cluster.client, session.namespace);
  const inFiles = async (name: string): Promise<KubeObject | undefined> =>
    objects.find(({ kind, metadata }) => kind === 'Secret' && metadata.name === name);
  const inspector = rehearser({
    allowHttp,
    proxies: proxies(),
    registry: async () => registry,
    store: { read: async (digest) => (await readChunks(digest, inFiles)) ?? live?.read(digest) },
  });
  return overridden(inspector, flags.contract ?? []);
}
