import {
  decodeKyma,
  type Kyma,
  type Manifest,
  type ModuleReleaseMeta,
  type ModuleTemplate,
  readKyma,
  readManifest,
  readModuleReleaseMeta,
  readModuleTemplate,
} from '../api/kinds.ts';
import type { KubeObject } from '../api/object.ts';
import { KYMAS, MANIFESTS, MODULE_RELEASE_METAS, MODULE_TEMPLATES, type Resource } from '../api/resources.ts';
import { batched } from '../base/batched.ts';
import type { KubeClient } from '../kube/client.ts';
import { Cluster, wholeReader } from '../kube/cluster.ts';
import type { ClusterChoice } from '../problems/command.ts';
import type { Footprint } from '../protection/footprint.ts';
import type { ClusterView, LifecycleView, Settings } from '../rules/contract.ts';
import { footprintOf } from './manifest/decide/footprint.ts';

type Decode<T> = (object: KubeObject) => T;

/** Reads Modwarden's own objects, uncached. A kind whose CRD is gone has none. */
export interface LifecycleReader extends LifecycleView {
  kyma(name: string): Promise<Kyma | undefined>;
  manifest(name: string): Promise<Manifest | undefined>;
  templates(): Promise<ModuleTemplate[]>;
}

export function lifecycleReader(client: KubeClient, namespace: string): LifecycleReader {
  const reader = wholeReader(client);
  const all = async <T>(resource: Resource, decode: Decode<T>): Promise<T[]> =>
    (await reader.list(resource, namespace)).map(decode);
  const one = async <T>(resource: Resource, name: string, decode: Decode<T>): Promise<T | undefined> => {
    const object = await reader.get(resource, { namespace, name });
    return object && decode(object);
  };
  // Each module that is installed or removed asks for these several times, and they grow with the number of modules.
  const manifests = batched(() => all(MANIFESTS, readManifest));
  const kyma = batched<string, Kyma | undefined>(([name]) => one(KYMAS, name, decodeKyma));
  return {
    kymas: () => all(KYMAS, readKyma),
    // A removal rests on this, and an entry that is left out would look like a module that was disabled.
    kyma: (name) => kyma(name, name),
    manifests: async () => [...(await manifests('', undefined))],
    manifest: (name) => one(MANIFESTS, name, readManifest),
    releaseMetas: () => all<ModuleReleaseMeta>(MODULE_RELEASE_METAS, readModuleReleaseMeta),
    releaseMeta: (name) => one(MODULE_RELEASE_METAS, name, readModuleReleaseMeta),
    templates: () => all(MODULE_TEMPLATES, readModuleTemplate),
    template: (name) => one(MODULE_TEMPLATES, name, readModuleTemplate),
  };
}

/** What a command that a person runs has, once it has connected. */
export interface CommandSession {
  cluster: Cluster;
  lifecycle: LifecycleReader;
  namespace: string;
  /** The flags that chose the cluster. */
  choice: ClusterChoice;
}

/** What the contracts read of a cluster whose operators are these modules. */
export function clusterView(
  settings: Settings,
  { live, whole }: Pick<Cluster, 'live' | 'whole'>,
  lifecycle: LifecycleView,
): ClusterView {
  const footprints = async (): Promise<Footprint[]> => (await lifecycle.manifests()).map(footprintOf);
  return { ...settings, ...live, ...lifecycle, whole, footprints };
}
