// The flags of the reconciler, which `serve` and `sandbox` share.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseMirror } from '../apply/decide/mirrors.ts';
import { readInput } from '../check/files.ts';
import { readPolicy } from '../modules/kyma/decide/maintenance.ts';
import { InputError, messageOf } from '../problems/errors.ts';
import type { ModulesOptions } from '../server/modules.ts';
import { sentence } from '../text/wording.ts';
import { decodeText, readYaml } from '../yaml/read.ts';
import { proxies } from './environment.ts';
import { addRegistryOptions, parseDuration, type RegistryFlags } from './options.ts';

export interface LifecycleFlags extends RegistryFlags {
  allowHttp?: boolean;
  ociRegistryCredSecret?: string;
  imageMirror?: string[];
  maintenancePolicy?: string;
  minMaintenanceWindowSize: number;
}

function collectMirrors(text: string, earlier: string[] = []): string[] {
  const rules = [...earlier, ...text.split(',')];
  const sources = rules.map((rule) => parseMirror(rule)?.[0]);
  if (sources.includes(undefined))
    throw new InvalidArgumentError(
      'Give two image prefixes with no scheme, such as quay.io=mirror.example.com/quay.',
    );
  if (new Set(sources).size < sources.length)
    throw new InvalidArgumentError('Give one mirror for each prefix.');
  return rules;
}

export function addLifecycleOptions(command: Command): Command {
  const windowSize = new Option(
    '--min-maintenance-window-size <duration>',
    'how much of a window must be left for an upgrade to start',
  );
  return addRegistryOptions(command)
    .option(
      '--oci-registry-cred-secret <name>',
      "a docker-registry Secret in --namespace, with the registry's credentials",
    )
    .option('--allow-http', 'use plain HTTP with other hosts than loopback too')
    .option(
      '--image-mirror <FROM=TO>',
      "rewrite this start of every module's images; repeatable, or comma-separated",
      collectMirrors,
    )
    .option('--maintenance-policy <file>', "maintenance windows, in Lifecycle Manager's format")
    .addOption(windowSize.argParser(parseDuration).default(20 * 60_000, '20m'));
}

async function readMaintenance(flags: LifecycleFlags): Promise<ModulesOptions['maintenance']> {
  const { maintenancePolicy: path, minMaintenanceWindowSize: minimumMs } = flags;
  if (path === undefined) return undefined;
  const { bytes } = await readInput(path, () => process.stdin);
  try {
    const documents = readYaml(decodeText(bytes), { uniqueKeys: true });
    if (documents.length !== 1) throw new InputError('it should hold one JSON object');
    // The reconciler's thread reads it again, and must find no fault.
    readPolicy(documents[0]?.value);
    return { written: documents[0]?.value, minimumMs };
  } catch (error) {
    const why = sentence(messageOf(error));
    throw new InputError(`cannot use the maintenance policy ${path}: ${why} Correct it.`, { cause: error });
  }
}

export async function lifecycleSettings(
  flags: LifecycleFlags,
): Promise<Pick<ModulesOptions, 'fetching' | 'registry' | 'maintenance' | 'imageMirrors'>> {
  const { ociRegistryHost: host, modulesRepositorySubpath: subpath, ociRegistryCredSecret: secret } = flags;
  if (subpath !== undefined && !host && secret === undefined) {
    throw new InputError(
      '--modules-repository-subpath needs a registry. Add --oci-registry-host or --oci-registry-cred-secret.',
    );
  }
  return {
    fetching: { allowHttp: flags.allowHttp ?? false, proxies: proxies() },
    registry: { host, subpath, secret },
    imageMirrors: flags.imageMirror,
    maintenance: await readMaintenance(flags),
  };
}
