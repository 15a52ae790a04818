// The findings about finalizers that nothing will remove, and about deletions that do not end.

import { describeObject, describeRef, kubectl, removeFinalizers, summarise } from '../../api/describe.ts';
import { isContainer, isNamespace } from '../../api/inventory.ts';
import { ANNOTATION } from '../../api/names.ts';
import {
  fieldAt,
  foreignFinalizers,
  kindOf,
  type KubeObject,
  listAt,
  objectKey,
  refKey,
  refOf,
  sameKind,
} from '../../api/object.ts';
import { API_SERVICES } from '../../api/resources.ts';
import { crdDefining, type CrdFact, type Fact } from '../../protection/operators/facts.ts';
import { isPartOfModwarden } from '../../protection/operators/guarded.ts';
import { allows, mayDoAnything } from '../../protection/rights.ts';
import { firstFew, sentence } from '../../text/wording.ts';
import {
  type ClusterScan,
  describeSample,
  isScaledDown,
  kindKeyOf,
  type Mending,
  scaleUp,
  type ScanFinding,
  type Sample,
  unseenEvidence,
} from './survey.ts';

type Controller =
  | { state: 'running' | 'stopped'; workloads: Fact[] }
  /** `unrestricted` may write every kind, so one of those could still be it. */
  | { state: 'gone'; unrestricted: Fact[] }
  | { state: 'unknown' };

function controllerOf(crd: CrdFact | undefined, scan: ClusterScan): Controller {
  // Modwarden may run outside the cluster, and `status` says when it does not run at all.
  if (!crd || isPartOfModwarden(crd) || unseenEvidence(scan).length > 0) return { state: 'unknown' };
  const { servers, facts, grantsOf } = scan.map;
  const named = servers.get(crd.metadata.name)?.map(({ workload }) => refKey(workload));
  if (named?.length === 0) return { state: 'unknown' };
  // Where discovery has no answer, whoever may update the kind may also be the one that removes its finalizers.
  const workloads = facts.workloads.filter((workload) =>
    named
      ? named.includes(objectKey(workload))
      : grantsOf(workload).some(
          (grant) =>
            !grant.isForUsers && allows(grant, ['update', 'patch'], crd.spec.group, crd.spec.names.plural),
        ),
  );
  const running = workloads.filter((workload) => !isScaledDown(workload));
  if (running.length > 0) return { state: 'running', workloads: running };
  if (workloads.length > 0) return { state: 'stopped', workloads };
  return {
    state: 'gone',
    unrestricted: named ? [] : facts.workloads.filter((workload) => mayDoAnything(grantsOf(workload))),
  };
}

function namesOf(workloads: readonly Fact[]): string {
  return firstFew(workloads.map(describeObject));
}

function finalizersOf({ first }: Sample): string {
  const names = [...new Set(first.flatMap(({ metadata }) => metadata.finalizers ?? []))];
  return `the ${names.length === 1 ? 'finalizer' : 'finalizers'} ${firstFew(names)}`;
}

function mend(controller: Controller, { count, first }: Sample): Mending {
  if (controller.state === 'stopped') return scaleUp(controller.workloads);
  const better = {
    running: 'Look for the cause in its logs.',
    gone: 'Install the operator again.',
    unknown: 'Look for the cause in the logs of the controller that set it.',
  }[controller.state];
  const rest = count > first.length ? `. These are the first ${first.length}; scan again for the next` : '';
  return {
    advice: `${better} As a last resort, remove the finalizers, which skips the clean-up that they stand for${rest}`,
    commands: first.flatMap(removeFinalizers),
  };
}

function stateText(controller: Controller): string {
  if (controller.state === 'unknown') return '';
  if (controller.state !== 'gone')
    return ` Their operator is ${namesOf(controller.workloads)}${controller.state === 'stopped' ? ', which is scaled to zero' : ''}.`;
  const maybe =
    controller.unrestricted.length === 0
      ? ''
      : `, bar those that may write every kind: ${namesOf(controller.unrestricted)}`;
  return ` No workload was found that may update them${maybe}. If their operator does run, annotate the CRD ${ANNOTATION.servedBy}=Kind/namespace/name, or =none where it runs outside the cluster.`;
}

export function controllerFindings(scan: ClusterScan): ScanFinding[] {
  return scan.map.facts.crds.flatMap((crd): ScanFinding[] => {
    const finalized = scan.tallies.get(kindKeyOf(crd))?.finalized;
    if (!finalized?.count) return [];
    const controller = controllerOf(crd, scan);
    if (controller.state !== 'stopped' && controller.state !== 'gone') return [];
    return [
      {
        id: 'no-controller',
        severity: controller.state === 'gone' && controller.unrestricted.length > 0 ? 'warn' : 'deny',
        about: refOf(crd),
        message: `deleting ${describeSample(finalized)} would never end, because nothing removes ${finalizersOf(finalized)}.${stateText(controller)}`,
        ...mend(controller, finalized),
      },
    ];
  });
}

// What each finalizer of Kubernetes' own waits for.
const WAITS_FOR = new Map([
  [
    'kubernetes.io/pvc-protection',
    'Delete the pods that mount the claim; kubectl describe lists them under "Used By"',
  ],
  ['kubernetes.io/pv-protection', 'Delete the claim that is bound to the volume'],
  ['foregroundDeletion', 'Delete the objects that name it in their ownerReferences'],
]);

function mendWithoutOperator({ first }: Sample): Mending {
  const finalizers = first.flatMap(({ metadata }) => metadata.finalizers ?? []);
  if (finalizers.length > 0) {
    const known = finalizers.map((name) => WAITS_FOR.get(name)).find(Boolean);
    return { advice: known ?? 'Look for the cause in the logs of kube-controller-manager', commands: [] };
  }
  return {
    advice: 'Bring the node back. If it is shut down for good, delete without waiting for it',
    commands: first.map((pod) => kubectl('delete', [pod], '--force', '--grace-period=0')),
  };
}

function stuckFinding(first: KubeObject, what: string, cause: string, mending: Mending): ScanFinding {
  const message = `the deletion of ${what} has waited since ${first.metadata.deletionTimestamp}${cause}`;
  return { id: 'stuck-deletion', severity: 'deny', about: refOf(first), message, ...mending };
}

function stuckObjects(sample: Sample, scan: ClusterScan): ScanFinding[] {
  const [first] = sample.first;
  if (!first) return [];
  const controller = controllerOf(crdDefining(kindOf(first), scan.map.facts), scan);
  const holder = sample.first.some(({ metadata }) => metadata.finalizers?.length)
    ? finalizersOf(sample)
    : 'a kubelet';
  const needsOperator = sample.first.some((object) => foreignFinalizers(object).length > 0);
  const mending = needsOperator ? mend(controller, sample) : mendWithoutOperator(sample);
  return [
    stuckFinding(
      first,
      describeSample(sample),
      ` for ${holder}.${needsOperator ? stateText(controller) : ''}`,
      mending,
    ),
  ];
}

/** A Namespace or a CRD waits for what is in it. `deadApis` keep every Namespace from being emptied. */
function stuckContainer(
  container: KubeObject,
  deadApis: readonly ScanFinding[],
  scan: ClusterScan,
): ScanFinding[] {
  const { name } = container.metadata;
  const isInside = (object: KubeObject): boolean =>
    isNamespace(kindOf(container))
      ? object.metadata.namespace === name
      : crdDefining(kindOf(object), scan.map.facts)?.metadata.name === name;
  const inside = [...scan.tallies.values()]
    .map(({ stuck }) => stuck.first.filter(isInside))
    .filter((some) => some.length > 0);
  const apis = isNamespace(kindOf(container)) ? deadApis : [];
  const causes = [...inside.flatMap((first) => stuckObjects({ count: first.length, first }, scan)), ...apis];
  if (causes.length === 0 && foreignFinalizers(container).length > 0)
    return stuckObjects({ count: 1, first: [container] }, scan);
  const holders = [...inside.map((some) => summarise(some)), ...apis.map(({ about }) => describeRef(about))];
  const reported = listAt(container, ['status', 'conditions'])
    .filter((condition) => fieldAt(condition, ['status']) === 'True')
    .map((condition) => ` ${sentence(String(fieldAt(condition, ['message'])))}`);
  const advice = [...new Set(causes.map((cause) => cause.advice))].join('. ');
  return [
    stuckFinding(
      container,
      describeObject(container),
      holders.length > 0 ? ` for ${firstFew(holders)}.` : `.${reported.join('')}`,
      {
        advice:
          advice || 'Look for the cause with kubectl describe, and in the logs of kube-controller-manager',
        commands: causes.flatMap(({ commands }) => commands),
      },
    ),
  ];
}

export function stuckFindings(scan: ClusterScan, deadWebhooks: readonly ScanFinding[]): ScanFinding[] {
  const deadApis = deadWebhooks.filter(({ about }) => sameKind(about, API_SERVICES));
  return [...scan.tallies.values()].flatMap(({ stuck }) =>
    stuck.first.some((object) => isContainer(kindOf(object)))
      ? stuck.first.flatMap((container) => stuckContainer(container, deadApis, scan))
      : stuckObjects(stuck, scan),
  );
}
