// What `status` looks at: one cluster, one runtime by way of its control plane, or the whole fleet.
import { probeLabelIn, probeWebhooks } from '../../webhooks/registration/probe.ts';
import { decodeKyma, type Kyma } from '../api/kinds.ts';
import { withEffectiveSpec } from '../api/kyma.ts';
import { MODULES_COMPONENT, RUNTIME_KYMA } from '../api/names.ts';
import { kindKey } from '../api/object.ts';
import { LEASES, MANIFESTS, VALIDATING_WEBHOOKS } from '../api/resources.ts';
import { isRenewed, type Lease } from '../controller/lease.ts';
import { componentName } from '../controller/shard.ts';
import { runtimeView } from '../fleet/decide/runtime-view.ts';
import { type KymaTarget, runtimeChoice } from '../fleet/kyma-target.ts';
import { listManifests } from '../fleet/scope.ts';
import { readRuntimeKyma } from '../fleet/sync/kyma.ts';
import { withRuntime } from '../fleet/with-runtime.ts';
import { unless } from '../kube/api-error.ts';
import type { Kubeconfig } from '../kube/config/credentials.ts';
import type { CommandSession } from '../modules/reader.ts';
import { type ClusterChoice, commandText, type WriteCommand } from '../problems/command.ts';
import { attempt } from '../problems/errors.ts';
import type { LifecycleView } from '../rules/contract.ts';
import { sentence } from '../text/wording.ts';
import { readStatus, reportOf, withBlockers, withFlags, withWarnings } from './observe.ts';
import { renderFleet, renderStatus } from './render.ts';
import { pending, type StatusReport } from './report.ts';

interface Output {
  json: unknown;
  text: string;
}

export interface StatusView {
  pollMs: number;
  /** The modules that are enabled or being removed. */
  modules(): Promise<string[]>;
  /** What `--wait` still waits for. */
  pending(): Promise<string[]>;
  report(): Promise<Output>;
}

// Manifests are in the control plane.
const MANIFEST_KIND = kindKey(MANIFESTS).toLowerCase();

const UNSEEN = 'Modwarden has not yet seen the last change of the Kyma. If that lasts, see whether it runs.';
const UNREAD = "the runtime cannot be read from here, so this is the control plane's record";

async function webhookOutage({ cluster, namespace }: CommandSession, shard?: string): Promise<string[]> {
  const name = componentName(shard);
  const label = probeLabelIn(await unless([403], cluster.client.get(VALIDATING_WEBHOOKS, { name })));
  const probe = label ? await probeWebhooks(cluster.client, namespace, label) : undefined;
  return probe?.reason === 'WebhookDown'
    ? [`Modwarden is down, so nothing moves on and the Kyma cannot be edited: ${probe.message}`]
    : [];
}

/** Without webhooks to probe, only the Lease shows that no replica runs. */
async function missingLeader({ cluster, namespace }: CommandSession): Promise<string[]> {
  // A runtime is managed from elsewhere.
  if (namespace === RUNTIME_KYMA.namespace) return [];
  const leases = await unless([403], cluster.client.list(LEASES, { namespace }));
  const isCores = ({ metadata }: Lease): boolean => metadata.name.startsWith(MODULES_COMPONENT);
  if (!leases || leases.items.some((lease) => isCores(lease) && isRenewed(lease))) return [];
  return [
    `No Modwarden seems to run for the namespace ${namespace}, so this may be out of date. Check --namespace, or start it.`,
  ];
}

function present(session: CommandSession, seen: StatusReport, outage: string[], module?: string): Output {
  const behind = outage.length === 0 && seen.kyma && !seen.kyma.upToDate && !seen.kyma.paused;
  const problems = [...seen.problems, ...outage, ...(behind ? [UNSEEN] : [])];
  const json = withFlags({ ...seen, problems }, session.choice);
  return { json, text: renderStatus(json, session, module) };
}

function names({ modules }: StatusReport): string[] {
  return modules.map(({ name }) => name);
}

function oneClusterView(session: CommandSession, module: string | undefined): StatusView {
  const { lifecycle, cluster, choice } = session;
  return {
    pollMs: 250,
    modules: async () => names(await readStatus(lifecycle)),
    pending: async () => pending(withFlags(await readStatus(lifecycle, module), choice), module),
    async report() {
      const write: WriteCommand = (command) => commandText(command, choice);
      const report = await withWarnings(await readStatus(lifecycle, module), lifecycle);
      const seen = await withBlockers(report, lifecycle, cluster, write);
      const outage = await webhookOutage(session);
      return present(session, seen, outage.length > 0 ? outage : await missingLeader(session), module);
    },
  };
}

function runtimeStatusView(
  session: CommandSession,
  { metadata: { name } }: Kyma,
  module: string | undefined,
  kubeconfigs: readonly Kubeconfig[],
): StatusView {
  const { lifecycle, namespace, choice } = session;
  const { client } = session.cluster;
  const writeFor = (server: string): WriteCommand => {
    const runtime = runtimeChoice(choice, kubeconfigs, server);
    return (command) =>
      commandText(command, command[0] === 'kubectl' && !command.includes(MANIFEST_KIND) ? runtime : choice);
  };
  /** Only the runtime's own Kyma tells whether its last edit was seen. Without it, the control plane's record is shown. */
  const look = async (depth: 'summary' | 'blockers'): Promise<StatusReport> => {
    const kyma = await lifecycle.kyma(name);
    if (!kyma) return { modules: [], problems: [] };
    const record = (of: Kyma): LifecycleView =>
      runtimeView(of, lifecycle, () => listManifests(client, namespace, name));
    const seen = await attempt(() =>
      withRuntime(client, kyma, async (runtime) => {
        const live = await readRuntimeKyma(runtime.client);
        // Read again, since the control plane's status is written before the runtime's.
        const view = record((await lifecycle.kyma(name)) ?? kyma);
        const report = await readStatus(view, module);
        const taken = !live || decodeKyma(live).status?.observedGeneration === live.metadata.generation;
        const state = report.kyma && { ...report.kyma, upToDate: report.kyma.upToDate && taken };
        const whole = { ...report, kyma: state, runtime: await runtime.client.server() };
        return depth === 'summary'
          ? whole
          : withBlockers(await withWarnings(whole, view), view, runtime, writeFor(whole.runtime));
      }),
    );
    const report = seen.known ? seen.value : await readStatus(record(kyma), module);
    const problems = [...report.problems, ...(seen.known ? [] : [`${UNREAD}: ${sentence(seen.reason)}`])];
    return { ...report, kyma: report.kyma && { ...report.kyma, name, namespace }, problems };
  };
  return {
    pollMs: 250,
    modules: async () => ((await lifecycle.kyma(name))?.status?.modules ?? []).map((known) => known.name),
    pending: async () => pending(withFlags(await look('summary'), choice), module),
    async report() {
      const shard = (await lifecycle.kyma(name))?.status?.runtime?.shard;
      return present(session, await look('blockers'), await webhookOutage(session, shard), module);
    },
  };
}

function fleetView(session: CommandSession, module: string | undefined): StatusView {
  const reports = (kymas: readonly Kyma[], only?: string): StatusReport[] =>
    kymas.map((kyma) => reportOf(withEffectiveSpec(kyma), [], only));
  const { lifecycle, choice } = session;
  const choiceOf = ({ kyma }: StatusReport): ClusterChoice => ({ ...choice, kyma: kyma?.name });
  return {
    pollMs: 1000,
    modules: async () => reports(await lifecycle.kymas()).flatMap(names),
    pending: async () =>
      reports(await lifecycle.kymas(), module).flatMap((report) =>
        pending(withFlags(report, choiceOf(report)), module).map((line) => `${report.kyma?.name}: ${line}`),
      ),
    async report() {
      const kymas = await lifecycle.kymas();
      const shards = [...new Set(kymas.map(({ status }) => status?.runtime?.shard))];
      const problems = (await Promise.all(shards.map((shard) => webhookOutage(session, shard)))).flat();
      const runtimes = reports(kymas, module);
      const flagged = runtimes.map((report) => withFlags(report, choiceOf(report)));
      return {
        json: { runtimes: flagged, problems },
        text: renderFleet({ runtimes, problems }, session, module),
      };
    },
  };
}

export function viewOf(
  session: CommandSession,
  target: KymaTarget,
  module: string | undefined,
  kubeconfigs: readonly Kubeconfig[],
): StatusView {
  if (target.is === 'here') return oneClusterView(target.session, module);
  return target.is === 'runtime'
    ? runtimeStatusView(session, target.kyma, module, kubeconfigs)
    : fleetView(session, module);
}
