// Each finding of `scan` fires, and passes once its printed commands have been run.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeYaml } from '../../src/yaml/write.ts';
import { eventually } from '../support/eventually.ts';
import { configMap, crd, edited, namespace, object, specWith, versionedCrd } from '../support/objects.ts';
import { binding, clusterRole, helm, helmUpgrade, plainOperator, succeeded } from '../support/operators.ts';
import { needsProgram } from '../support/optional.ts';
import { useWorld } from '../support/world.ts';

const FINALIZED = { finalizers: ['example.com/clean-up'] };

describe('scan', () => {
  const world = useWorld({ serve: false, plane: { bare: true } });

  /** The findings of this id that name this test's objects. */
  async function found(id, name, ...flags) {
    const { findings } = await world.json('scan', ...flags);
    return findings.filter(
      (finding) => finding.id === id && new RegExp(String.raw`\b${name}\b`).test(finding.message),
    );
  }

  async function mends(id, name, pattern, ...flags) {
    const [finding] = await eventually(async () => {
      const all = (await found(id, name, ...flags)).filter(({ message }) => pattern.test(message));
      assert.equal(all.length, 1, `${id} ${pattern}`);
      return all;
    }, 20_000);
    assert.ok(finding.commands.length > 0);
    for (const command of finding.commands) await world.shell(command);
    await eventually(async () => assert.deepEqual(await found(id, name, ...flags), []));
  }

  it('lists an operator with its installer, evidence and objects, in every report, and only reads', async () => {
    const op = plainOperator();
    await world.apply(op.namespace, namespace('shop'));
    succeeded(await world.kubectl(['apply', '-f', '-'], writeYaml(op.objects())));
    await world.apply(op.ledger('shop/a', FINALIZED), op.ledger('shop/b'));
    const { code, operators, findings } = await world.json('scan', '--kubeconfig', world.proxy.kubeconfig);
    assert.deepEqual([code, findings], [0, []]);
    assert.deepEqual(operators, [
      {
        workloads: [{ kind: 'Deployment', namespace: op.name, name: 'manager' }],
        installer: 'kubectl',
        crds: [{ name: op.crd.metadata.name, objects: 2, evidence: 'status-rights' }],
      },
    ]);
    assert.deepEqual(
      world.proxy.requests.filter((request) => !request.startsWith('GET ')),
      [],
    );
    const { stdout } = await world.run(['scan']).ended;
    assert.match(stdout, new RegExp(`${op.name}/manager +kubectl +1 +2 +sure\n[^]*└─ ledgers.*: 2 objects`));

    await world.delete(op.service);
    for (const [format, pattern] of Object.entries({
      sarif: /"ruleId": "dead-webhook"/,
      junit: /modwarden scan" tests="5" failures="1"/,
      github: /^::error .*title=dead-webhook/,
    })) {
      const report = await world.run(['scan', '-o', format]).ended;
      assert.equal(report.code, 1);
      assert.match(report.stdout, pattern);
    }
    await world.delete(op.webhooks);
  });

  it('uninstall-deletes-data: a Helm release', async function () {
    needsProgram(this, 'helm');
    const op = plainOperator();
    succeeded(await helmUpgrade(world, op.name, op.objects()));
    assert.deepEqual(await found('uninstall-deletes-data', op.name), []);
    await world.apply(op.ledger());
    // Helm does not read this from the live object.
    await world.patch(op.crd, { metadata: { annotations: { 'helm.sh/resource-policy': 'keep' } } });
    await mends('uninstall-deletes-data', op.name, /Helm release .* 1 Ledger/);
    succeeded(await helm(world, 'uninstall', op.name, '-n', op.name));
    await world.gone(op.manager);
    await world.alive(op.crd, op.ledger());
    const { code, stderr } = await world.run(['keep-crds', `${op.name}/${op.name}`]).ended;
    assert.deepEqual([code, /no Helm release/.test(stderr)], [2, true]);
  });

  it('uninstall-deletes-data: a Flux Kustomization, unless it does not prune', async () => {
    const op = plainOperator();
    const flux = 'kustomize.toolkit.fluxcd.io';
    const labels = { [`${flux}/name`]: op.name, [`${flux}/namespace`]: 'default' };
    const kustomization = (prune) =>
      object(`${flux}/v1`, 'Kustomization', `default/${op.name}`, { spec: { prune } });
    await world.apply(
      crd(flux, 'Kustomization'),
      kustomization(false),
      edited(op.crd, { 'metadata.labels': labels }),
      op.ledger(),
    );
    assert.deepEqual(await found('uninstall-deletes-data', op.name), []);
    await world.apply(kustomization(true));
    await mends(
      'uninstall-deletes-data',
      op.name,
      /^deleting or taking the CRDs out of the Flux Kustomization/,
    );
  });

  it('no-controller: an operator that is scaled to zero, and one that is gone', async () => {
    const op = plainOperator();
    await world.apply(
      ...op.objects({ webhooks: undefined, manager: edited(op.manager, { 'spec.replicas': 0 }) }),
      op.ledger(undefined, FINALIZED),
    );
    await mends('no-controller', op.name, /which is scaled to zero/);
    assert.deepEqual((await world.get(op.ledger())).metadata.finalizers, FINALIZED.finalizers);
    await world.delete(op.manager);
    await mends('no-controller', op.name, /No workload was found/);
    await world.alive(op.ledger());
  });

  it('stuck-deletion: an object and its Namespace, but not within five minutes', async function () {
    world.needsControllerManager(this);
    const held = configMap('stuck/held', {}, FINALIZED);
    await world.apply(held);
    await world.delete(namespace('stuck'));
    await world.terminating(held);
    assert.deepEqual(await found('stuck-deletion', 'stuck'), []);
    await eventually(async () =>
      assert.match(
        (await found('stuck-deletion', 'stuck', '--stuck-after', '1s')).map(({ message }) => message).join(),
        /finalizer example.com\/clean-up/,
      ),
    );
    await mends('stuck-deletion', 'stuck', /Namespace stuck .* for 1 ConfigMap/, '--stuck-after', '1s');
    await world.gone(namespace('stuck'));
  });

  it('dead-webhook: an admission webhook whose workload is scaled to zero or gone, but not one that a bare pod answers', async () => {
    const op = plainOperator();
    await world.apply(...op.objects({ manager: edited(op.manager, { 'spec.replicas': 0 }) }));
    await mends('dead-webhook', op.name, /scaled to zero/);
    await world.delete(op.manager);
    const pod = object('v1', 'Pod', `${op.name}/bare`, {
      metadata: { labels: { app: 'manager' } },
      spec: op.manager.spec.template.spec,
    });
    await world.apply(pod);
    assert.deepEqual(await found('dead-webhook', op.name), []);
    await world.delete(pod);
    await mends('dead-webhook', op.name, /leads to no workload/);
    await world.apply(configMap('default/judged', {}, { labels: { 'judged-by': op.name } }));
  });

  it('dead-webhook: a conversion webhook and an APIService', async () => {
    const service = { namespace: 'default', name: 'converter' };
    const conversion = {
      strategy: 'Webhook',
      webhook: { conversionReviewVersions: ['v1'], clientConfig: { service } },
    };
    const thing = object('converted.example.com/v1', 'Thing', 'default/a', { spec: { a: 'x' } });
    await world.apply(
      versionedCrd(
        'converted.example.com',
        'Thing',
        { v1: specWith(['a']), v1beta1: specWith(['b']) },
        { conversion },
      ),
      thing,
    );
    await mends('dead-webhook', 'converter', /conversion webhook .* does not exist/);
    assert.deepEqual((await world.get(thing)).spec, thing.spec);

    const spec = {
      group: 'metrics.example.com',
      version: 'v1',
      groupPriorityMinimum: 1,
      versionPriority: 1,
      service: { ...service, name: 'adapter' },
    };
    await world.apply(object('apiregistration.k8s.io/v1', 'APIService', 'v1.metrics.example.com', { spec }));
    await mends('dead-webhook', 'adapter', /^APIService/);
  });

  it('old-stored-version: in storedVersions, and in managedFields alone', async () => {
    const [group, schema] = ['stored.example.com', specWith(['a'])];
    const thing = (name) => object(`${group}/v1beta1`, 'Thing', `default/${name}`, { spec: { a: 'x' } });
    await world.apply(versionedCrd(group, 'Thing', { v1beta1: schema, v1: schema }), thing('a'));
    assert.deepEqual(await found('old-stored-version', group), []);
    await world.apply(versionedCrd(group, 'Thing', { v1: schema, v1beta1: schema }));
    await mends('old-stored-version', group, /storedVersions has v1beta1/);
    await world.apply(thing('b'));
    await mends('old-stored-version', group, /but the managedFields of 1 object name v1beta1/);
  });

  it('works with partial rights, says what it could not see, and takes no operator for gone', async () => {
    const op = plainOperator();
    const viewer = object('v1', 'ServiceAccount', 'default/viewer');
    await world.apply(
      ...op.objects(),
      op.ledger(undefined, FINALIZED),
      viewer,
      binding('viewer', 'viewer', viewer),
    );
    const kubeconfig = await world.kubeconfigOf(viewer.metadata);
    const refused = await world.run(['scan', '--kubeconfig', kubeconfig]).ended;
    assert.deepEqual([refused.code, /cannot list CRDs/.test(refused.stderr)], [2, true]);

    await world.apply(
      clusterRole('viewer', [
        { apiGroups: ['apiextensions.k8s.io', op.group], resources: ['*'], verbs: ['list'] },
      ]),
    );
    const { findings, notes, skipped, unserved } = await eventually(() =>
      world.json('scan', '--kubeconfig', kubeconfig),
    );
    assert.deepEqual(findings, []);
    assert.match(notes.join(), /operators may be missing, .*Deployment\.apps/);
    assert.equal(skipped.length, 5);
    assert.deepEqual(
      unserved.filter(({ objects }) => objects !== null),
      [{ name: op.crd.metadata.name, objects: 1 }],
    );
  });

  it("check --cluster judges a deleted operator by the cluster's objects, with nothing of Modwarden's installed", async () => {
    const op = plainOperator();
    await world.apply(...op.objects(), op.ledger());
    const check = (head, base) => {
      const files = Object.entries({ head, base }).map(([name, objects]) => {
        const file = join(world.plane.directory, `${name}.yaml`);
        writeFileSync(file, writeYaml(objects));
        return file;
      });
      return world.json('check', files[0], '--base', files[1], '--cluster');
    };
    const ids = ({ findings }) => findings.map(({ id }) => id);
    assert.deepEqual(ids(await check([op.notes], op.objects())), ['crd-in-use', 'manager-in-use']);
    assert.deepEqual(ids(await check(op.objects({ binding: undefined }), op.objects())), [
      'needed-by-manager',
    ]);
    // The Deployment alone says nothing, and the cluster has the rest.
    assert.deepEqual(ids(await check([op.notes], [op.notes, op.manager])), ['manager-in-use']);
    const together = await check([op.notes], [...op.objects(), op.ledger()]);
    assert.deepEqual([together.code, together.findings, together.skipped], [0, [], []]);
  });
});
