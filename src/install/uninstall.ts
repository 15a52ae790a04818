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
import { retryOnConflict, unless } from '../kube/api-error.ts';
import type { Cluster } from '../kube/cluster.ts';
import { InputError } from '../problems/errors.ts';
import { isSharedByShards, serverObjects } from './objects.ts';

/** A finalizer of ours, and the kind that it is put on. */
type Hold = [resource: Resource, finalizer: string];

const OUR_FINALIZERS: Hold[] = [
  [KYMAS, FINALIZER.kyma],
  [MANIFESTS, FINALIZER.manifest],
  [MODULE_RELEASE_METAS, FINALIZER.mandatoryModule],
];
const WEBHOOK_KINDS = [VALIDATING_WEBHOOKS, MUTATING_WEBHOOKS];
const ATTEMPTS = 10;
// For a running leader to see that it has lost the Lease, and the API server that the webhooks are gone.
const SETTLE_MS = 1000;

export interface InstalledObjects {
  webhooks: KubeObject[];
  server: KubeObject[];
  /** Objects that have a finalizer of ours. */
  held: KubeObject[];
}

async function present(reads: readonly Promise<KubeObject | undefined>[]): Promise<KubeObject[]> {
  return (await Promise.all(reads)).filter((object) => object !== undefined);
}

async function holding({ client }: Cluster, namespace: string, hold: Hold): Promise<KubeObject[]> {
  const [resource, finalizer] = hold;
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

function finalizersOf({ component, kymaSelector }: UninstallTarget): Hold[] {
  if (component === 'slo') return [[SLOS, FINALIZER.ruler]];
  return component === 'modules' && kymaSelector === undefined ? OUR_FINALIZERS : [];
}

async function deploymentsOf({ client }: Cluster, target: UninstallTarget): Promise<string[]> {
  const { component, namespace, kymaSelector } = target;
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
  const { client } = cluster;
  const { component, namespace, kymaSelector } = target;
  const names = known ?? (await deploymentsOf(cluster, target));
  const webhooks = await present(
    names.flatMap((name) => WEBHOOK_KINDS.map((kind) => client.get(kind, { name }))),
  );
  const shipped = names
    .flatMap((name) => serverObjects(component, namespace, name))
    .filter((object) => kymaSelector === undefined || !isSharedByShards(object));
  const server = await present(uniqueBy(shipped, objectKey).map((object) => cluster.read(refOf(object))));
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

  const ownSecrets = names.flatMap((name) => Object.values(secretNames(name)));
  const secrets = await present(ownSecrets.map((name) => client.get(SECRETS, { namespace, name })));
  const held = await Promise.all(finalizersOf(target).map((hold) => holding(cluster, namespace, hold)));
  return { webhooks, server: [...server.toReversed(), ...secrets], held: held.flat() };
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
    await retryOnConflict(ATTEMPTS, async () => {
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
  for (const hold of finalizersOf(target)) {
    await retryOnConflict(ATTEMPTS, async () => {
      for (const object of await holding(cluster, namespace, hold)) {
        await unless([404], client.setFinalizer(hold[0], object, hold[1], false));
        report(`released ${describeObject(object)}`);
      }
    });
  }
  for (const name of leases) await client.delete(LEASES, name);
}
