// The part of `check` that uses the network: `--cluster` and `--fetch`.
import { kindOf, type KubeObject } from '../api/object.ts';
import { isLifecycleKind } from '../api/resources.ts';
import { check, type CheckOptions, type Inspector } from '../check/check.ts';
import type { Result } from '../check/result.ts';
import { FETCH_RULES, upgradeDryRun } from '../check/upgrade-dry-run.ts';
import { clusterView, type CommandSession } from '../modules/reader.ts';
import type { FetchSettings } from '../sources/fetch-manifest.ts';
import { ManifestStore, readChunks } from '../sources/manifest-store.ts';
import { withCluster } from './connect.ts';
import { type FetchFlags, fetchSettings } from './fetch-settings.ts';
import type { ClusterFlags } from './options.ts';

export interface OnlineFlags extends ClusterFlags, FetchFlags {
  cluster?: boolean;
  fetch?: boolean;
  contract?: string[];
}

export function isFetchOverride(text: string): boolean {
  return FETCH_RULES.some(({ id }) =>
    ['deny', 'warn', 'off'].some((severity) => text === `${id}=${severity}`),
  );
}

// Offline verdicts can be wrong, so a pipeline needs a way past one.
function overridden(inspector: Inspector, overrides: readonly string[]): Inspector {
  const chosen = new Map(overrides.map((text) => text.split('=') as [string, string]));
  const inForce = ({ id }: { id: string }): boolean => chosen.get(id) !== 'off';
  return {
    rules: inspector.rules.filter(inForce),
    async inspect(changes) {
      const { findings, skipped, notes } = await inspector.inspect(changes);
      const graded = findings
        .filter(inForce)
        .map((f) => (chosen.get(f.id) === 'warn' ? { ...f, severity: 'warn' as const } : f));
      return { findings: graded, skipped: skipped.filter(inForce), notes };
    },
  };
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
  return overridden(upgradeDryRun(fetchSettings(flags, store)), flags.contract ?? []);
}

export function checkOnline(options: CheckOptions, flags: OnlineFlags): Promise<Result> {
  const { head, base, settings } = options;
  const judge = async (session?: CommandSession): Promise<Result> => {
    const objects = [...head.documents, ...(base?.documents ?? [])].map(({ object }) => object);
    const live = session && clusterView(settings, session.cluster, session.lifecycle);
    const inspector = flags.fetch ? fetchInspector(flags, objects, session) : undefined;
    return check({ ...options, live, inspector, choice: session?.choice });
  };
  // A cluster may run an add-on without the core.
  const own = head.documents.filter(({ ours }) => ours);
  const addOnsAlone = own.length > 0 && !own.some(({ object }) => isLifecycleKind(kindOf(object)));
  return flags.cluster ? withCluster(flags, judge, addOnsAlone ? 'optional' : 'needed') : judge();
}
