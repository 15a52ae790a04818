// How a runtime is reached: by the kubeconfig in the one Secret that is labelled with its Kyma's name.
import { LABEL } from '../api/names.ts';
import type { KubeObject } from '../api/object.ts';
import { SECRETS } from '../api/resources.ts';
import { secretBytes } from '../api/secret.ts';
import type { KubeClient } from '../kube/client.ts';
import type { Credentials } from '../kube/config/kubeconfig.ts';
import { secretCredentials } from '../kube/config/secret-kubeconfig.ts';
import { InputError } from '../problems/errors.ts';
import { firstFew } from '../text/wording.ts';

const KEY = 'config';
const LONGEST_LABEL = 63;

export type RuntimeAccess =
  | { secret: 'usable'; credentials: Credentials }
  | { secret: 'absent' | 'unusable'; problem: string };

// A cache hands out the same object until it changes.
const known = new WeakMap<KubeObject, RuntimeAccess>();

function unusable(problem: string): RuntimeAccess {
  return { secret: 'unusable', problem };
}

function accessBy(secret: KubeObject): RuntimeAccess {
  const { name } = secret.metadata;
  const kubeconfig = secretBytes(secret, KEY);
  if (!kubeconfig) return unusable(`Secret ${name} has no key "${KEY}". Put the runtime's kubeconfig there.`);
  try {
    return { secret: 'usable', credentials: secretCredentials(kubeconfig) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return unusable(`the kubeconfig in Secret ${name} cannot be used: ${error.message}.`);
  }
}

/** `secrets` are those that are labelled with this Kyma's name. */
export function accessOf(kyma: string, secrets: readonly KubeObject[]): RuntimeAccess {
  const [secret, second] = secrets;
  const label = `${LABEL.kymaName}=${kyma}`;
  if (kyma.length > LONGEST_LABEL) {
    const problem = `no Secret can be labelled with a name of over ${LONGEST_LABEL} characters. Give the Kyma a shorter one.`;
    return { secret: 'absent', problem };
  }
  if (!secret) {
    const problem = `no Secret has the label ${label}. Create one, with the runtime's kubeconfig under the key "${KEY}".`;
    return { secret: 'absent', problem };
  }
  if (second) {
    const names = firstFew(secrets.map(({ metadata }) => metadata.name).toSorted());
    return unusable(`several Secrets have the label ${label} (${names}). Leave it on one.`);
  }
  const access = known.get(secret) ?? accessBy(secret);
  known.set(secret, access);
  return access;
}

/** Uncached. A list that fails rejects, so `absent` is to be believed. */
export async function readAccess(
  client: KubeClient,
  namespace: string,
  kyma: string,
): Promise<RuntimeAccess> {
  const scope = { namespace, labelSelector: `${LABEL.kymaName}=${kyma}` };
  return accessOf(kyma, kyma.length > LONGEST_LABEL ? [] : (await client.list(SECRETS, scope)).items);
}
