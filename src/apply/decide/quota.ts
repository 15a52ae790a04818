// What a release adds to the ResourceQuotas of its namespaces. A dry run tries each object alone, and pods not at all.
import {
  fieldAt,
  type KubeObject,
  listAt,
  objectKey,
  type ObjectRef,
  refKey,
  refOf,
} from '../../api/object.ts';
import { quantityOf } from '../../api/quantity.ts';
import { CLAIMS, type Resource } from '../../api/resources.ts';
import type { Target } from './plan.ts';

type Amounts = Map<string, number>;

const NAMED_COUNTS = new Set([
  'configmaps',
  'secrets',
  'services',
  'persistentvolumeclaims',
  'resourcequotas',
  'pods',
]);
const COMPUTE = /^(cpu|memory|ephemeral-storage)$/;

function times(amounts: [string, number][], factor: number): [string, number][] {
  return amounts.map(([name, amount]) => [name, amount * factor]);
}

function total(amounts: Iterable<[string, number]>): Amounts {
  const sums: Amounts = new Map();
  for (const [name, amount] of amounts) sums.set(name, (sums.get(name) ?? 0) + amount);
  return sums;
}

function usageOfClaim(claim: unknown): [string, number][] {
  const size = quantityOf(fieldAt(claim, ['spec', 'resources', 'requests', 'storage'])) ?? 0;
  const name = fieldAt(claim, ['spec', 'storageClassName']);
  const ofClass = typeof name === 'string' ? `${name}.storageclass.storage.k8s.io/` : undefined;
  const classed: [string, number][] = ofClass
    ? [
        [`${ofClass}requests.storage`, size],
        [`${ofClass}persistentvolumeclaims`, 1],
      ]
    : [];
  return [['requests.storage', size], ...classed];
}

function usageOfService(service: KubeObject): [string, number][] {
  const [type, ports] = [fieldAt(service, ['spec', 'type']), listAt(service, ['spec', 'ports']).length];
  const isBalancer = type === 'LoadBalancer';
  const hasNodePorts =
    type === 'NodePort' ||
    (isBalancer && fieldAt(service, ['spec', 'allocateLoadBalancerNodePorts']) !== false);
  return [
    ['services.loadbalancers', Number(isBalancer)],
    ['services.nodeports', hasNodePorts ? ports : 0],
  ];
}

// Init containers and a LimitRange's defaults are left out, so the sum is never too high.
function usageOfPod(spec: unknown): [string, number][] {
  return listAt(spec, ['containers']).flatMap((container) =>
    ['requests', 'limits'].flatMap((side) =>
      Object.entries(fieldAt(container, ['resources', side]) ?? {}).flatMap(([name, value]) => {
        const names =
          side === 'requests' && COMPUTE.test(name) ? [name, `${side}.${name}`] : [`${side}.${name}`];
        return names.map((key): [string, number] => [key, quantityOf(value) ?? 0]);
      }),
    ),
  );
}

/** What the pods of a workload use, once it is rolled out. */
function usageOfWorkload(object: KubeObject, live?: KubeObject): [string, number][] {
  if (object.kind !== 'Deployment' && object.kind !== 'StatefulSet') return [];
  const replicas = Number(fieldAt(object, ['spec', 'replicas']) ?? fieldAt(live, ['spec', 'replicas']) ?? 1);
  return times(
    [['pods', 1], ['count/pods', 1], ...usageOfPod(fieldAt(object, ['spec', 'template', 'spec']))],
    replicas,
  );
}

function usageOf(object: KubeObject, { group, plural }: Resource, live?: KubeObject): [string, number][] {
  const counts: [string, number][] = [[`count/${plural}${group && `.${group}`}`, 1]];
  if (group !== '') return [...counts, ...(group === 'apps' ? usageOfWorkload(object, live) : [])];
  if (NAMED_COUNTS.has(plural)) counts.push([plural, 1]);
  if (object.kind === 'Service') return [...counts, ...usageOfService(object)];
  if (object.kind === 'Pod') return [...counts, ...usageOfPod(fieldAt(object, ['spec']))];
  return object.kind === CLAIMS.kind ? [...counts, ...usageOfClaim(object)] : counts;
}

export interface QuotaWrite {
  target: Target;
  live?: KubeObject;
}

export interface Shortfall {
  quota: ObjectRef;
  resource: string;
  /** What the limit would have to be. */
  needed: number;
  hard: unknown;
}

/**
 * For the writes to one namespace. What a release drops is pruned only after all is applied, so it makes no room,
 * except for pods: those are created when there is room.
 */
export function shortfallsOf(
  quotas: readonly KubeObject[],
  writes: readonly QuotaWrite[],
  dropped: readonly KubeObject[],
): Shortfall[] {
  const growth = total([
    ...writes.flatMap(({ target: { object, resource }, live }) => [
      ...usageOf(object, resource, live),
      ...times(live ? usageOf(live, resource) : [], -1),
    ]),
    ...times(
      dropped.flatMap((object) => usageOfWorkload(object)),
      -1,
    ),
  ]);
  return quotas.flatMap((quota) => {
    // Which pods a scope selects depends on more than the manifest says.
    if (listAt(quota, ['spec', 'scopes']).length > 0 || fieldAt(quota, ['spec', 'scopeSelector'])) return [];
    const shipped = writes.find(({ target }) => refKey(target.ref) === objectKey(quota))?.target.object;
    return Object.entries(fieldAt(shipped ?? quota, ['spec', 'hard']) ?? {}).flatMap(([resource, hard]) => {
      const more = growth.get(resource) ?? 0;
      const needed = Number(
        (more + (quantityOf(fieldAt(quota, ['status', 'used', resource])) ?? 0)).toFixed(3),
      );
      return more > 1e-9 && needed > (quantityOf(hard) ?? Infinity)
        ? [{ quota: refOf(quota), resource, needed, hard }]
        : [];
    });
  });
}

export function quantityText(amount: number): string {
  const unit = (['Ti', 'Gi', 'Mi'] as const)
    .map((name, at) => ({ name, size: 1024 ** (4 - at) }))
    .find(({ size }) => amount > 0 && amount % size === 0);
  return unit ? `${amount / unit.size}${unit.name}` : String(amount);
}
