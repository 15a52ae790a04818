import { SECRETS } from '../api/resources.ts';
import type { KubeClient } from '../kube/client.ts';
import { messageOf } from '../problems/errors.ts';
import { sentence } from '../text/wording.ts';
import { type Login, loginIn } from './login.ts';

/** Read at each use, so that a rotation needs nothing, and the right to list Secrets is not needed either. */
export async function readLogin(
  client: Pick<KubeClient, 'get'>,
  namespace: string,
  name: string,
): Promise<Login> {
  try {
    return loginIn(await client.get(SECRETS, { namespace, name }));
  } catch (error) {
    throw new Error(`cannot use Secret ${namespace}/${name}: ${sentence(messageOf(error))}`, {
      cause: error,
    });
  }
}
