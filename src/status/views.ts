// What `status` looks at: one cluster, one runtime by way of its control plane, or the whole fleet.
import { probeLabelIn, probeWebhooks } from '../../webhooks/registration/probe.ts';
import { asKyma, type Kyma } from '../api/kinds.ts';
import { asFollowed } from '../api/kyma.ts';
import { MODULES_COMPONENT, RUNTIME_KYMA } from '../api/names.ts';
import { LEASES, VALIDATING_WEBHOOKS } from '../api/resources.ts';
import { isRenewed, type Lease } from '../controller/lease.ts';
import { componentName } from '../controller/shard.ts';
import { runtimeView } from '../fleet/decide/runtime-view.ts';
import { listManifests } from '../fleet/scope.ts';
import { readRuntimeKyma } from '../fleet/sync/kyma.ts';
import type { Target } from '../fleet/target.ts';
import { withRuntime } from '../fleet/with-runtime.ts';
import { unless } from '../kube/api-error.ts';
import type { Cluster } from '../kube/cluster.ts';
import type { CommandSession } from '../modules/reader.ts';
import { attempt } from '../problems/errors.ts';
import type { LifecycleView } from '../rules/contract.ts';
import { sentence } from '../text/wording.ts';
import { glance, inDepth, pictureOf } from './observe.ts';
import { renderFleet } from './render-fleet.ts';
import { renderStatus } from './render.ts';
import { type ModulePicture, pending, type Picture } from './report.ts';

export interface StatusView {
  pollMs: number;
  /** The modules that are enabled or being removed. */
  modules(): Promise<string[]>;
  /** What `--wait` still waits for. */
  pending(): Promise<string[]>;
  report(): Promise<{ json: unknown; text: string }>;
}

const UNSEEN = 'Modwarden has not yet seen the last change of the Kyma. If that lasts, see whether it runs.';

async function outageOf({ cluster, namespace }: CommandSession, shard?: string): Promise<string[]> {
  const label = probeLabelIn(
    await unless([403], cluster.client.get(VALIDATING_WEBHOOKS, { name: componentName(shard) })),
  );
  const probe = label ? await probeWebhooks(cluster.client, namespace, label) : undefined;
  return probe?.reason === 'WebhookDown'
    ? [`Modwarden is down, so nothing moves on and the Kyma cannot be edited: ${probe.message}`]
    : [];
}

/** With no webhook registered to fail, only the Lease tells that nobody is at work. */
async function absenceOf({ cluster, namespace }: CommandSession): Promise<string[]> {
  // A runtime is managed from elsewhere.
  if (namespace === RUNTIME_KYMA.namespace) return [];
  const leases = await unless([403], cluster.client.list(LEASES, { namespace }));
  const isCores = ({ metadata }: Lease): boolean => metadata.name.startsWith(MODULES_COMPONENT);
  if (!leases || leases.items.some((lease) => isCores(lease) && isRenewed(lease))) return [];
  return [
    `No Modwarden seems to run for the namespace ${namespace}, so this may be out of date. Check --namespace, or start it.`,
  ];
}

function withProblems(seen: Picture, outage: readonly string[]): Picture {
  const behind = outage.length === 0 && seen.kyma && !seen.kyma.upToDate && !seen.kyma.paused;
  return { ...seen, problems: [...seen.problems, ...outage, ...(behind ? [UNSEEN] : [])] };
}

function names({ modules }: Picture): string[] {
  return modules.map(({ name }) => name);
}

function fromControlPlane(module: ModulePicture, kyma: string): ModulePicture {
  if (!module.blocked) return module;
  const toKeep = module.blocked.toKeep.map((step) =>
    step.command.startsWith('modwarden ') ? { ...step, command: `${step.command} --kyma ${kyma}` } : step,
  );
  return { ...module, blocked: { ...module.blocked, toKeep } };
}

function clusterView(session: CommandSession, module: string | undefined): StatusView {
  const { lifecycle, cluster, namespace } = session;
  return {
    pollMs: 250,
    modules: async () => names(await glance(lifecycle, undefined)),
    pending: async () => pending(await glance(lifecycle, module), module),
    async report() {
      const [seen, outage] = [
        await inDepth(await glance(lifecycle, module), lifecycle, cluster),
        await outageOf(session),
      ];
      const json = withProblems(seen, outage.length > 0 ? outage : await absenceOf(session));
      return { json, text: renderStatus(json, namespace, module) };
    },
  };
}

function runtimeStatusView(
  session: CommandSession,
  { metadata: { name } }: Kyma,
  module: string | undefined,
): StatusView {
  const {
    lifecycle,
    cluster: { client },
    namespace,
  } = session;
  /** Only the runtime's own Kyma tells whether its last edit has been seen. Out of reach, the control plane's record must do. */
  const look = async (
    deepen?: (picture: Picture, view: LifecycleView, runtime: Cluster) => Promise<Picture>,
  ): Promise<Picture> => {
    const kyma = await lifecycle.kyma(name);
    if (!kyma) return { modules: [], problems: [] };
    const record = (of: Kyma): LifecycleView =>
      runtimeView(of, lifecycle, () => listManifests(client, namespace, name));
    const seen = await attempt(() =>
      withRuntime(client, kyma, async (runtime) => {
        const live = await readRuntimeKyma(runtime.client);
        // Read again, since the control plane's status is written before the runtime's.
        const view = record((await lifecycle.kyma(name)) ?? kyma);
        const picture = await glance(view, module);
        const taken = !live || asKyma(live).status?.observedGeneration === live.metadata.generation;
        const state = picture.kyma && { ...picture.kyma, upToDate: picture.kyma.upToDate && taken };
        const whole = { ...picture, kyma: state, runtime: await runtime.client.server() };
        return deepen ? deepen(whole, view, runtime) : whole;
      }),
    );
    const picture = seen.known ? seen.value : await glance(record(kyma), module);
    const problems = seen.known
      ? []
      : [
          `the runtime cannot be read from here, so this is the control plane's record: ${sentence(seen.reason)}`,
        ];
    return {
      ...picture,
      kyma: picture.kyma && { ...picture.kyma, name, namespace },
      modules: picture.modules.map((known) => fromControlPlane(known, name)),
      problems: [...picture.problems, ...problems],
    };
  };
  return {
    pollMs: 250,
    modules: async () => ((await lifecycle.kyma(name))?.status?.modules ?? []).map((known) => known.name),
    pending: async () => pending(await look(), module),
    async report() {
      const json = withProblems(
        await look(inDepth),
        await outageOf(session, (await lifecycle.kyma(name))?.status?.runtime?.shard),
      );
      return { json, text: renderStatus(json, namespace, module) };
    },
  };
}

function fleetView(session: CommandSession, module: string | undefined): StatusView {
  const pictures = (kymas: readonly Kyma[], only: string | undefined): Picture[] =>
    kymas.map((kyma) => pictureOf(asFollowed(kyma), [], only));
  const { lifecycle, namespace } = session;
  return {
    pollMs: 1000,
    modules: async () => pictures(await lifecycle.kymas(), undefined).flatMap(names),
    pending: async () =>
      pictures(await lifecycle.kymas(), module).flatMap((picture) =>
        pending(picture, module).map((line) => `${picture.kyma?.name}: ${line}`),
      ),
    async report() {
      const kymas = await lifecycle.kymas();
      const shards = [...new Set(kymas.map(({ status }) => status?.runtime?.shard))];
      const problems = (await Promise.all(shards.map((shard) => outageOf(session, shard)))).flat();
      const json = { runtimes: pictures(kymas, module), problems };
      return { json, text: renderFleet(json, namespace, module) };
    },
  };
}

export function viewOf(session: CommandSession, target: Target, module: string | undefined): StatusView {
  if (target.is === 'here') return clusterView(target.session, module);
  return target.is === 'runtime'
    ? runtimeStatusView(session, target.kyma, module)
    : fleetView(session, module);
}
