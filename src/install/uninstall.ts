// Removes Modwarden and leaves its modules running. It needs no running server, and may be run again.
import { setTimeout as sleep } from 'node:timers/promises';
import { describeObject } from '../api/describe.ts';
import {
  type ComponentName,
  FINALIZER,
  installedName,
  MODULES_COMPONENT,
  secretNames,
} from '../api/names.ts';
import { fieldAt, hasFinalizer, type KubeObject, listAt, objectKey, refOf } from '../api/object.ts';
import {
  DEPLOYMENTS,
  isLifecycleKind,
  KYMAS,
  LEASES,
  MANIFESTS,
  MODULE_RELEASE_METAS,
  MUTATING_WEBHOOKS,
  type Resource,
  SECRETS,
  SLOS,
  VALIDATING_WEBHOOKS,
} from '../api/resources.ts';
import { uniqueBy } from '../base/collections.ts';
import { type Lease, leaseFor, UNINSTALLER } from '../controller/lease.ts';
import { componentName, isComponentName } from '../controller/shard.ts';
import { isConflict, unless } from '../kube/api-error.ts';
import type { Cluster } from '../kube/cluster.ts';
import { InputError } from '../problems/errors.ts';
import { isSharedByShards, serverObjects } from './objects.ts';

const OUR_FINALIZERS: [Resource, string][] = [
  [KYMAS, FINALIZER.kyma],
  [MANIFESTS, FINALIZER.manifest],
  [MODULE_RELEASE_METAS, FINALIZER.mandatoryModule],
];
const ATTEMPTS = 10;
// For a running leader to see that it has lost the Lease, and the API server that the webhooks are gone.
const SETTLE_MS = 1000;

export interface InstalledObjects {
  webhooks: KubeObject[];
  server: KubeObject[];
  /** Objects that have a finalizer of ours. */
  held: KubeObject[];
}

async function present(
  cluster: Cluster,
  wanted: readonly { resource: Resource; name: string; namespace?: string }[],
): Promise<KubeObject[]> {
  const found = await Promise.all(wanted.map(({ resource, ...name }) => cluster.client.get(resource, name)));
  return found.filter((object) => object !== undefined);
}

async function withFinalizer(
  { client }: Cluster,
  namespace: string,
  [resource, finalizer]: [Resource, string],
): Promise<KubeObject[]> {
  // An add-on's objects are its tenants'.
  const scope = isLifecycleKind(resource) ? { namespace } : {};
  const list = await unless([404], client.list(resource, { ...scope, metadataOnly: true }));
  return (list?.items ?? []).filter((object) => hasFinalizer(object, finalizer));
}

function servedNamespace(configuration: KubeObject): unknown {
  const probe = listAt(configuration, ['webhooks']).find(
    (hook) => fieldAt(hook, ['name']) === 'probe.modwarden.dev',
  );
  return fieldAt(probe, ['namespaceSelector', 'matchExpressions', 0, 'values', 0]);
}

/** One component, or with a selector one shard of the core. */
export interface UninstallTarget {
  component: ComponentName;
  namespace: string;
  kymaSelector?: string;
}

function finalizersOf({ component, kymaSelector }: UninstallTarget): [Resource, string][] {
  if (component === 'slo') return [[SLOS, FINALIZER.ruler]];
  return component === 'modules' && kymaSelector === undefined ? OUR_FINALIZERS : [];
}

async function deploymentsOf(
  { client }: Cluster,
  { component, namespace, kymaSelector }: UninstallTarget,
): Promise<string[]> {
  if (component !== 'modules') return [installedName(component)];
  if (kymaSelector !== undefined) return [componentName(kymaSelector)];
  const lists = await Promise.all(
    [VALIDATING_WEBHOOKS, LEASES, DEPLOYMENTS].map((resource) =>
      client.list(resource, { namespace, metadataOnly: true }),
    ),
  );
  const names = lists.flatMap(({ items }) => items.map(({ metadata }) => metadata.name));
  return [...new Set([MODULES_COMPONENT, ...names.filter(isComponentName)])];
}

export async function findInstalled(
  cluster: Cluster,
  target: UninstallTarget,
  known?: readonly string[],
): Promise<InstalledObjects> {
  const { component, namespace } = target;
  const [names, whole] = [known ?? (await deploymentsOf(cluster, target)), target.kymaSelector === undefined];
  const webhooks = await present(
    cluster,
    names.flatMap((name) => [VALIDATING_WEBHOOKS, MUTATING_WEBHOOKS].map((resource) => ({ resource, name }))),
  );
  const objects = uniqueBy(
    names.flatMap((name) => serverObjects(component, namespace, name)),
    objectKey,
  ).filter((object) => whole || !isSharedByShards(object));
  const shipped = await Promise.all(objects.map((object) => cluster.read(refOf(object))));
  const server = shipped.filter((object) => object !== undefined);
  // These have the same names whatever the namespace, and belong to the installation that is really there.
  const claimed = [
    ...webhooks.map(servedNamespace),
    ...server.map((object) => fieldAt(object, ['subjects', 0, 'namespace'])),
  ];
  const other = claimed.find((name) => typeof name === 'string' && name !== namespace) as string | undefined;
  if (other !== undefined)
    throw new InputError(
      `Modwarden is installed in ${other}, and not in ${namespace}. Pass --namespace ${other}.`,
    );

  const secrets = await present(
    cluster,
    names.flatMap((name) =>
      Object.values(secretNames(name)).map((secret) => ({ resource: SECRETS, namespace, name: secret })),
    ),
  );
  const held = await Promise.all(
    finalizersOf(target).map((holder) => withFinalizer(cluster, namespace, holder)),
  );
  return { webhooks, server: [...server.toReversed(), ...secrets], held: held.flat() };
}

async function retryOnConflict(work: () => Promise<unknown>): Promise<void> {
  for (let attempts = 1; ; attempts++) {
    try {
      await work();
      return;
    } catch (error) {
      if (!isConflict(error) || attempts === ATTEMPTS) throw error;
    }
  }
}

export async function uninstall(
  cluster: Cluster,
  target: UninstallTarget,
  report: (done: string) => void,
): Promise<void> {
  const { client } = cluster;
  const { namespace } = target;
  const names = await deploymentsOf(cluster, target);
  const leases = names.map((name) => ({ namespace, name }));
  // A server that still ran would put back its webhooks and finalizers as fast as they go.
  for (const name of leases)
    await retryOnConflict(async () => {
      const old = await client.get<Lease>(LEASES, name);
      const mark = leaseFor(UNINSTALLER, name, old);
      // A namespace that is going or gone takes no Lease, and has no leader either.
      await (old ? client.update(LEASES, mark) : unless([403, 404], client.create(LEASES, mark)));
    });
  await sleep(SETTLE_MS);

  const { webhooks, server } = await findInstalled(cluster, target, names);
  const remove = async (objects: readonly KubeObject[]): Promise<void> => {
    for (const object of objects) {
      await cluster.delete(object, { unchanged: false });
      report(`deleted ${describeObject(object)}`);
    }
  };
  await remove(webhooks);
  await sleep(SETTLE_MS);
  await remove(server);
  for (const holder of finalizersOf(target)) {
    await retryOnConflict(async () => {
      for (const object of await withFinalizer(cluster, namespace, holder)) {
        await unless([404], client.setFinalizer(holder[0], object, holder[1], false));
        report(`released ${describeObject(object)}`);
      }
    });
  }
  for (const name of leases) await client.delete(LEASES, name);
}
