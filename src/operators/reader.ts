// What the contracts for operators read of a live cluster.
import { setTimeout as sleep } from 'node:timers/promises';
import { kindKey } from '../api/object.ts';
import { Cluster } from '../kube/cluster.ts';
import { type Crd, isEstablished, servedBy } from '../api/resources.ts';
import { FACT_KINDS, type Fact, factOf } from '../protection/operators/facts.ts';
import { KubeClient, type ListOptions } from '../kube/client.ts';
import type { ListPage } from '../api/reader.ts';
import type { OperatorMap } from '../protection/operators/discover.ts';
import type { OperatorReader } from '../protection/operators/use.ts';
import { attempt, messageOf } from '../problems/errors.ts';
import { crdsDeletedWith, revisionsOf } from './helm-release.ts';
import { hasStatus } from '../kube/api-error.ts';
import { mapParallel } from '../base/map-parallel.ts';
import { validateOnThread } from '../apply/schema-checks.ts';

const PAGE_SIZE = 100;
// By then the review has been answered, so that further pages would be read for nobody.
const LISTING_MS = 8000;
// Watches lag by some milliseconds.
const SETTLE_MS = 300;
// kubectl, Flux and Argo CD prune soon after they have changed the workload.
const UPGRADE_MS = 120_000;
// A revision that Helm was killed in stays pending for ever.
const HELM_UPGRADE_MS = 30 * 60_000;

export async function* pagesOf(client: KubeClient, crd: Crd, options: ListOptions): AsyncGenerator<ListPage> {
  const [resource] = servedBy(crd);
  if (!isEstablished(crd)) return;
  if (!resource) throw new Error(`${crd.metadata.name} serves no version, so its objects cannot be listed`);
  try {
    yield* client.pages(resource, options);
  } catch (error) {
    // The API server answers so for a CRD that is gone, and for one that it has just begun to serve.
    if (!hasStatus(error, 404))
      throw new Error(`cannot list ${crd.metadata.name}: ${messageOf(error)}`, { cause: error });
  }
}

async function isUpgrading(client: KubeClient, { installer, changedAt }: Fact): Promise<boolean> {
  const { tool, name = '', namespace = '' } = installer;
  if (tool !== 'helm') return Date.now() - Date.parse(changedAt ?? '') < UPGRADE_MS;
  const [last] = await revisionsOf(client, namespace, name);
  const { labels, creationTimestamp = '' } = last?.metadata ?? {};
  return (
    /^pending-(upgrade|rollback)$/.test(labels?.status ?? '') &&
    Date.now() - Date.parse(creationTimestamp) < HELM_UPGRADE_MS
  );
}

export function liveOperators(
  { client, live }: Cluster,
  map: () => Promise<OperatorMap>,
  listingMs: number = LISTING_MS,
): OperatorReader {
  return {
    map,
    get: (ref) => live.get(ref),
    async *pages(crd, { namespace, whole } = {}) {
      const end = performance.now() + listingMs;
      for await (const page of pagesOf(client, crd, {
        namespace,
        metadataOnly: !whole,
        pageSize: PAGE_SIZE,
      })) {
        yield page;
        if (!page.isLast && performance.now() > end)
          throw new Error(
            `the objects of ${crd.metadata.name} could not all be read within ${listingMs / 1000} s`,
          );
      }
    },
    isUpgrading: (workload) => isUpgrading(client, workload),
    settle: () => sleep(SETTLE_MS),
    crdsDeletedWith,
    async misfits(crd, objects) {
      const errors = await validateOnThread({ crd, objects, stored: true, lenient: true });
      return errors.map((error) => error?.message);
    },
  };
}

/** Lists each kind once. Those that cannot be listed are given apart, with the reason. */
export async function readFacts(
  client: KubeClient,
): Promise<{ objects: Fact[]; unseen: Map<string, string> }> {
  const unseen = new Map<string, string>();
  const lists = await mapParallel(FACT_KINDS, async (resource) => {
    const list = await attempt(() => client.list(resource, { trim: factOf }));
    if (!list.known) unseen.set(kindKey(resource), list.reason);
    return list.known ? (list.value.items as Fact[]) : [];
  });
  return { objects: lists.flat(), unseen };
}
