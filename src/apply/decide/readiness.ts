import { isWorkload } from '../../api/inventory.ts';
import {
  fieldAt,
  type GroupKind,
  isTerminating,
  kindOf,
  type KubeObject,
  listAt,
  sameKind,
} from '../../api/object.ts';
import { JOBS } from '../../api/resources.ts';
import { type LabelSelector, selectorText } from '../../api/selector.ts';
import { oneLine } from '../../text/wording.ts';

interface Workload extends KubeObject {
  spec?: {
    replicas?: number;
    selector?: LabelSelector;
    updateStrategy?: { type?: string; rollingUpdate?: { partition?: number } };
  };
  status?: {
    observedGeneration?: number;
    replicas?: number;
    updatedReplicas?: number;
    availableReplicas?: number;
    desiredNumberScheduled?: number;
    updatedNumberScheduled?: number;
    numberAvailable?: number;
    conditions?: { type: string; status: string; reason?: string; message?: string }[];
  };
}

export interface Health {
  /** Some replica runs, of whichever version. */
  available: boolean;
  rollout: 'done' | 'under way' | 'stalled';
  /** Completes a sentence that starts with the object's name. */
  detail: string;
}

interface Counts {
  wanted: number;
  updated: number;
  available: number;
  /** Old pods of a rolling update count here too. */
  total: number;
}

function daemonCounts({ status = {} }: Workload): Counts {
  const { desiredNumberScheduled: wanted = 0, updatedNumberScheduled = 0, numberAvailable = 0 } = status;
  return { wanted, updated: updatedNumberScheduled, available: numberAvailable, total: wanted };
}

function replicaCounts({ spec = {}, status = {} }: Workload): Counts {
  const { updatedReplicas: updated = 0, availableReplicas: available = 0, replicas: total = 0 } = status;
  return { wanted: spec.replicas ?? 1, updated, available, total };
}

// Pods that the strategy leaves on the old version are not waited for.
function heldBack({ spec }: Workload, { wanted }: Counts): number {
  const { type, rollingUpdate } = spec?.updateStrategy ?? {};
  return type === 'OnDelete' ? wanted : (rollingUpdate?.partition ?? 0);
}

function workloadHealth(workload: Workload): Health {
  const counts = workload.kind === 'DaemonSet' ? daemonCounts(workload) : replicaCounts(workload);
  const { wanted, updated, available, total } = counts;
  const { observedGeneration = 0, conditions = [] } = workload.status ?? {};
  const current = observedGeneration >= (workload.metadata.generation ?? 0);
  const health = { available: available > 0, detail: `has ${available} of ${wanted} replicas available` };

  const stall = conditions.find((c) => c.type === 'Progressing' && c.reason === 'ProgressDeadlineExceeded');
  // It passes by itself where, for example, the ServiceAccount came a moment later.
  const refusal = conditions.find((c) => c.type === 'ReplicaFailure' && c.status === 'True');
  const refused =
    refusal && `cannot create its pods: ${oneLine(refusal.message ?? refusal.reason ?? '', 400)}`;
  if (current && stall)
    return { ...health, rollout: 'stalled', detail: refused ?? `is stuck: ${stall.message}` };
  const rolledOut = current && updated + heldBack(workload, counts) >= wanted && total <= wanted;
  if (refused !== undefined) return { ...health, rollout: 'under way', detail: refused };
  if (available < wanted) return { ...health, rollout: 'under way' };
  return rolledOut
    ? { ...health, rollout: 'done' }
    : { ...health, rollout: 'under way', detail: 'is rolling out' };
}

export function podSelectorOf(workload: KubeObject): string | undefined {
  return selectorText((workload as Workload).spec?.selector ?? {}) || undefined;
}

interface ContainerStatus {
  name: string;
  ready?: boolean;
  restartCount?: number;
  state?: { waiting?: { reason?: string } };
}

interface Pod extends KubeObject {
  status?: { containerStatuses?: ContainerStatus[]; initContainerStatuses?: ContainerStatus[] };
}

const IMAGE_ERRORS = /^(ErrImagePull|ImagePullBackOff|InvalidImageName|ErrImageNeverPull)$/;

// Each pair of states that a pod swings between gets one wording, so that status does not swing with it.
function podProblem({ ready, restartCount = 0, state }: ContainerStatus): string | undefined {
  if (IMAGE_ERRORS.test(state?.waiting?.reason ?? '')) return 'cannot pull its image';
  return !ready && restartCount >= 3 ? 'keeps crashing' : undefined;
}

/** A StatefulSet or DaemonSet never reports that it is stuck, and a Deployment only after ten minutes. Its pods do. */
export function withPods(health: Health, pods: readonly Pod[]): Health {
  for (const { metadata, status } of pods.filter((pod) => !isTerminating(pod))) {
    const containers = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
    for (const container of containers) {
      const problem = podProblem(container);
      const detail = `is stuck: container ${container.name} of Pod ${metadata.name} ${problem}`;
      if (problem !== undefined) return { ...health, rollout: 'stalled', detail };
    }
  }
  return health;
}

function conditionOf(object: KubeObject, type: string, status: string): string | undefined {
  const found = listAt(object, ['status', 'conditions']).find(
    (c) => fieldAt(c, ['type']) === type && fieldAt(c, ['status']) === status,
  );
  const why = fieldAt(found, ['message']) ?? fieldAt(found, ['reason']);
  return found === undefined ? undefined : oneLine(typeof why === 'string' ? why : type, 400);
}

/** For an object of any kind, by kstatus's conventions. Undefined where it reports nothing amiss. */
export function troubleOf(object: KubeObject): Omit<Health, 'available'> | undefined {
  const observed = fieldAt(object, ['status', 'observedGeneration']);
  if (typeof observed === 'number' && observed < (object.metadata.generation ?? 0))
    return { rollout: 'under way', detail: 'has a change that its controller has not seen yet' };
  const failed = sameKind(kindOf(object), JOBS) ? conditionOf(object, 'Failed', 'True') : undefined;
  const [stalled, reconciling] = [
    conditionOf(object, 'Stalled', 'True'),
    conditionOf(object, 'Reconciling', 'True'),
  ];
  if (failed !== undefined) return { rollout: 'stalled', detail: `has failed: ${failed}` };
  if (stalled !== undefined) return { rollout: 'stalled', detail: `is stuck: ${stalled}` };
  return reconciling === undefined
    ? undefined
    : { rollout: 'under way', detail: `is not ready: ${reconciling}` };
}

/** A manager that is no workload counts as running unless its status says otherwise. */
export function healthOf(kind: GroupKind, object: KubeObject | undefined): Health {
  if (!object) return { available: false, rollout: 'under way', detail: 'does not exist' };
  if (isWorkload(kind)) return workloadHealth(object);
  const unready = conditionOf(object, 'Ready', 'False') ?? conditionOf(object, 'Ready', 'Unknown');
  const rest =
    unready === undefined
      ? { rollout: 'done' as const, detail: 'is ready' }
      : { rollout: 'under way' as const, detail: `is not ready: ${unready}` };
  return { available: unready === undefined, ...(troubleOf(object) ?? rest) };
}
