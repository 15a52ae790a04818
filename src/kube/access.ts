// Asks the API server what another user may do.
import { type GroupKind, kindKey, type KubeObject } from '../api/object.ts';
import type { Resource } from '../api/resources.ts';
import { memoize } from '../base/memoize.ts';
import type { UserInfo } from '../rules/review.ts';
import type { Cluster } from './cluster.ts';

const ACCESS_REVIEWS: Resource = {
  group: 'authorization.k8s.io',
  version: 'v1',
  kind: 'SubjectAccessReview',
  plural: 'subjectaccessreviews',
  namespaced: false,
};

/** An empty namespace stands for all. It remembers each answer, and where there is none, that is no. */
export function listingRights(
  { client, discovery }: Pick<Cluster, 'client' | 'discovery'>,
  { username: user, uid, groups, extra }: UserInfo,
  onError: (error: unknown) => void,
): (kind: GroupKind, namespace: string) => Promise<boolean> {
  const ask = async (kind: GroupKind, namespace: string): Promise<boolean> => {
    const resource = user === undefined ? undefined : await discovery.locate(kind);
    if (!resource) return false;
    const resourceAttributes = { verb: 'list', group: resource.group, resource: resource.plural, namespace };
    const review: KubeObject & { spec: object; status?: { allowed?: boolean } } = {
      apiVersion: `${ACCESS_REVIEWS.group}/v1`,
      kind: ACCESS_REVIEWS.kind,
      metadata: { name: '' },
      spec: { user, uid, groups, extra, resourceAttributes },
    };
    // It stores nothing anyway. As a dry run, a replica that is not the leader may send it too.
    return (await client.create(ACCESS_REVIEWS, review, { dryRun: true })).status?.allowed === true;
  };
  return memoize(
    (kind, namespace) => ask(kind, namespace).catch((error: unknown) => (onError(error), false)),
    {
      key: (kind, namespace) => `${kindKey(kind)}/${namespace}`,
    },
  );
}
