// A manager that runs in the control plane, and learns each runtime's settings from ModuleConfigs.
// Run it as: node manager.js <module>
import { CustomObjectsApi, KubeConfig, makeInformer } from '@kubernetes/client-node';
import { load } from 'js-yaml';

const [group, version, namespace, plural] = [
  'operator.kyma-project.io',
  'v1alpha1',
  'kcp-system',
  'moduleconfigs',
];
const labelSelector = `${group}/module-name=${process.argv[2] ?? 'broker'},modwarden.dev/default-cr=true`;

const config = new KubeConfig();
config.loadFromDefault();
const api = config.makeApiClient(CustomObjectsApi);
const list = () => api.listNamespacedCustomObject({ group, version, namespace, plural, labelSelector });
const informer = makeInformer(
  config,
  `/apis/${group}/${version}/namespaces/${namespace}/${plural}`,
  list,
  labelSelector,
);

function reconcile({ spec, status }) {
  // In any other state the copy may be out of date, so nothing new is started on it.
  if (status?.state === 'Ready')
    console.log(`${spec.kyma} wants ${JSON.stringify(load(spec.resource).spec)}`);
}

informer.on('add', reconcile);
informer.on('update', reconcile);
// A copy that someone deletes by hand is back in a moment, so a real manager waits before it cleans up.
informer.on('delete', ({ spec }) => console.log(`${spec.kyma} no longer has the module CR`));
informer.on('error', () => setTimeout(() => void informer.start(), 5000));
await informer.start();
