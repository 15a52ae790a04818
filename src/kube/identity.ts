import type { KubeObject } from '../api/object.ts';
import type { KubeClient } from './client.ts';

const GROUP = 'authentication.k8s.io';
const SELF_REVIEWS = {
  group: GROUP,
  version: 'v1',
  kind: 'SelfSubjectReview',
  plural: 'selfsubjectreviews',
  namespaced: false,
};

/** The client's user name, where that is a ServiceAccount's. Any other credential may be shared with a person. */
export async function serviceAccountOf(client: KubeClient): Promise<string | undefined> {
  const review: KubeObject & { status?: { userInfo?: { username?: string } } } = {
    apiVersion: `${GROUP}/v1`,
    kind: SELF_REVIEWS.kind,
    metadata: { name: '' },
  };
  const username = (await client.create(SELF_REVIEWS, review)).status?.userInfo?.username;
  return username?.startsWith('system:serviceaccount:') ? username : undefined;
}
