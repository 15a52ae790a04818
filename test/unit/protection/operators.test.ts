import assert from 'node:assert/strict';
import { discoverOperators, workloadsOf } from '../../../src/protection/operators/discover.ts';
import { factOf, factsAmong } from '../../../src/protection/operators/facts.ts';
import { guardedIn } from '../../../src/protection/operators/guarded.ts';
import { installerOf, installerText } from '../../../src/protection/operators/installer.ts';
import { checkText } from '../../support/checking.ts';
import { configMap, crd, deployment, edited, object } from '../../support/objects.ts';
import { binding, clusterRole, plainOperator, service } from '../../support/operators.ts';
import { webhookConfiguration } from '../../support/webhook.ts';

const mapOf = (objects) => discoverOperators(factsAmong(objects.map(factOf)));
const namesOf = ({ operators }) =>
  operators.map((operator) => workloadsOf(operator).map(({ metadata }) => metadata.name));

function workload(name, rules, fields = {}) {
  const account = object('v1', 'ServiceAccount', `system/${name}`);
  const runs = edited(deployment(`system/${name}`, `example.com/${name}:1`), {
    'spec.template.spec.serviceAccountName': name,
    ...fields,
  });
  return [runs, clusterRole(name, rules), binding(name, name, account)];
}

const may = (resources, group = 'example.com') => [{ apiGroups: [group], resources, verbs: ['update'] }];

describe('operator discovery', () => {
  const crds = [crd('example.com', 'Queue'), crd('example.com', 'Topic')];

  it('keeps apart two operators that share a namespace and an API group, each with its own webhook server', () => {
    const webhook = webhookConfiguration('hook', ['CREATE'], {
      clientConfig: { service: { namespace: 'system', name: 'hook' } },
      rules: [{ apiGroups: ['example.com'], resources: ['topics'] }],
    });
    const hook = [...workload('hook', []), service('system/hook', { app: 'hook' }), webhook];
    const all = [
      ...crds,
      ...workload('queues', may(['queues/status'])),
      ...workload('topics', may(['topics/status'])),
      ...hook,
    ];
    assert.deepEqual(namesOf(mapOf(all)), [['queues'], ['topics', 'hook']]);
  });

  it('takes neither a rule for every group nor a mere user of the kind for its operator', () => {
    assert.deepEqual(
      namesOf(mapOf([...crds, ...workload('admin', may(['*'], '*')), ...workload('user', may(['queues']))])),
      [],
    );
  });

  it('lets only a newer workload of the same image repository take over, and only while it runs', () => {
    const guardedWith = (fields) => {
      const old = workload('old', may(['queues/status']), {
        'metadata.creationTimestamp': '2026-01-01T00:00:00Z',
      });
      const next = workload('next', may(['queues/status']), {
        'metadata.creationTimestamp': '2026-02-01T00:00:00Z',
        ...fields,
      });
      return guardedIn(mapOf([...crds, ...old, ...next])).map((one) => one.workload.metadata.name);
    };
    const sameImage = { 'spec.template.spec.containers.0.image': 'example.com/old:2' };
    assert.deepEqual(guardedWith(sameImage), ['next']);
    assert.deepEqual(guardedWith({}), ['next', 'old']);
    assert.deepEqual(guardedWith({ ...sameImage, 'spec.replicas': 0 }), ['next', 'old']);
  });

  it("guards the rights on a Lease that is in another namespace, as cert-manager's is", async () => {
    const op = plainOperator();
    const role = {
      ...clusterRole('kube-system/leader', may(['leases'], 'coordination.k8s.io')),
      kind: 'Role',
    };
    const bound = edited(binding('kube-system/leader', 'leader', op.account), {
      kind: 'RoleBinding',
      'roleRef.kind': 'Role',
    });
    const rest = [...op.objects(), op.ledger(), role];
    const { findings } = await checkText(rest, [...rest, bound]);
    assert.deepEqual(
      findings.map(({ id }) => id),
      ['needed-by-manager'],
    );
  });

  it('tells the installer by its marks, and not by the label that helm template leaves', () => {
    const of = (metadata) => installerText(installerOf(configMap('a/b', {}, metadata)));
    const helm = { 'meta.helm.sh/release-name': 'r', 'meta.helm.sh/release-namespace': 'n' };
    assert.equal(of({ annotations: helm, managedFields: [{ manager: 'helm' }] }), 'helm n/r');
    assert.equal(of({ annotations: helm, managedFields: [{ manager: 'kubectl-create' }] }), 'kubectl');
    assert.equal(of({ labels: { 'app.kubernetes.io/managed-by': 'Helm' } }), 'unknown');
    assert.equal(
      of({
        labels: { 'kustomize.toolkit.fluxcd.io/name': 'k', 'kustomize.toolkit.fluxcd.io/namespace': 'n' },
      }),
      'flux n/k',
    );
    assert.equal(
      of({ annotations: { 'argocd.argoproj.io/tracking-id': 'app:/ConfigMap:a/b' } }),
      'argocd app',
    );
  });
});
