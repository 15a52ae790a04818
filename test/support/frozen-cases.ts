// Changes of one object, each with the fields that the API server refuses to change. Both it and `diff` are held to them.
import { configMap, crd, deployment, edited, object, reselected, statefulSet } from './objects.ts';

const RBAC = 'rbac.authorization.k8s.io';
const web = deployment('default/x', 'example.com/a:1');
const set = statefulSet('default/x', 'example.com/a:1');
const claimSpec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
const withClaim = edited(set, {
  'spec.volumeClaimTemplates': [{ metadata: { name: 'data' }, spec: claimSpec }],
});
const job = object('batch/v1', 'Job', 'default/x', {
  spec: { template: { spec: { ...web.spec.template.spec, restartPolicy: 'Never' } } },
});
const service = object('v1', 'Service', 'default/x', { spec: { ports: [{ port: 80 }] } });
const headless = edited(service, { 'spec.clusterIP': 'None' });
const binding = object(`${RBAC}/v1`, 'RoleBinding', 'default/x', {
  roleRef: { apiGroup: RBAC, kind: 'Role', name: 'a' },
});
const claim = object('v1', 'PersistentVolumeClaim', 'default/x', { spec: claimSpec });
const secret = object('v1', 'Secret', 'default/x', { stringData: { a: '1' } });
const sealed = { ...configMap('default/x', { a: '1' }), immutable: true };
const storage = object('storage.k8s.io/v1', 'StorageClass', 'x', { provisioner: 'example.com/a' });
const priority = object('scheduling.k8s.io/v1', 'PriorityClass', 'x', { value: 1 });
const definition = crd('frozen.example.com', 'Item');
const [v1] = definition.spec.versions;

const change = (before, fields, frozen) => ({ before, after: edited(before, fields), frozen });

export const FROZEN_CASES = {
  "a Deployment's selector": { before: web, after: reselected(web), frozen: ['spec.selector'] },
  "a Deployment's image": change(web, { 'spec.template.spec.containers.0.image': 'example.com/a:2' }, []),
  'a strategy that was spelled out': {
    before: edited(web, { 'spec.strategy.rollingUpdate.maxSurge': 2 }),
    after: edited(web, { 'spec.strategy.type': 'Recreate' }),
    frozen: [],
  },
  "a Job's defaults and quantities, spelled otherwise": change(
    edited(job, { 'spec.template.spec.containers.0.resources.limits.cpu': '1000m' }),
    {
      'spec.template.spec.containers.0.resources.limits.cpu': 1,
      'spec.template.spec.containers.0.imagePullPolicy': 'IfNotPresent',
    },
    [],
  ),
  "a claim template's size, spelled otherwise": change(
    withClaim,
    { 'spec.volumeClaimTemplates.0.spec.resources.requests.storage': '1024Mi' },
    [],
  ),
  'a claim that shrinks': change(claim, { 'spec.resources.requests.storage': '1G' }, [
    'spec.resources.requests.storage',
  ]),
  'a claim that loses its class': {
    before: edited(claim, { 'spec.storageClassName': 'fast' }),
    after: claim,
    frozen: ['spec.storageClassName'],
  },
  "a load balancer's class": change(
    edited(service, { 'spec.type': 'LoadBalancer' }),
    { 'spec.loadBalancerClass': 'example.com/a' },
    ['spec.loadBalancerClass'],
  ),
  "an immutable Secret's data, spelled otherwise": change(
    { ...secret, immutable: true },
    { stringData: undefined, data: { a: btoa('1') } },
    [],
  ),
  'an empty list in a selector': change(web, { 'spec.selector.matchExpressions': [] }, []),
  "a DaemonSet's selector": {
    before: { ...web, kind: 'DaemonSet' },
    after: reselected({ ...web, kind: 'DaemonSet' }),
    frozen: ['spec.selector'],
  },
  "a StatefulSet's service": change(set, { 'spec.serviceName': 'other' }, ['spec.serviceName']),
  "a StatefulSet's default policy, spelled out": change(
    set,
    { 'spec.podManagementPolicy': 'OrderedReady' },
    [],
  ),
  "a StatefulSet's policy": change(set, { 'spec.podManagementPolicy': 'Parallel' }, [
    'spec.podManagementPolicy',
  ]),
  "a StatefulSet's claims": change(
    withClaim,
    { 'spec.volumeClaimTemplates.0.spec.resources.requests.storage': '2Gi' },
    ['spec.volumeClaimTemplates'],
  ),
  "a claim template's default mode, spelled out": change(
    withClaim,
    { 'spec.volumeClaimTemplates.0.spec.volumeMode': 'Filesystem' },
    [],
  ),
  "a Job's image": change(job, { 'spec.template.spec.containers.0.image': 'example.com/a:2' }, [
    'spec.template',
  ]),
  "a Job's parallelism": change(job, { 'spec.parallelism': 2 }, []),
  'a Service that becomes headless': change(service, { 'spec.clusterIP': 'None' }, ['spec.clusterIP']),
  'a Service that stops naming its address': { before: headless, after: service, frozen: [] },
  "a binding's role": change(binding, { 'roleRef.name': 'b' }, ['roleRef.name']),
  "a claim's access modes": change(claim, { 'spec.accessModes': ['ReadWriteMany'] }, ['spec.accessModes']),
  "a claim's first storage class": change(claim, { 'spec.storageClassName': 'fast' }, []),
  "a Secret's type": change(secret, { type: 'example.com/other' }, ['type']),
  "a Secret's data": change(secret, { 'stringData.a': '2' }, []),
  "an immutable ConfigMap's data": change(sealed, { 'data.a': '2' }, ['data']),
  "a StorageClass's parameters": change(storage, { 'parameters.a': 'b' }, ['parameters']),
  "a PriorityClass's value": change(priority, { value: 2 }, ['value']),
  "a CRD's scope": change(definition, { 'spec.scope': 'Cluster' }, ['spec.scope']),
  "a CRD's only version": change(definition, { 'spec.versions': [{ ...v1, name: 'v2' }] }, ['spec.versions']),
  "a CRD's storage version": change(
    definition,
    {
      'spec.versions': [
        { ...v1, storage: false },
        { ...v1, name: 'v2' },
      ],
    },
    [],
  ),
};
