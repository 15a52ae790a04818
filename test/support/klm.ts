// Stands in for Lifecycle Manager, which cannot run here: it leaves a module as that would, by its documented formats.
import { objectKey, refOf, splitApiVersion } from '../../src/api/object.ts';
import { MANIFESTS } from '../../src/api/resources.ts';
import { manifestName } from '../../src/modules/kyma/decide/desired.ts';
import {
  API,
  deployment,
  edited,
  HOME,
  kyma as kymaOf,
  namespace,
  object,
  ownedBy,
  secret,
} from './objects.ts';
import { binding, clusterRole, service } from './operators.ts';

const OP = 'operator.kyma-project.io';
const APPLIER = { fieldManager: 'declarative.kyma-project.io/applier' };

export async function installAsKlm(
  world,
  kyma,
  module,
  version,
  { add = [], channel = 'regular', labels = {} } = {},
) {
  const component = `kyma-project.io/module/${module.name}`;
  const name = manifestName(kyma.metadata.name, module.name, component);
  const objects = [...new Map([...module.objects(version), ...add].map((o) => [objectKey(o), o])).values()];
  await world.apply(namespace('kyma-system'));
  for (const shipped of objects) {
    const metadata = {
      ...shipped.metadata,
      labels: {
        [`${OP}/managed-by`]: 'kyma',
        'app.kubernetes.io/component': name,
        'app.kubernetes.io/part-of': 'Kyma',
      },
      annotations: { [`deprecated-${OP}/owned-by`]: `${HOME}/${name}` },
    };
    await world.client.apply(await world.resourceOf(shipped), { ...shipped, metadata }, APPLIER);
  }
  await world.apply(module.defaultCr);

  const manifest = await world.client.create(
    MANIFESTS,
    object(API, 'Manifest', `${HOME}/${name}`, {
      metadata: {
        ...ownedBy(kyma),
        labels: {
          [`${OP}/kyma-name`]: kyma.metadata.name,
          [`${OP}/module-name`]: module.name,
          [`${OP}/channel`]: channel,
          ...labels,
        },
        finalizers: [
          'declarative.kyma-project.io/finalizer',
          'label-removal-finalizer',
          'resource.kyma-project.io/finalizer',
        ],
      },
      spec: {
        remote: true,
        version,
        resource: module.defaultCr,
        install: {
          name: 'raw-manifest',
          source: {
            repo: 'registry.example.com',
            name: component,
            ref: `sha256:${'0'.repeat(64)}`,
            type: 'oci-dir',
          },
        },
      },
    }),
  );
  const made = {
    type: 'ModuleCR',
    status: 'True',
    reason: 'ModuleCRCreated',
    message: '',
    lastTransitionTime: '2026-01-01T00:00:00Z',
  };
  const synced = objects.map((o) => ({ ...refOf(o), ...splitApiVersion(o.apiVersion) }));
  return world.client.update(
    MANIFESTS,
    { ...manifest, status: { state: 'Ready', synced, conditions: [made] } },
    { subresource: 'status' },
  );
}

/** Its own pod sets no seccomp profile and drops no capability, so the `restricted` level forbids it. */
export function klmPod() {
  const manager = {
    name: 'manager',
    image: 'example.com/klm:1',
    securityContext: { allowPrivilegeEscalation: false },
  };
  return object('v1', 'Pod', `${HOME}/klm`, {
    spec: { serviceAccountName: 'klm', securityContext: { runAsNonRoot: true }, containers: [manager] },
  });
}

function watcherObjects() {
  const selector = { app: 'skr-webhook' };
  const policies = ['seed-to-watcher', 'watcher-to-apiserver', 'metrics-to-watcher', 'watcher-to-dns'].map(
    (name) =>
      object('networking.k8s.io/v1', 'NetworkPolicy', `kyma-system/kyma-project.io--${name}`, {
        spec: { podSelector: { matchLabels: selector } },
      }),
  );
  const webhook = {
    name: `${HOME}.klm-watcher.${OP}`,
    admissionReviewVersions: ['v1'],
    clientConfig: {
      service: { namespace: 'kyma-system', name: 'skr-webhook', path: '/validate/lifecycle-manager' },
    },
    objectSelector: { matchLabels: { [`${OP}/watched-by`]: 'kyma' } },
    rules: [
      {
        apiGroups: [OP],
        apiVersions: ['*'],
        resources: ['kymas'],
        operations: ['CREATE', 'UPDATE', 'DELETE'],
      },
    ],
    sideEffects: 'NoneOnDryRun',
    timeoutSeconds: 15,
    failurePolicy: 'Ignore',
  };
  // Later releases ship no RBAC, and do not delete what earlier ones made.
  const account = object('v1', 'ServiceAccount', 'kyma-system/skr-webhook-sa');
  return [
    account,
    clusterRole('kyma-reader', [{ apiGroups: [OP], resources: ['kymas'], verbs: ['get', 'list', 'watch'] }]),
    binding('read-kymas', 'kyma-reader', account),
    service('kyma-system/skr-webhook', selector),
    service('kyma-system/skr-webhook-metrics', selector),
    object('scheduling.k8s.io/v1', 'PriorityClass', 'skr-webhook-priority', { value: 1_000_000_000 }),
    secret('kyma-system/skr-webhook-tls'),
    edited(deployment('kyma-system/skr-webhook', 'example.com/runtime-watcher:1'), {
      'spec.template.spec.priorityClassName': 'skr-webhook-priority',
      'spec.template.spec.volumes': [{ name: 'ssl', secret: { secretName: 'skr-webhook-tls' } }],
    }),
    ...policies,
    object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'skr-webhook', {
      webhooks: [webhook],
    }),
  ];
}

/** What it puts into a runtime besides modules, on a cluster that serves Kymas. */
export async function prepareRuntimeAsKlm(runtime, modules) {
  const labels = { [`${OP}/managed-by`]: 'kyma' };
  const watcher = watcherObjects().map((one) => edited(one, { 'metadata.labels': labels }));
  const pullSecret = secret('kyma-system/registry');
  const runtimeKyma = edited(kymaOf(modules, { namespace: 'kyma-system' }), {
    'metadata.labels': { ...labels, [`${OP}/watched-by`]: 'kyma' },
  });
  await runtime.apply(edited(namespace('kyma-system'), { 'metadata.labels': labels }));
  for (const one of [runtimeKyma, pullSecret, ...watcher])
    await runtime.client.apply(await runtime.resourceOf(one), one, { fieldManager: 'lifecycle-manager' });
  return { watcher, pullSecret, runtimeKyma };
}
