import { decodeKyma, type Kyma, type Manifest } from '../api/kinds.ts';
import { activeKyma, entryOf } from '../api/kyma.ts';
import { isMandatory, isRemoving, kymaOf, moduleOf } from '../api/manifest.ts';
import { CONDITION, templateName } from '../api/names.ts';
import { isTerminating, type KubeObject } from '../api/object.ts';
import { mapParallel } from '../base/map-parallel.ts';
import type { Cluster } from '../kube/cluster.ts';
import { progressOfManifest } from '../modules/kyma/decide/status.ts';
import { type ClusterChoice, forCluster, type WriteCommand } from '../problems/command.ts';
import { attempt } from '../problems/errors.ts';
import { problemText } from '../problems/problem.ts';
import { unknownAnnotations } from '../rules/annotations.ts';
import type { LifecycleView } from '../rules/contract.ts';
import { diagnose } from './diagnose.ts';
import type { ModuleReport, StatusReport } from './report.ts';

function modulesOf(kyma: Kyma): ModuleReport[] {
  const { spec, status } = kyma;
  const reported = (status?.modules ?? []).map((module) => {
    const { name, version, lastReadyVersion, channel, state, message } = module;
    return { name, version, lastReadyVersion, channel, state, message };
  });
  const unseen = (spec?.modules ?? [])
    .filter(({ name }) => !reported.some((module) => module.name === name))
    .map(({ name, channel = spec?.channel }) => ({ name, channel, state: 'Processing' as const }));

  return [...reported, ...unseen].map((module) => ({
    ...module,
    pinned: entryOf(kyma, module.name)?.version,
  }));
}

function mandatoryModuleOf(manifest: Manifest): ModuleReport {
  const { state, message } = progressOfManifest(manifest, isRemoving(manifest));
  const version = manifest.status?.installed?.version;
  return { name: moduleOf(manifest), version, mandatory: true, state, message };
}

const RUNTIME_WORK: readonly string[] = [
  CONDITION.runtime,
  CONDITION.crds,
  CONDITION.catalogue,
  CONDITION.webhooks,
];

export function reportOf(kyma: Kyma, manifests: readonly Manifest[], module?: string): StatusReport {
  const { name, namespace = '', generation } = kyma.metadata;
  const { state = '', observedGeneration, conditions = [] } = kyma.status ?? {};
  const [paused, mandatory, runtime] = [CONDITION.paused, CONDITION.mandatory, CONDITION.runtime].map(
    (type) => conditions.find((c) => c.type === type),
  );
  const listed = modulesOf(kyma);
  const unlisted = manifests
    .filter((manifest) => isMandatory(manifest) && kymaOf(manifest) === name)
    .filter((manifest) => !listed.some((known) => known.name === moduleOf(manifest)));
  const all = [...listed, ...unlisted.map(mandatoryModuleOf)];
  // One that cannot be resolved has no Manifest to show it.
  const unseen = mandatory?.reason === 'Error' && !all.some((m) => m.mandatory && m.state === 'Error');
  const undone = conditions.filter(({ type, status }) => RUNTIME_WORK.includes(type) && status !== 'True');
  const flags = {
    paused: paused && true,
    outOfReach: runtime?.reason === 'Error' || undefined,
    terminating: isTerminating(kyma) || undefined,
  };
  return {
    kyma: { name, namespace, state, upToDate: observedGeneration === generation, ...flags },
    modules: all.filter((known) => module === undefined || known.name === module),
    problems: [
      ...[...(paused ? [paused] : []), ...undone].map(({ message }) => message),
      ...(unseen ? [`mandatory ${mandatory.message}`] : []),
    ],
  };
}

/** What the Kyma's status says, at the cost of one request, and one more where there are mandatory modules. */
export async function readStatus(lifecycle: LifecycleView, module?: string): Promise<StatusReport> {
  const found = activeKyma(await lifecycle.kymas());
  if (!found) return { modules: [], problems: [] };
  const kyma = decodeKyma(found);
  const mandatory = kyma.status?.conditions?.some(({ type }) => type === CONDITION.mandatory);
  return reportOf(kyma, mandatory ? await lifecycle.manifests() : [], module);
}

/** Adds what blocks each removal. */
export async function withBlockers(
  report: StatusReport,
  lifecycle: LifecycleView,
  cluster: Cluster,
  write: WriteCommand,
): Promise<StatusReport> {
  const { kyma } = report;
  const manifests = report.modules.length === 0 ? [] : await lifecycle.manifests();
  const removals = manifests.filter((manifest) => isRemoving(manifest) && kymaOf(manifest) === kyma?.name);
  const modules = report.modules.map(async (module) => {
    const manifest = removals.find((removal) => moduleOf(removal) === module.name);
    const blocked = manifest && (await diagnose(cluster, manifest, manifests, write));
    // Enabling a module again does nothing for a Kyma that is being deleted.
    return { ...module, blocked: blocked && kyma?.terminating ? { ...blocked, toKeep: [] } : blocked };
  });
  return { ...report, modules: await Promise.all(modules) };
}

/** Adds what is wrong with the annotations of the Kyma and of its modules' objects. Those that cannot be read are left out. */
export async function withWarnings(report: StatusReport, lifecycle: LifecycleView): Promise<StatusReport> {
  const isShown = (name: string): boolean => report.modules.some((module) => module.name === name);
  const reads: (() => Promise<(KubeObject | undefined)[]>)[] = [
    async () => (await lifecycle.kymas()).filter(({ metadata }) => metadata.name === report.kyma?.name),
    async () => (await lifecycle.manifests()).filter((manifest) => isShown(moduleOf(manifest))),
    async () => (await lifecycle.releaseMetas()).filter(({ metadata }) => isShown(metadata.name)),
    () =>
      mapParallel(report.modules, async ({ name, version }) =>
        version ? lifecycle.template(templateName(name, version)) : undefined,
      ),
  ];
  const lists = await Promise.all(reads.map((read) => attempt(read)));
  const objects = lists.flatMap((list) => (list.known ? list.value : []));
  const warnings = objects.flatMap((object) => (object ? unknownAnnotations(object) : []));
  return warnings.length === 0
    ? report
    : { ...report, warnings: warnings.map((warning) => problemText(warning)) };
}

/** Adds the flags that chose the cluster to the commands in the server's messages. */
export function withFlags(report: StatusReport, choice: ClusterChoice): StatusReport {
  return {
    ...report,
    modules: report.modules.map((m) => ({ ...m, message: m.message && forCluster(m.message, choice) })),
    problems: report.problems.map((problem) => forCluster(problem, choice)),
  };
}
