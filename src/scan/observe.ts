// Reads a cluster for `scan`. It only gets and lists, and of most objects only the metadata.
import { isNamespace } from '../api/inventory.ts';
import { fieldAt, isTerminating, kindKey, objectKey } from '../api/object.ts';
import { CRDS, EVENTS, PODS } from '../api/resources.ts';
import { groupBy } from '../base/collections.ts';
import { mapParallel } from '../base/map-parallel.ts';
import type { Cluster } from '../kube/cluster.ts';
import type { KubeClient } from '../kube/client.ts';
import { crdsDeletedWith, lastRevision } from '../operators/helm-release.ts';
import { liveOperators, pagesOf, readFacts } from '../operators/reader.ts';
import { attempt, InputError, messageOf } from '../problems/errors.ts';
import { discoverOperators, type OperatorMap } from '../protection/operators/discover.ts';
import { type CrdFact, type Facts, factsAmong } from '../protection/operators/facts.ts';
import { type Installer, installerText } from '../protection/operators/installer.ts';
import { findUseOfCrds } from '../protection/operators/use.ts';
import { isKeptFromFlux, isKeptFromPruning } from '../protection/retention.ts';
import { sentence } from '../text/wording.ts';
import { whenFluxDeletes } from './decide/crds.ts';
import {
  addToTally,
  type ClusterScan,
  countOf,
  emptyTally,
  kindKeyOf,
  type Uninstall,
} from './decide/survey.ts';
import { servicesWithoutWorkload } from './decide/webhooks.ts';

export interface ScanOptions {
  stuckAfterMs: number;
  onProgress: (done: number, kinds: number) => void;
}

const KUSTOMIZATIONS = { group: 'kustomize.toolkit.fluxcd.io', kind: 'Kustomization' };

async function tallyKinds(
  { client, discovery }: Cluster,
  { facts }: OperatorMap,
  { stuckAfterMs, onProgress }: ScanOptions,
): Promise<Pick<ClusterScan, 'tallies' | 'unseen' | 'notes'>> {
  const { kinds, failures } = await discovery.deletableKinds();
  const custom = new Set(facts.crds.map(kindKeyOf));
  const lists = [
    ...facts.crds.map((crd) => ({
      kind: kindKeyOf(crd),
      pages: () => pagesOf(client, crd, { metadataOnly: true }),
    })),
    // Events are many, and have no finalizers. A Namespace says in its status what holds it.
    ...kinds
      .filter((resource) => resource.kind !== EVENTS.kind && !custom.has(kindKey(resource)))
      .map((resource) => ({
        kind: kindKey(resource),
        pages: () => client.pages(resource, { metadataOnly: !isNamespace(resource) }),
      })),
  ];
  const stuckSince = Date.now() - stuckAfterMs;
  let done = 0;
  const results = await mapParallel(lists, async ({ kind, pages }) => {
    const found = await attempt(async () => {
      const tally = emptyTally();
      for await (const { objects } of pages()) {
        for (const object of objects) addToTally(tally, object, stuckSince);
        onProgress(done, lists.length);
      }
      return tally;
    });
    done++;
    return { kind, found };
  });
  return {
    tallies: new Map(results.flatMap(({ kind, found }) => (found.known ? [[kind, found.value]] : []))),
    unseen: new Map(results.flatMap(({ kind, found }) => (found.known ? [] : [[kind, found.reason]]))),
    notes: failures.map((failure) => sentence(messageOf(failure))),
  };
}

type Loss = Pick<Uninstall, 'crds' | 'when'>;

/** Those of its CRDs that an installer may delete. */
async function deletedWith(
  { tool, namespace = '', name = '' }: Installer,
  crds: readonly CrdFact[],
  cluster: Cluster,
): Promise<Loss> {
  if (tool === 'helm') {
    const release = await lastRevision(cluster.client, namespace, name);
    const names = release ? crdsDeletedWith(release) : [];
    return { crds: crds.filter(({ metadata }) => names.includes(metadata.name)), when: ['deleted'] };
  }
  // One that is not here may be in another cluster, from which Flux manages this one.
  return {
    crds: crds.filter((crd) => !isKeptFromFlux(crd)),
    when: whenFluxDeletes(await cluster.read({ ...KUSTOMIZATIONS, namespace, name })),
  };
}

async function findUninstalls(
  cluster: Cluster,
  map: OperatorMap,
  tallies: ClusterScan['tallies'],
): Promise<Pick<ClusterScan, 'uninstalls' | 'notes'>> {
  const reader = liveOperators(cluster, async () => map, Infinity);
  const hasObjects = (crd: CrdFact): boolean => Boolean(countOf(crd, { tallies }));
  const installed = groupBy(
    map.facts.crds.filter(({ installer }) => installer.tool === 'helm' || installer.tool === 'flux'),
    ({ installer }) => installerText(installer),
  );
  const notes: string[] = [];
  const uninstalls = await mapParallel(
    [...installed.values()].filter((own) => own.some(hasObjects)),
    async (own) => {
      const { installer } = own[0];
      const read = await attempt(() => deletedWith(installer, own, cluster));
      if (!read.known)
        notes.push(
          `${installerText(installer)} is judged by the annotations of its CRDs alone: ${sentence(read.reason)}`,
        );
      const { crds, when }: Loss = read.known
        ? read.value
        : { crds: own.filter((crd) => !isKeptFromPruning(crd)), when: ['deleted'] };
      const use = await attempt(() =>
        findUseOfCrds(when.length === 0 ? [] : crds.filter(hasObjects), map, reader),
      );
      if (!use.known) notes.push(`${installerText(installer)} could not be judged: ${sentence(use.reason)}`);
      return use.known && use.value ? [{ installer, crds, when, use: use.value }] : [];
    },
  );
  return { uninstalls: uninstalls.flat(), notes };
}

async function findWithoutPods(client: KubeClient, facts: Facts): Promise<Set<string>> {
  const empty = await mapParallel(servicesWithoutWorkload(facts), async (service) => {
    const selector = Object.entries(fieldAt(service, ['spec', 'selector']) as Record<string, string>);
    const labelSelector = selector.map((pair) => pair.join('=')).join();
    const pods = await attempt(() =>
      client.list(PODS, { namespace: service.metadata.namespace, labelSelector, metadataOnly: true }),
    );
    return pods.known && pods.value.items.every(isTerminating) ? [objectKey(service)] : [];
  });
  return new Set(empty.flat());
}

/** Rejects where not even the CRDs can be listed. */
export async function scanCluster(cluster: Cluster, options: ScanOptions): Promise<ClusterScan> {
  const { objects, unseen } = await readFacts(cluster.client);
  const noCrds = unseen.get(kindKey(CRDS));
  if (noCrds !== undefined)
    throw new InputError(
      `cannot list CRDs: ${sentence(noCrds)} Ask for the right to list customresourcedefinitions.`,
    );
  const map = discoverOperators(factsAmong(objects));
  const counts = await tallyKinds(cluster, map, options);
  const { uninstalls, notes } = await findUninstalls(cluster, map, counts.tallies);
  return {
    map,
    tallies: counts.tallies,
    unseen: new Map([...counts.unseen, ...unseen]),
    uninstalls,
    withoutPods: await findWithoutPods(cluster.client, map.facts),
    notes: [...counts.notes, ...notes],
  };
}
