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

export function kyma(modules, { name = 'default', channel = 'regular' } = {}) {
  const entries = modules.map((entry) => (typeof entry === 'string' ? { name: entry } : entry));
  return object(API, 'Kyma', `${HOME}/${name}`, { spec: { channel, modules: entries } });
}

export function releaseMeta(module, channels) {
  const spec = {
    moduleName: module,
    channels: Object.entries(channels).map(([channel, version]) => ({ channel, version })),
  };
  return object(API, 'ModuleReleaseMeta', `${HOME}/${module}`, { spec });
}

export function template(module, version, link, { annotations, ...spec } = {}) {
  return object(API, 'ModuleTemplate', `${HOME}/${module}-${version}`, {
    metadata: { annotations },
    spec: { moduleName: module, version, resources: [{ name: 'rawManifest', link }], ...spec },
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
export function sampleModule({ guarded = false } = {}) {
  const name = `mod${++count}`;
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
    defaultCr: make('Operator')('kyma-system/default'),
    crds: { operator: crd(group, 'Operator'), thing: crd(group, 'Thing'), extra: crd(group, 'Extra') },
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
