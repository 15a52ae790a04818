// Which workloads are guarded against deletion, and for the objects of which CRDs.
import { isAnnotated, isTerminating, type KubeObject } from '../../api/object.ts';
import { ANNOTATION, MODULES_COMPONENT, RUNTIME_WEBHOOKS } from '../../api/names.ts';
import { CRD_LABEL } from '../../api/crds.ts';
import type { Grant } from '../rights.ts';
import { type Operator, type OperatorMap, type Served, workloadsOf } from './discover.ts';
import type { Fact, Facts } from './facts.ts';
import { replaces, stillServed } from './replacement.ts';
import { memoizeByObject } from '../../base/memoize.ts';

export interface Guarded {
  workload: Fact;
  /** It is needed while objects of these exist. */
  serves: readonly Served[];
  grants: readonly Grant[];
  /** It only answers the operator's admission webhooks. */
  isWebhookServer: boolean;
}

export function isPartOfModwarden({ metadata }: KubeObject): boolean {
  return metadata.labels?.[CRD_LABEL.key] === CRD_LABEL.value;
}

/** Whether the core would judge it, if the core runs. */
export function isOfCore(object: Fact): boolean {
  return object.installer.tool === 'modwarden' || isPartOfModwarden(object);
}

export function hasCore({ hooks, workloads }: Facts): boolean {
  return [...hooks, ...workloads].some(
    (object) =>
      !isTerminating(object) &&
      (object.metadata.name.startsWith(MODULES_COMPONENT) || object.metadata.name === RUNTIME_WEBHOOKS),
  );
}

function isLetGo(operator: Operator, coreRuns: boolean): boolean {
  return workloadsOf(operator).some(
    // `modwarden uninstall` takes care of the add-ons' objects.
    (workload) =>
      isAnnotated(workload, ANNOTATION.allowDeletion) ||
      isPartOfModwarden(workload) ||
      (coreRuns && isOfCore(workload)),
  );
}

function isOwned({ metadata }: KubeObject): boolean {
  return (metadata.ownerReferences ?? []).length > 0;
}

function findGuarded({ operators, facts, grantsOf }: OperatorMap): Guarded[] {
  const managers = operators.flatMap((operator) => operator.managers);
  // An operator's own workloads often share its rights, and go with the very object that they would wait for.
  const servedAtTop = new Set(
    managers
      .filter(({ workload }) => !isOwned(workload))
      .flatMap(({ serves }) => serves.map(({ crd }) => crd)),
  );
  const coreRuns = hasCore(facts);
  return operators
    .filter((operator) => !isLetGo(operator, coreRuns))
    .flatMap(({ managers: own, webhookServers }) => {
      const guarded = own.map((manager) => ({
        ...manager,
        serves: stillServed(manager, managers).filter(
          ({ crd }) => !isOwned(manager.workload) || !servedAtTop.has(crd),
        ),
        isWebhookServer: false,
      }));
      const serves = guarded.flatMap((manager) => manager.serves);
      const answering = webhookServers
        .filter((workload) => !webhookServers.some((other) => replaces(other, workload)))
        .map((workload) => ({ workload, serves, grants: grantsOf(workload), isWebhookServer: true }));
      return [...guarded, ...answering];
    })
    .filter(({ workload, serves }) => serves.length > 0 && !isTerminating(workload));
}

export const guardedIn = memoizeByObject(findGuarded);
