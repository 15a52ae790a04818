import type { KubeObject } from '../api/object.ts';
import { SELF_REVIEWS } from '../api/resources.ts';
import type { KubeClient } from './client.ts';

/** The client's user name, where that is a ServiceAccount's. Any other credential may be shared with a person. */
export async function serviceAccountOf(client: KubeClient): Promise<string | undefined> {
  const review: KubeObject & { status?: { userInfo?: { username?: string } } } = {
    apiVersion: `${SELF_REVIEWS.group}/v1`,
    kind: SELF_REVIEWS.kind,
    metadata: { name: '' },
  };
  const username = (await client.create(SELF_REVIEWS, review)).status?.userInfo?.username;
  return username?.startsWith('system:serviceaccount:') ? username : undefined;
}
