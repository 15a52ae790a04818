// A stand-in for one cluster, in memory, for fleets too large to run for real. It stores and announces objects, and
// does none of what makes an API server slow or strict: no validation, defaults, merging or garbage collection.
import { randomUUID } from 'node:crypto';
import { apiVersionOf } from '../../../src/api/object.ts';
import { parseSelector } from '../../../src/api/selector.ts';
import { isRecord, sameJson } from '../../../src/base/json.ts';
import * as resources from '../../../src/api/resources.ts';

const BUILT_IN = [
  resources.NAMESPACES,
  resources.CRDS,
  resources.DEPLOYMENTS,
  resources.QUOTAS,
  resources.VALIDATING_WEBHOOKS,
  resources.MUTATING_WEBHOOKS,
  { ...resources.SECRETS, kind: 'ServiceAccount', plural: 'serviceaccounts' },
  { ...resources.CLUSTER_ROLE_BINDINGS, kind: 'ClusterRole', plural: 'clusterroles' },
];

export function refusal(code, name) {
  const status = { kind: 'Status', code, message: `simulated ${code}`, details: name && { name } };
  return Object.assign(new Error(status.message), { status });
}

export function merged(base, patch) {
  if (!isRecord(patch)) return patch;
  const result = isRecord(base) ? { ...base } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else result[key] = merged(result[key], value);
  }
  return result;
}

function statusOf({ kind, metadata, status }) {
  if (kind === 'CustomResourceDefinition') return { conditions: [{ type: 'Established', status: 'True' }] };
  if (kind !== 'Deployment') return status;
  const counts = { replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
  const conditions = [{ type: 'Available', status: 'True' }];
  return { ...counts, conditions, observedGeneration: metadata.generation };
}

function matcher({ resource, namespace, labelSelector, fieldSelector }) {
  const selects = labelSelector ? parseSelector(labelSelector) : () => true;
  const name = fieldSelector?.replace('metadata.name=', '');
  return ({ kind, apiVersion, metadata }) =>
    kind === resource.kind &&
    apiVersion === apiVersionOf(resource) &&
    (!namespace || namespace === metadata.namespace) &&
    (!name || name === metadata.name) &&
    selects(metadata.labels);
}

const keyOf = ({ resource, namespace, name }) => [resource.group, resource.kind, namespace, name].join('/');

export class SimulatedCluster {
  revision = 1;
  #objects = new Map();
  #history = [];
  #watchers = new Set();

  resources() {
    return [...BUILT_IN, ...this.list({ resource: resources.CRDS }).flatMap(resources.servedBy)];
  }

  get(place) {
    return this.#objects.get(keyOf(place));
  }

  list(scope) {
    return [...this.#objects.values()].filter(matcher(scope));
  }

  /** Returns the function that ends it. */
  watch(scope, since, send) {
    const matches = matcher(scope);
    const watcher = (event) => matches(event.object) && send(event);
    for (const event of this.#history) if (event.object.metadata.resourceVersion > since) watcher(event);
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  put(place, wanted, { manager, operation, dryRun }) {
    const old = this.get(place);
    const { resourceVersion = old?.metadata.resourceVersion } = wanted.metadata;
    if (resourceVersion !== old?.metadata.resourceVersion) throw refusal(409, place.name);
    const { generation = 0, managedFields = [], ...kept } = old?.metadata ?? {};
    const metadata = {
      ...wanted.metadata,
      uid: kept.uid ?? randomUUID(),
      creationTimestamp: kept.creationTimestamp ?? new Date().toISOString(),
      resourceVersion,
      generation: generation + (old && sameJson(old.spec, wanted.spec) ? 0 : 1),
      managedFields: managedFields.some((owner) => owner.manager === manager)
        ? managedFields
        : [...managedFields, { manager, operation, fieldsV1: { 'f:spec': {} } }],
    };
    const object = { ...wanted, metadata, status: statusOf({ ...wanted, metadata }) };
    if (dryRun || sameJson(object, old)) return object;
    metadata.resourceVersion = `${++this.revision}`;
    this.#objects.set(keyOf(place), object);
    this.#announce({ type: old ? 'MODIFIED' : 'ADDED', object });
    return object;
  }

  delete(place) {
    const object = merged(this.get(place), { metadata: { resourceVersion: `${++this.revision}` } });
    this.#objects.delete(keyOf(place));
    this.#announce({ type: 'DELETED', object });
    return object;
  }

  #announce(event) {
    this.#history.push(event);
    for (const watcher of this.#watchers) watcher(event);
  }
}
