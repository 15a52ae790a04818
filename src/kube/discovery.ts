import { type GroupKind, kindKey, splitApiVersion } from '../api/object.ts';
import {
  canBeCustom,
  type Crd,
  crdNameOf,
  CRDS,
  isEstablished,
  type Resource,
  servedBy,
} from '../api/resources.ts';
import { batched } from '../base/batched.ts';
import { uniqueBy } from '../base/collections.ts';
import { attempt, messageOf } from '../problems/errors.ts';
import { unless } from './api-error.ts';
import type { KubeClient } from './client.ts';
import { groupPath } from './paths.ts';

interface ApiGroup {
  name: string;
  versions: { version: string }[];
}

interface ApiResourceList {
  resources: { name: string; kind: string; namespaced: boolean; verbs: string[] }[] | null;
}

type Discovered = Resource & { verbs: string[] };

/** Finds out where kinds are served. What it finds is remembered; that something is missing never is. */
export class Discovery {
  readonly #client: KubeClient;
  readonly #known = new Map<string, Resource>();
  readonly #crdNames = batched(async () => {
    const { items } = await this.#client.list(CRDS, {
      metadataOnly: true,
      trim: ({ apiVersion, kind, metadata: { name } }) => ({ apiVersion, kind, metadata: { name } }),
    });
    return items.map(({ metadata }) => metadata.name);
  });
  // A manifest's kinds are looked up all at once, and most are in a few groups.
  readonly #shared = batched<string, unknown>(([path]) => this.#client.getPath(path));

  constructor(client: KubeClient) {
    this.#client = client;
  }

  /** Drops what is remembered of a group, after one of its CRDs changed or a request to it failed. */
  forget(group: string): void {
    for (const [key, resource] of this.#known) if (resource.group === group) this.#known.delete(key);
  }

  /** The resource that takes objects of this apiVersion and kind. */
  served({ apiVersion, kind }: { apiVersion: string; kind: string }): Promise<Resource | undefined> {
    const { group, version } = splitApiVersion(apiVersion);
    return this.#remembered(`version ${apiVersion}/${kind}`, async () => {
      const found = (await this.resourcesOf(group, version)).find((resource) => resource.kind === kind);
      if (found) return found;
      const crd = await this.#searchCrds({ group, kind });
      return crd && isEstablished(crd) ? servedBy(crd).find((r) => r.version === version) : undefined;
    });
  }

  /** The resource to read a kind from; a CRD's is at its storage version. Undefined: the kind has no objects. */
  locate(kind: GroupKind): Promise<Resource | undefined> {
    return this.#remembered(`kind ${kindKey(kind)}`, async () => {
      const found = await this.#discover(kind);
      if (!canBeCustom(kind.group)) return found;
      // With no right to read CRDs, the preferred version will do. Absence has no such fallback: it must be proved.
      const crd = await (found ? unless([403], this.#crd(crdNameOf(found))) : this.#searchCrds(kind));
      return crd ? readableAt(crd) : found;
    });
  }

  /** The same as `locate`, from the name of a CRD. */
  definedBy(crdName: string): Promise<Resource | undefined> {
    return this.#remembered(`crd ${crdName}`, async () => {
      const crd = await this.#crd(crdName);
      return crd && readableAt(crd);
    });
  }

  /** Every kind that the deletion of a Namespace would take with it. Rejects if any group cannot be discovered. */
  async namespacedKinds(): Promise<GroupKind[]> {
    const { kinds, failures } = await this.deletableKinds();
    if (failures.length > 0) throw failures[0];
    return kinds.filter(({ namespaced }) => namespaced).map(({ group, kind }) => ({ group, kind }));
  }

  /** Every kind that can be listed and deleted, and the error of each group that cannot be discovered. */
  async deletableKinds(): Promise<{ kinds: Resource[]; failures: unknown[] }> {
    const { found, failures } = await this.everything();
    const stored = found.filter(({ verbs }) => verbs.includes('list') && verbs.includes('delete'));
    return { kinds: uniqueBy(stored, kindKey), failures };
  }

  /** Every kind at every version. */
  async everything(): Promise<{ found: Discovered[]; failures: unknown[] }> {
    const { groups } = await this.#client.getPath<{ groups: ApiGroup[] }>('/apis');
    const all = await Promise.all(
      [{ name: '', versions: [{ version: 'v1' }] }, ...groups].flatMap(({ name, versions }) =>
        versions.map(({ version }) => attempt(() => this.resourcesOf(name, version))),
      ),
    );
    return {
      found: all.flatMap((list) => (list.known ? list.value : [])),
      failures: all.flatMap((list) => (list.known ? [] : [list.cause])),
    };
  }

  // Not `memoize`: a caller that joined a look-up under way could be told of an absence that has ended.
  async #remembered(key: string, find: () => Promise<Resource | undefined>): Promise<Resource | undefined> {
    const resource = this.#known.get(key) ?? (await find());
    if (resource) this.#known.set(key, resource);
    return resource;
  }

  #read<T>(path: string): Promise<T> {
    return this.#shared(path, path) as Promise<T>;
  }

  #crd(name: string): Promise<Crd | undefined> {
    return this.#client.get<Crd>(CRDS, { name });
  }

  /** Empty where the API server does not have this version of the group. */
  async resourcesOf(group: string, version: string): Promise<Discovered[]> {
    const path = groupPath({ group, version });
    try {
      const list = await unless([404], this.#read<ApiResourceList>(path));
      return (list?.resources ?? [])
        .filter(({ name }) => !name.includes('/'))
        .map(({ name, kind, namespaced, verbs }) => ({
          group,
          version,
          kind,
          plural: name,
          namespaced,
          verbs,
        }));
    } catch (error) {
      throw new Error(`cannot discover ${path}: ${messageOf(error)}`, { cause: error });
    }
  }

  async #discover({ group, kind }: GroupKind): Promise<Resource | undefined> {
    const served =
      group === ''
        ? { versions: [{ version: 'v1' }] }
        : await unless([404], this.#read<ApiGroup>(`/apis/${encodeURIComponent(group)}`));
    for (const { version } of served?.versions ?? []) {
      const found = (await this.resourcesOf(group, version)).find((resource) => resource.kind === kind);
      if (found) return found;
    }
    return undefined;
  }

  // Discovery trails a new CRD and omits one that serves no version, so only the CRDs can prove absence.
  async #searchCrds({ group, kind }: GroupKind): Promise<Crd | undefined> {
    if (!canBeCustom(group)) return undefined;
    const names = (await this.#crdNames('', undefined)).filter((name) => groupOfCrd(name) === group);
    const crds = await Promise.all(names.map((name) => this.#crd(name)));
    return crds.find((crd) => crd?.spec.names.kind === kind);
  }
}

export function groupOfCrd(name: string): string {
  return name.slice(name.indexOf('.') + 1);
}

function readableAt(crd: Crd): Resource | undefined {
  // A CRD that was never established has never taken an object.
  if (!isEstablished(crd)) return undefined;
  const [resource] = servedBy(crd);
  if (resource) return resource;
  throw new Error(`the CRD ${crd.metadata.name} serves no version, so its objects cannot be read`);
}
