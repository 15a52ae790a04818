// Finds the operators of a cluster or of files: which workloads serve which CRDs, and which of them belong together.
import { fieldAt, listAt, objectKey, refKey } from '../../api/object.ts';
import { groupBy } from '../../base/collections.ts';
import { calledServices } from '../hooks.ts';
import { allows, type Grant, grantsIn } from '../rights.ts';
import { type Evidence, findServers, leadsTo, type Server, USING_VERBS } from '../serving.ts';
import type { CrdFact, Fact, Facts } from './facts.ts';
import { type Installer, installerText, sameInstaller } from './installer.ts';

/** A CRD, as one workload serves it. */
export interface Served {
  crd: CrdFact;
  evidence: Evidence;
  /** Set where its rights reach only these namespaces. Objects in others do not depend on it. */
  namespaces?: readonly string[];
}

export interface Manager {
  workload: Fact;
  serves: readonly Served[];
  grants: readonly Grant[];
}

export interface Operator {
  installer: Installer;
  managers: readonly Manager[];
  /** The other workloads that answer the admission webhooks for its kinds. */
  webhookServers: readonly Fact[];
}

export interface OperatorMap {
  facts: Facts;
  operators: readonly Operator[];
  /** By the CRD's name. An annotation may name a workload that does not exist. */
  servers: ReadonlyMap<string, readonly Server[]>;
  grantsOf: (workload: Fact) => Grant[];
}

// What makers and package managers put on everything that they ship together.
const SUITE_LABEL =
  /^(app|app\.kubernetes\.io\/(part-of|instance|name)|applyset\.kubernetes\.io\/part-of|kyma-project\.io\/module|operators\.coreos\.com\/.*)$/;

/** kubectl leaves no mark of an installation, and neither Helm's `crds/` nor Argo CD marks CRDs, so labels count too. */
export function cameTogether(crd: Fact, workload: Fact): boolean {
  if (crd.installer.name !== undefined && sameInstaller(crd.installer, workload.installer)) return true;
  if (crd.file !== undefined && crd.file === workload.file) return true;
  return Object.entries(crd.metadata.labels ?? {}).some(
    ([key, value]) => SUITE_LABEL.test(key) && workload.metadata.labels?.[key] === value,
  );
}

function reachOf({ spec }: CrdFact, evidence: Evidence, grants: readonly Grant[]): string[] | undefined {
  if (spec.scope !== 'Namespaced' || evidence === 'annotation' || evidence === 'conversion-webhook')
    return undefined;
  const namespaces = grants
    .filter(
      (grant) =>
        allows(grant, USING_VERBS, spec.group, spec.names.plural) ||
        allows(grant, USING_VERBS, spec.group, `${spec.names.plural}/status`),
    )
    .map(({ namespace }) => namespace);
  return namespaces.includes('') ? undefined : [...new Set(namespaces)];
}

function crdsServedBy(managers: readonly Manager[]): CrdFact[] {
  return managers.flatMap(({ serves }) => serves.map(({ crd }) => crd));
}

/** Managers of one installation that share a CRD are one operator. An API group says less: all of Kyma's share one. */
function linked(managers: readonly Manager[]): Manager[][] {
  return managers.reduce<Manager[][]>((operators, manager) => {
    const own = new Set(crdsServedBy([manager]));
    const related = operators.filter((others) => crdsServedBy(others).some((crd) => own.has(crd)));
    return [...operators.filter((others) => !related.includes(others)), [...related.flat(), manager]];
  }, []);
}

function matches(rule: unknown, { spec }: CrdFact): boolean {
  const kinds = listAt(rule, ['resources']).map((resource) => String(resource).split('/')[0]);
  return (
    listAt(rule, ['apiGroups']).includes(spec.group) &&
    (kinds.includes('*') || kinds.includes(spec.names.plural))
  );
}

function webhookServersOf(managers: readonly Manager[], { hooks, services, workloads }: Facts): Fact[] {
  const crds = crdsServedBy(managers);
  const isForItsKinds = (webhook: unknown): boolean =>
    listAt(webhook, ['rules']).some((rule) => crds.some((crd) => matches(rule, crd)));
  const called = hooks
    .flatMap((hook) => calledServices(hook).filter((_, at) => isForItsKinds(fieldAt(hook, ['webhooks', at]))))
    .flatMap((ref) =>
      ref && ref.namespace === managers[0]?.workload.metadata.namespace ? [refKey(ref)] : [],
    );
  const found = called.length === 0 ? [] : services.filter((service) => called.includes(objectKey(service)));
  return workloads.filter(
    (workload) =>
      found.some((service) => leadsTo(service, workload)) &&
      !managers.some((manager) => manager.workload === workload),
  );
}

export function discoverOperators(facts: Facts): OperatorMap {
  const grantsOf = grantsIn(facts.rbac);
  const servers = findServers({ ...facts, grantsOf, cameTogether });
  const served = groupBy(
    facts.crds.flatMap((crd) => (servers.get(crd.metadata.name) ?? []).map((server) => ({ crd, ...server }))),
    ({ workload }) => refKey(workload),
  );
  const managers = facts.workloads.flatMap((workload): Manager[] => {
    const found = served.get(objectKey(workload));
    if (!found) return [];
    const grants = grantsOf(workload);
    const serves = found.map(({ crd, evidence }) => ({
      crd,
      evidence,
      namespaces: reachOf(crd, evidence, grants),
    }));
    return [{ workload, serves, grants }];
  });
  const installations = groupBy(
    managers.toSorted((a, b) => objectKey(a.workload).localeCompare(objectKey(b.workload), 'en')),
    ({ workload }) => `${workload.metadata.namespace} ${installerText(workload.installer)}`,
  );
  const operators = [...installations.values()].flatMap((together) =>
    linked(together).map((own) => ({
      installer: together[0].workload.installer,
      managers: own,
      webhookServers: webhookServersOf(own, facts),
    })),
  );
  return { facts, operators, servers, grantsOf };
}

export function workloadsOf({ managers, webhookServers }: Operator): Fact[] {
  return [...managers.map(({ workload }) => workload), ...webhookServers];
}

/** The installers of a CRD and of the workloads that serve it. */
export function installersOf(crd: Fact, { operators }: OperatorMap): Installer[] {
  const serving = operators.filter(({ managers }) =>
    managers.some(({ serves }) => serves.some((served) => served.crd.metadata.name === crd.metadata.name)),
  );
  return [crd.installer, ...serving.map(({ installer }) => installer)];
}
