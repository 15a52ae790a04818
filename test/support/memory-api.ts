// The verbs of KubeClient on objects in memory, for property tests that need thousands of reconciliations. It collects
// garbage and empties CRDs and Namespaces as Kubernetes does, validates nothing, and tracks only the owners of data keys.
import { objectKey, refKey } from '../../src/api/object.ts';
import { parseSelector } from '../../src/api/selector.ts';
import { sameJson } from '../../src/base/json.ts';
import { ApiError } from '../../src/kube/api-error.ts';
import { KubeClient } from '../../src/kube/client.ts';

const BUILT_IN = {
  v1: 'Namespace* PersistentVolume* PersistentVolumeClaim ConfigMap Secret Service ServiceAccount',
  'apps/v1': 'Deployment StatefulSet',
  'networking.k8s.io/v1': 'Ingress IngressClass*',
  'apiextensions.k8s.io/v1': 'CustomResourceDefinition*',
};
const VERBS = ['list', 'delete'];

const copy = (value) => value && JSON.parse(JSON.stringify(value));
const missing = (name) => new ApiError(404, { message: `${name} not found`, details: { name } });

function merged(target, patch) {
  if (typeof patch !== 'object' || Array.isArray(patch)) return patch;
  const result = { ...target };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else if (value !== undefined) result[key] = merged(result[key], value);
  }
  return result;
}

function keysOwnedBy(object, manager) {
  const entry = object?.metadata.managedFields?.find((owner) => owner.manager === manager);
  return Object.keys(entry?.fieldsV1['f:data'] ?? {}).map((key) => key.slice(2));
}

/** Whoever changes a key's value takes it from its other owners. */
function withOwner(old, object, manager, keys, operation) {
  const changed = keys.filter((key) => old?.data?.[key] !== object.data[key]);
  const entry = (name, owned) => ({
    manager: name,
    fieldsV1: { 'f:data': Object.fromEntries(owned.map((key) => [`f:${key}`, {}])) },
  });
  const others = (object.metadata.managedFields ?? [])
    .filter((owner) => owner.manager !== manager)
    .map((owner) => ({
      ...owner,
      ...entry(
        owner.manager,
        keysOwnedBy(object, owner.manager).filter((key) => !changed.includes(key)),
      ),
    }));
  return merged(object, { metadata: { managedFields: [...others, { ...entry(manager, keys), operation }] } });
}

export class MemoryApi extends KubeClient {
  objects = new Map();
  version = 0;
  #applied = new Map();

  constructor() {
    super(() => Promise.reject(new Error('this verb is not in memory')));
  }

  #resources() {
    const crds = [...this.objects.values()].filter(({ kind }) => kind === 'CustomResourceDefinition');
    return [
      ...Object.entries(BUILT_IN).flatMap(([apiVersion, kinds]) =>
        kinds
          .split(' ')
          .map((kind) => ({ apiVersion, kind: kind.replace('*', ''), namespaced: !kind.endsWith('*') })),
      ),
      ...crds.map(({ spec }) => ({
        apiVersion: `${spec.group}/v1`,
        kind: spec.names.kind,
        namespaced: true,
      })),
    ].map((resource) => ({ ...resource, name: `${resource.kind.toLowerCase()}s`, verbs: VERBS }));
  }

  async getPath(path) {
    const [, , ...parts] = path.split('/');
    const all = this.#resources();
    const groups = [...new Set(all.map(({ apiVersion }) => apiVersion))]
      .filter((apiVersion) => apiVersion !== 'v1')
      .map((apiVersion) => ({ name: apiVersion.split('/')[0], versions: [{ version: 'v1' }] }));
    if (parts.length === 0) return { groups };
    const resources = all.filter(({ apiVersion }) => apiVersion === parts.join('/'));
    return resources.length > 0
      ? { resources }
      : (groups.find(({ name }) => name === parts[0]) ?? Promise.reject(new ApiError(404, '')));
  }

  #find(resource, { name, namespace = '' }) {
    return this.objects.get(refKey({ ...resource, name, namespace: resource.namespaced ? namespace : '' }));
  }

  async get(resource, name) {
    return copy(this.#find(resource, name));
  }

  async list({ kind }, { namespace, labelSelector, trim = (object) => object, keeps = () => true } = {}) {
    const matches = labelSelector ? parseSelector(labelSelector) : () => true;
    const items = [...this.objects.values()].filter(
      ({ metadata, ...object }) =>
        object.kind === kind && (!namespace || metadata.namespace === namespace) && matches(metadata.labels),
    );
    return { items: copy(items).filter(keeps).map(trim) };
  }

  async *pages(resource, options) {
    yield { objects: (await this.list(resource, options)).items, isLast: true };
  }

  #store(old, object, { dryRun }) {
    const { resourceVersion, namespace } = object.metadata;
    if (resourceVersion !== undefined && resourceVersion !== old?.metadata.resourceVersion)
      throw new ApiError(409, 'conflict');
    if (namespace && !this.objects.has(`Namespace//${namespace}`)) throw missing(namespace);
    const generation =
      object.spec && (old?.metadata.generation ?? 0) + (sameJson(old?.spec, object.spec) ? 0 : 1);
    const uid = old?.metadata.uid ?? `uid-${this.version}`;
    const stored = copy(
      merged(object, { metadata: { uid, generation, resourceVersion: old?.metadata.resourceVersion } }),
    );
    stored.status = this.#statusOf(stored);
    if (dryRun || sameJson(stored, old)) return stored;
    stored.metadata.resourceVersion = String(++this.version);
    this.objects.set(objectKey(stored), stored);
    if (stored.metadata.deletionTimestamp) this.#remove(stored);
    return copy(stored);
  }

  #statusOf({ metadata: { generation: observedGeneration }, spec, status }) {
    if (spec?.names) return { conditions: [{ type: 'Established', status: 'True' }] };
    if (!spec?.template) return status;
    const conditions = [{ type: 'Available', status: 'True' }];
    return {
      observedGeneration,
      replicas: 1,
      updatedReplicas: 1,
      readyReplicas: 1,
      availableReplicas: 1,
      conditions,
    };
  }

  async create(resource, object, options = {}) {
    if (this.#find(resource, object.metadata)) throw new ApiError(409, 'already exists');
    return this.#store(
      undefined,
      withOwner(undefined, object, options.fieldManager, Object.keys(object.data ?? {}), 'Update'),
      options,
    );
  }

  async update(resource, object, options = {}) {
    const old = this.#find(resource, object.metadata);
    if (!old) throw missing(object.metadata.name);
    const { resourceVersion } = object.metadata;
    const next = options.subresource
      ? { ...merged(old, { metadata: { resourceVersion } }), status: object.status }
      : { ...object, status: old.status };
    return this.#store(old, next, options);
  }

  async patch(resource, name, body, options = {}) {
    const old = this.#find(resource, name);
    if (!old) throw missing(name.name);
    const keys = [...keysOwnedBy(old, options.fieldManager), ...Object.keys(body.data ?? {})];
    const next = merged(old, body);
    return this.#store(
      old,
      body.data ? withOwner(old, next, options.fieldManager, keys, 'Update') : next,
      options,
    );
  }

  async apply(resource, object, options = {}) {
    const [old, { fieldManager }] = [this.#find(resource, object.metadata), options];
    const isOthers = (key) =>
      old.metadata.managedFields?.some(
        ({ manager }) => manager !== fieldManager && keysOwnedBy(old, manager).includes(key),
      );
    const nulls = (keys) => Object.fromEntries(keys.map((key) => [key, null]));
    const last = this.#applied.get(`${fieldManager} ${old?.metadata.uid}`);
    const without =
      old &&
      merged(old, {
        data: old.data && nulls(keysOwnedBy(old, fieldManager).filter((key) => !isOthers(key))),
        metadata: { annotations: nulls(Object.keys(last?.metadata.annotations ?? {})) },
      });
    const next = withOwner(
      old,
      merged(without, copy(object)),
      fieldManager,
      Object.keys(object.data ?? {}),
      'Apply',
    );
    const stored = this.#store(old, next, options);
    if (!options.dryRun) this.#applied.set(`${fieldManager} ${stored.metadata.uid}`, object);
    return stored;
  }

  async delete(resource, name, { uid, resourceVersion } = {}, { dryRun } = {}) {
    const old = this.#find(resource, name);
    if (!old) return;
    const { metadata } = old;
    if (
      (uid ?? metadata.uid) !== metadata.uid ||
      (resourceVersion ?? metadata.resourceVersion) !== metadata.resourceVersion
    )
      throw new ApiError(409, 'conflict');
    if (!dryRun) this.#remove(old);
  }

  #remove(object) {
    const { metadata, kind, spec } = object;
    this.version++;
    if (metadata.finalizers?.length) {
      metadata.deletionTimestamp ??= '2020-01-01T00:00:00Z';
      return;
    }
    this.objects.delete(objectKey(object));
    const isGone = ({ uid }) => ![...this.objects.values()].some((other) => other.metadata.uid === uid);
    for (const other of this.objects.values()) {
      const isInside =
        kind === 'Namespace' ? other.metadata.namespace === metadata.name : other.kind === spec?.names?.kind;
      const owners = other.metadata.ownerReferences ?? [];
      if (isInside || (owners.length > 0 && owners.every(isGone))) this.#remove(other);
    }
  }
}
