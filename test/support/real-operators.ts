// The corpus as people install it without Modwarden.
import { readRawManifest } from '../../src/yaml/raw-manifest.ts';
import { edited, namespace } from './objects.ts';
import { corpusEntries, corpusFile } from './optional.ts';

const read = (...path) => readRawManifest(Buffer.from(corpusFile(...path)));

/** No pod runs here, so a fail-closed webhook, an APIService or a Job that never ends would stop the test itself. */
function withoutPods(objects) {
  return objects
    .filter(({ kind }) => kind !== 'APIService' && kind !== 'Job')
    .map((one) =>
      one.webhooks
        ? {
            ...one,
            webhooks: one.webhooks.map((hook) => ({ ...hook, failurePolicy: 'Ignore', timeoutSeconds: 1 })),
          }
        : one,
    );
}

/** What the maker's instructions have people apply, with the namespace for the objects that name none. */
export function shipped(name, version) {
  const isModule = corpusEntries('modules').includes(name);
  const folder = [isModule ? 'modules' : 'operators', name, version];
  const files = isModule
    ? ['manifest.yaml']
    : name === 'rook'
      ? ['crds.yaml', 'common.yaml', 'csi-operator.yaml', 'operator.yaml']
      : corpusEntries(...folder).toSorted();
  const all = withoutPods(files.flatMap((file) => read(...folder, file)));
  const scope =
    all.find(({ kind }) => kind === 'Deployment' || kind === 'StatefulSet')?.metadata.namespace ??
    (name === 'strimzi' ? 'myproject' : 'kyma-system');
  const unplaced = ({ kind, metadata }) =>
    !metadata.namespace && /^(ServiceAccount|ConfigMap|RoleBinding|Deployment)$/.test(kind);
  const objects = all
    .filter(({ kind }) => kind !== 'Namespace')
    .map((one) => (unplaced(one) ? edited(one, { 'metadata.namespace': scope }) : one));
  const crds = objects.filter(({ kind }) => kind === 'CustomResourceDefinition');
  const scopes = new Set(objects.flatMap(({ metadata }) => metadata.namespace ?? []));
  return {
    scope,
    objects,
    crds,
    rest: objects.filter((one) => !crds.includes(one)),
    namespaces: [...scopes].filter((one) => one !== 'default' && one !== 'kube-system').map(namespace),
  };
}

/** An object at its CRD's storage version, with the least that its schema requires. */
export function leastObject({ spec }, path) {
  const { name, schema } = spec.versions.find(({ storage }) => storage);
  const least = (node) => {
    if (node.enum) return node.enum[0];
    if (node.type === 'array') return Array.from({ length: node.minItems ?? 0 }, () => least(node.items));
    if (node.type !== 'object') return { string: 'a', integer: node.minimum ?? 1, boolean: false }[node.type];
    return Object.fromEntries(
      (node.required ?? []).map((field) => [
        field,
        node.properties[field].default ?? least(node.properties[field]),
      ]),
    );
  };
  const [scope, objectName] = path.split('/');
  const metadata = { name: objectName, namespace: spec.scope === 'Namespaced' ? scope : undefined };
  return {
    ...least(schema.openAPIV3Schema),
    apiVersion: `${spec.group}/${name}`,
    kind: spec.names.kind,
    metadata,
  };
}
