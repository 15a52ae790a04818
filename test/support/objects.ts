// Builders for the objects that tests need.
export const API = 'operator.kyma-project.io/v1beta2';
export const HOME = 'kcp-system';

const anything = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };

export function object(apiVersion, kind, path, { metadata, ...fields } = {}) {
  const [name, scope] = path.split('/').toReversed();
  return { apiVersion, kind, metadata: { name, namespace: scope, ...metadata }, ...fields };
}

export function crd(group, kind, { scope = 'Namespaced', schema = anything, ...spec } = {}) {
  const plural = `${kind.toLowerCase()}s`;
  const version = { name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: schema } };
  return object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `${plural}.${group}`, {
    spec: { group, scope, names: { kind, plural }, versions: [version], ...spec },
  });
}

export const ALLOW_DELETION = { metadata: { annotations: { 'modwarden.dev/allow-deletion': 'true' } } };

export function namespace(name) {
  return object('v1', 'Namespace', name);
}

export function configMap(path, data = {}, metadata = {}) {
  return object('v1', 'ConfigMap', path, { data, metadata });
}

export function deployment(path, image, metadata = {}) {
  const labels = { app: path.split('/').at(-1) };
  return object('apps/v1', 'Deployment', path, {
    metadata,
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name: 'manager', image }] } },
    },
  });
}

export function statefulSet(path, image, spec = {}) {
  const base = deployment(path, image);
  return { ...base, kind: 'StatefulSet', spec: { ...base.spec, serviceName: 'headless', ...spec } };
}

/** A copy with these dotted paths set. */
export function edited(original, fields) {
  const copy = structuredClone(original);
  for (const [path, value] of Object.entries(fields)) {
    const steps = path.split('.');
    steps.slice(0, -1).reduce((parent, step) => (parent[step] ??= {}), copy)[steps.at(-1)] = value;
  }
  return copy;
}

export function reselected(workload) {
  return edited(workload, {
    'spec.selector.matchLabels.tier': 'new',
    'spec.template.metadata.labels.tier': 'new',
  });
}

export function kyma(modules, { name = 'default', namespace: scope = HOME, channel = 'regular' } = {}) {
  const entries = modules.map((entry) => (typeof entry === 'string' ? { name: entry } : entry));
  return object(API, 'Kyma', `${scope}/${name}`, { spec: { channel, modules: entries } });
}

export function mandatoryMeta(module, version) {
  return object(API, 'ModuleReleaseMeta', `${HOME}/${module}`, {
    spec: { moduleName: module, mandatory: { version } },
  });
}

export function releaseMeta(module, channels, more = {}) {
  const spec = {
    ...more,
    moduleName: module,
    channels: Object.entries(channels).map(([channel, version]) => ({ channel, version })),
  };
  return object(API, 'ModuleReleaseMeta', `${HOME}/${module}`, { spec });
}

export function template(module, version, link, { annotations, labels, ...spec } = {}) {
  return object(API, 'ModuleTemplate', `${HOME}/${module}-${version}`, {
    metadata: { annotations, labels },
    spec: { moduleName: module, version, resources: link && [{ name: 'rawManifest', link }], ...spec },
  });
}

export function ownedBy({ apiVersion, kind, metadata: { name, uid } }) {
  return { ownerReferences: [{ apiVersion, kind, name, uid }] };
}

let count = 0;

/**
 * A module with an API group of its own: an Operator is its module CR, a Thing is associated, and an
 * Extra is of a CRD that it ships and does not declare.
 */
export function sampleModule({ guarded = false, name = `mod${++count}`, scope = 'Namespaced' } = {}) {
  const group = `${name}.example.com`;
  const make =
    (kind) =>
    (path, metadata = {}) =>
      object(`${group}/v1`, kind, path, { metadata, spec: {} });
  const module = {
    name,
    group,
    finalizer: `${group}/manager`,
    operator: make('Operator'),
    thing: make('Thing'),
    extra: make('Extra'),
    defaultCr: make('Operator')(scope === 'Cluster' ? 'default' : 'kyma-system/default'),
    crds: {
      operator: crd(group, 'Operator', { scope }),
      thing: crd(group, 'Thing'),
      extra: crd(group, 'Extra'),
    },
    account: object('v1', 'ServiceAccount', `kyma-system/${name}`),
    role: object('rbac.authorization.k8s.io/v1', 'ClusterRole', name, { rules: [] }),
    manager: (version = '1.0.0') => deployment(`kyma-system/${name}`, `example.com/manager:${version}`),
    objects: (version = '1.0.0') => [
      ...Object.values(module.crds),
      module.account,
      module.role,
      module.manager(version),
    ],
    spec: () => ({
      data: module.operator('default'),
      // As real templates do, it lists its own kind too.
      associatedResources: ['Operator', 'Thing'].map((kind) => ({ group, version: 'v1', kind })),
      annotations: guarded ? { 'modwarden.dev/manager-finalizer': module.finalizer } : {},
    }),
  };
  return module;
}

export function claim(path, metadata = {}, spec = {}) {
  const resources = { requests: { storage: '1Gi' } };
  return object('v1', 'PersistentVolumeClaim', path, {
    metadata,
    spec: { accessModes: ['ReadWriteOnce'], resources, ...spec },
  });
}

export function secret(path, values = {}, metadata = {}) {
  const data = Object.fromEntries(Object.entries(values).map(([key, text]) => [key, btoa(text)]));
  return object('v1', 'Secret', path, { data, metadata });
}

/** Its claims are named `data-<name>-<ordinal>`. */
export function claimDeletingSet(path) {
  return statefulSet(path, 'example.com/db:1', {
    persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Delete' },
    volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim('data').spec }],
  });
}

export function ingressClass(name, metadata = {}) {
  return object('networking.k8s.io/v1', 'IngressClass', name, {
    metadata,
    spec: { controller: 'example.com/proxy' },
  });
}

export function ingress(path, ingressClassName, metadata = {}) {
  const defaultBackend = { service: { name: 'web', port: { number: 80 } } };
  return object('networking.k8s.io/v1', 'Ingress', path, {
    metadata,
    spec: { ingressClassName, defaultBackend },
  });
}

export function annotated(annotations) {
  return { annotations };
}

export const KEEP = annotated({ 'modwarden.dev/keep': 'true' });

export function job(path, image, spec = {}) {
  const pod = { restartPolicy: 'Never', containers: [{ name: 'job', image }] };
  return object('batch/v1', 'Job', path, { spec: { template: { spec: pod }, ...spec } });
}

/** A schema whose spec has these string fields. */
export function specWith(names, more = {}) {
  const properties = Object.fromEntries(names.map((name) => [name, { type: 'string' }]));
  return { type: 'object', properties: { spec: { type: 'object', properties, ...more } } };
}

/** `versions` has a schema for each name. The first is the storage version. */
export function versionedCrd(group, kind, versions, spec = {}) {
  const all = Object.entries(versions).map(([name, openAPIV3Schema], at) => ({
    name,
    served: true,
    storage: at === 0,
    schema: { openAPIV3Schema },
  }));
  return crd(group, kind, { versions: all, ...spec });
}
