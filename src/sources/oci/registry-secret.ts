import { SECRETS } from '../../api/resources.ts';
import { secretBytes } from '../../api/secret.ts';
import type { KubeClient } from '../../kube/client.ts';
import { InputError, messageOf } from '../../problems/errors.ts';
import {
  chooseRegistry,
  readDockerConfig,
  type RegistryAddress,
  type RegistryChoice,
} from '../references/registry-address.ts';

export interface RegistrySettings extends RegistryChoice {
  /** The name of a Secret with a `.dockerconfigjson`. */
  secret?: string;
}

/** Undefined where no registry is configured. The Secret is read each time, so a rotation needs no restart. */
export async function findRegistry(
  settings: RegistrySettings,
  client: KubeClient,
  namespace: string,
): Promise<RegistryAddress | undefined> {
  const { host, secret: name } = settings;
  if (name === undefined) return host && chooseRegistry(settings, []);
  const secret = await client.get(SECRETS, { namespace, name });
  const config = secretBytes(secret, '.dockerconfigjson');
  try {
    if (config) return chooseRegistry(settings, readDockerConfig(config.toString()));
    const lack = secret ? 'it has no key .dockerconfigjson' : 'it does not exist';
    throw new InputError(`${lack}. Make it with kubectl create secret docker-registry.`);
  } catch (error) {
    throw new InputError(`cannot use the registry's Secret ${namespace}/${name}: ${messageOf(error)}`, {
      cause: error,
    });
  }
}
