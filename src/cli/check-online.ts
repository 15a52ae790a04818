// The part of `check` that uses the network: `--cluster` and `--fetch`.
import { isCrd } from '../api/inventory.ts';
import { kindOf, type KubeObject } from '../api/object.ts';
import { isLifecycleKind } from '../api/resources.ts';
import { check } from '../check/check.ts';
import { operatorInspector } from '../check/operators/judge.ts';
import type { CheckOptions, Inspector } from '../check/options.ts';
import type { Result } from '../check/result.ts';
import { FETCH_RULES, upgradeDryRun } from '../check/upgrade-dry-run.ts';
import { clusterView, type CommandSession } from '../modules/reader.ts';
import { liveOperators, readFacts } from '../operators/reader.ts';
import { discoverOperators } from '../protection/operators/discover.ts';
import { factsAmong } from '../protection/operators/facts.ts';
import type { FetchSettings } from '../sources/fetch-manifest.ts';
import { ManifestStore, readChunks } from '../sources/manifest-store.ts';
import { firstFew } from '../text/wording.ts';
import { withCluster } from './connect.ts';
import { type FetchFlags, fetchSettings } from './fetch-settings.ts';
import type { ClusterFlags } from './options.ts';

export interface OnlineFlags extends ClusterFlags, FetchFlags {
  cluster?: boolean;
  fetch?: boolean;
}

/** `objects` are those of the files, among which `publish -o yaml` may have put a stored manifest. */
function fetchInspector(
  flags: OnlineFlags,
  objects: readonly KubeObject[],
  session?: CommandSession,
): Inspector {
  const live = session && new ManifestStore(session.cluster.client, session.namespace);
  const inFiles = async (name: string): Promise<KubeObject | undefined> =>
    objects.find(({ kind, metadata }) => kind === 'Secret' && metadata.name === name);
  const store: FetchSettings['store'] = {
    read: async (digest) => (await readChunks(digest, inFiles)) ?? live?.read(digest),
  };
  return upgradeDryRun(fetchSettings(flags, store, session));
}

export { FETCH_RULES };

async function inspectOperators(
  options: CheckOptions,
  { cluster }: CommandSession,
): Promise<CheckOptions['operators']> {
  const { head, base } = options;
  // A cluster is asked about its operators only where the change could concern one.
  if (
    ![...head.documents, ...(base?.documents ?? [])].some(
      ({ ours, object }) => !ours && (base || isCrd(kindOf(object))),
    )
  )
    return options.operators;
  const { objects: facts, unseen } = await readFacts(cluster.client);
  const reader = liveOperators(cluster, async () => discoverOperators(factsAmong(facts)), Infinity);
  if (unseen.size === 0) return operatorInspector(options, { facts, reader, objects: cluster.live });
  const offline = operatorInspector(options);
  const note = `operators are judged from the files alone, since these cannot be listed in the cluster: ${firstFew([...unseen.keys()])}.`;
  return {
    ...offline,
    async inspect(changed) {
      const found = await offline.inspect(changed);
      return { ...found, notes: [...found.notes, note] };
    },
  };
}

export function checkOnline(options: CheckOptions, flags: OnlineFlags): Promise<Result> {
  const { head, base, settings } = options;
  const judge = async (session?: CommandSession): Promise<Result> => {
    const objects = [...head.documents, ...(base?.documents ?? [])].map(({ object }) => object);
    const live = session && clusterView(settings, session.cluster, session.lifecycle);
    const inspector = flags.fetch ? fetchInspector(flags, objects, session) : undefined;
    const operators = session ? await inspectOperators(options, session) : options.operators;
    return check({ ...options, live, inspector, operators, choice: session?.choice });
  };
  // A cluster may run an add-on without the core, or nothing of ours.
  const needsCore = [...head.documents, ...(base?.documents ?? [])].some(({ object }) =>
    isLifecycleKind(kindOf(object)),
  );
  return flags.cluster
    ? withCluster(flags, judge, needsCore || head.reviews.length > 0 ? 'needed' : 'optional')
    : judge();
}
