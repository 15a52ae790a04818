// `serve protect`, with the rights that its manifests give it, against real kubectl and Helm.
import assert from 'node:assert/strict';
import { writeYaml } from '../../src/yaml/write.ts';
import { eventsAbout } from '../support/add-on.ts';
import { eventually } from '../support/eventually.ts';
import {
  ALLOW_DELETION,
  annotated,
  configMap,
  crd,
  deployment,
  edited,
  object,
  ownedBy,
  sampleModule,
  secret,
  specWith,
} from '../support/objects.ts';
import {
  binding,
  clusterRole,
  guarded,
  helm,
  helmUpgrade,
  plainOperator,
  releaseStatus,
  startProtect,
  succeeded,
  tryDelete,
} from '../support/operators.ts';
import { needsProgram } from '../support/optional.ts';
import { judgedBy, serveWebhook, webhookConfiguration } from '../support/webhook.ts';
import { useWorld } from '../support/world.ts';

describe('protect', () => {
  const world = useWorld({ serve: false });
  let protect;
  before(async () => (protect = await startProtect(world)));

  async function inUse(operator = plainOperator()) {
    await world.apply(...operator.objects(), operator.ledger());
    await guarded(world, ...operator.needed);
    return operator;
  }

  const send = (objects, ...args) => world.kubectl([...args, '-f', '-'], writeYaml(objects));
  const reviews = async () =>
    (await protect.metrics()).split('\n').filter((line) => /^modwarden_admission_.*_count/.test(line));

  it('refuses kubectl delete -f of what the objects need, says why, and lets it pass once they are gone', async () => {
    const op = await inUse();
    const kept = [...op.needed, op.namespace, op.ledger()];
    const uids = await world.alive(...kept);
    const { code, stderr } = await send([op.namespace, ...op.objects()], 'delete', '--wait=false');
    assert.equal(code, 1);
    assert.deepEqual(await world.alive(...kept), uids);
    await world.gone(op.notes);
    const ledger = `1 Ledger (shop/${op.name})`;
    for (const text of [
      `[crd-in-use] deleting the CRD ${op.crd.metadata.name} would delete ${ledger} with it.`,
      `[manager-in-use] Deployment ${op.name}/manager serves ${ledger}.`,
      `[manager-in-use] Namespace ${op.name} holds Deployment ${op.name}/manager`,
      `[needed-by-manager] ServiceAccount ${op.name}/manager is the ServiceAccount of`,
      `[needed-by-manager] ClusterRoleBinding ${op.name} is the only source of rights on ledgers for`,
      `[needed-by-manager] Secret ${op.name}/tls is mounted by`,
      `[needed-by-manager] Service ${op.name}/webhook is the Service for the webhooks of`,
    ])
      assert.ok(stderr.includes(text), `${text}\n${stderr}`);
    await eventually(async () =>
      assert.match((await eventsAbout(world, op.manager)).join(), /DeletionDenied: \[manager-in-use\]/),
    );
    assert.ok((await protect.metric('modwarden_protect_guarded_workloads')) >= 1);

    await world.delete(op.ledger());
    succeeded(await send([op.namespace, ...op.objects()], 'delete', '--wait=false', '--ignore-not-found'));
    await world.gone(...op.needed);
  });

  it('lets an annotated object go, and with an annotated workload the whole operator but its CRD', async () => {
    const op = await inUse();
    await world.patch(op.tls, ALLOW_DELETION);
    await world.delete(op.tls);
    await world.patch(op.manager, ALLOW_DELETION);
    await eventually(async () => assert.equal(await tryDelete(world, op.account), ''));
    await send([...op.objects({ tls: undefined }), op.namespace], 'delete', '--wait=false');
    await world.gone(...op.objects({ crd: undefined }));
    await world.alive(op.crd, op.ledger());
    await world.patch(op.crd, ALLOW_DELETION);
    await world.delete(op.crd);
  });

  it('only warns where the evidence is likely, and follows served-by', async () => {
    const op = plainOperator({ resources: ['ledgers'] });
    const labels = { 'metadata.labels': { 'app.kubernetes.io/part-of': op.name } };
    await world.apply(
      ...op.objects({ crd: edited(op.crd, labels), manager: edited(op.manager, labels) }),
      op.ledger(),
    );
    const tryIt = () => send([op.manager], 'delete', '--dry-run=server');
    await eventually(async () =>
      assert.match((await tryIt()).stderr, /^Warning: \[manager-in-use\] .* probably serves 1 Ledger/),
    );
    assert.equal((await tryIt()).code, 0);
    await world.patch(op.crd, {
      metadata: annotated({ 'modwarden.dev/served-by': `Deployment/${op.name}/manager` }),
    });
    await guarded(world, op.manager);
    await world.patch(op.crd, { metadata: annotated({ 'modwarden.dev/served-by': 'none' }) });
    await eventually(async () => succeeded(await tryIt()));
  });

  it('denies nothing to a renamed Deployment, renamed roles, a rotated Secret, a restart or a drain', async () => {
    const op = await inUse();
    const apply = async (objects) => {
      const labelled = objects.map((one) => edited(one, { 'metadata.labels': { suite: op.name } }));
      const kinds = [
        'apps/v1/Deployment',
        'core/v1/Secret',
        'rbac.authorization.k8s.io/v1/ClusterRole',
        'rbac.authorization.k8s.io/v1/ClusterRoleBinding',
      ];
      succeeded(
        await send(
          labelled,
          'apply',
          '--prune',
          '-l',
          `suite=${op.name}`,
          ...kinds.map((kind) => `--prune-allowlist=${kind}`),
        ),
      );
    };
    await apply(op.objects());
    const next = {
      role: clusterRole(`${op.name}-new`, op.rules),
      binding: binding(`${op.name}-new`, `${op.name}-new`, op.account),
      tls: secret(`${op.name}/tls-2`),
      manager: edited(op.manager, {
        'metadata.name': 'controller',
        'spec.template.spec.volumes.1.secret.secretName': 'tls-2',
      }),
    };
    await apply(op.objects(next));
    await world.gone(op.role, op.binding, op.tls, op.manager);
    await guarded(world, ...Object.values(next));

    // cert-manager issues its Secret again.
    await world.patch(next.tls, { metadata: annotated({ 'cert-manager.io/certificate-name': 'webhook' }) });
    succeeded(await send([next.tls], 'delete'));
    succeeded(await world.kubectl(['rollout', 'restart', 'deployment/controller', '-n', op.name]));
    const { metadata, spec } = next.manager.spec.template;
    await world.apply(object('v1', 'Pod', `${op.name}/controller-1`, { metadata, spec }));
    const eviction = JSON.stringify(object('policy/v1', 'Eviction', `${op.name}/controller-1`));
    succeeded(
      await world.kubectl(
        ['create', '--raw', `/api/v1/namespaces/${op.name}/pods/controller-1/eviction`, '-f', '-'],
        eviction,
      ),
    );
  });

  it('keeps one of two workloads and one of two roles that are deleted at once', async () => {
    const op = await inUse();
    const twins = [
      clusterRole(`${op.name}-2`, op.rules),
      binding(`${op.name}-2`, `${op.name}-2`, op.account),
      edited(op.manager, { 'metadata.name': 'second' }),
    ];
    await world.apply(...twins);
    await guarded(world, twins[2]);
    await Promise.allSettled([...twins, op.role, op.binding, op.manager].map((one) => world.delete(one)));
    const exists = async (...objects) =>
      (await Promise.all(objects.map((one) => world.get(one)))).every(Boolean);
    assert.ok((await exists(twins[0], twins[1])) || (await exists(op.role, op.binding)));
    await world.alive(twins[2]);
  });

  it('does not count on a role whose deletion is under way, behind a slow webhook or a finalizer', async () => {
    const op = await inUse();
    const twin = clusterRole(`${op.name}-2`, op.rules);
    await world.apply(twin, binding(`${op.name}-2`, `${op.name}-2`, op.account));
    const passes = (role) => eventually(async () => assert.equal(await tryDelete(world, role), ''));
    await passes(op.role);
    await passes(twin);

    let release;
    const stalled = new Promise((resolve) => (release = resolve));
    const clientConfig = await serveWebhook(world, ({ dryRun }) => (dryRun ? 'is called' : stalled));
    const slow = webhookConfiguration('slow', ['DELETE'], { clientConfig, timeoutSeconds: 30 });
    await world.apply(slow, judgedBy('slow', op.role));
    await eventually(async () => assert.match(await tryDelete(world, op.role), /is called/));
    const deletion = world.delete(op.role);
    await eventually(async () => assert.match(await tryDelete(world, twin), /needed-by-manager/), 20_000);
    await world.alive(op.role);
    release();
    await deletion;
    await world.delete(slow);

    const third = edited(clusterRole(`${op.name}-3`, op.rules), {
      'metadata.finalizers': ['example.com/hold'],
    });
    await world.apply(third, binding(`${op.name}-3`, `${op.name}-3`, op.account));
    await passes(twin);
    await world.deleteAnyway(third);
    await guarded(world, twin);
  });

  it('guards the owner of a workload, as OLM makes it, and never holds the garbage collector', async () => {
    const op = plainOperator();
    const owner = await world.apply(
      crd(`olm.${op.group}`, 'Bundle'),
      object(`olm.${op.group}/v1`, 'Bundle', `${op.name}/v1`),
    );
    await world.apply(
      ...op.objects({
        manager: edited(op.manager, { 'metadata.ownerReferences': ownedBy(owner).ownerReferences }),
      }),
      op.ledger(),
    );
    await guarded(world, owner);
    await world.deleteAnyway(owner);
    assert.equal(await tryDelete(world, op.manager), '');
  });

  it('warns of a CRD change that drops a field of stored objects, naming them, and of no other', async () => {
    const op = plainOperator();
    const withFields = (...names) => crd(op.group, 'Ledger', { schema: specWith(names) });
    await world.apply(
      withFields('a', 'b', 'c'),
      op.ledger('shop/one', {}, { a: 'x' }),
      op.ledger('shop/two', {}, { b: 'x' }),
    );
    const change = (next) => send([next], 'apply', '--server-side', '--force-conflicts', '--dry-run=server');
    const { code, stderr } = await change(withFields('a', 'c'));
    assert.equal(code, 0);
    assert.match(stderr, /^Warning: \[crd-drops-fields\] .*, Ledger shop\/two loses spec\.b\./);
    const required = crd(op.group, 'Ledger', { schema: specWith(['a', 'b', 'c'], { required: ['b'] }) });
    assert.match((await change(required)).stderr, /Ledger shop\/one no longer fits/);
    succeeded(await change(withFields('a', 'b')));
  });

  it('is sent no write that it does not judge', async () => {
    const op = await inUse();
    const before = await reviews();
    assert.ok(before.length > 0);
    const others = [
      configMap('shop/a'),
      secret('shop/a'),
      deployment('shop/a', 'example.com/a:1'),
      clusterRole('a', []),
      op.ledger('shop/a'),
    ];
    await world.apply(...others, crd(`other.${op.group}`, 'Thing'));
    for (const one of [...others, ...op.needed])
      await world.patch(one, { metadata: annotated({ edited: 'yes' }) });
    for (const one of [...others, op.notes]) await world.delete(one);
    assert.deepEqual(await reviews(), before);
  });

  describe('under Helm', () => {
    beforeEach(function () {
      needsProgram(this, 'helm');
    });

    it('shows why an uninstall fails, keeps the release deployed, and helm upgrade brings back the rest', async () => {
      const op = plainOperator();
      succeeded(await helmUpgrade(world, op.name, op.objects()));
      await world.apply(op.ledger());
      await guarded(world, ...op.needed);
      const uids = await world.alive(...op.needed, op.ledger());
      const { code, stdout, stderr } = await helm(world, 'uninstall', op.name, '-n', op.name);
      assert.equal(code, 1);
      assert.match(stdout + stderr, /\[release-in-use\] the Helm release .* serves 1 Ledger/);
      assert.equal(await releaseStatus(world, op.name), 'deployed');
      await world.gone(op.notes, op.webhooks);
      succeeded(await helmUpgrade(world, op.name, op.objects()));
      await world.alive(op.notes, op.webhooks);
      assert.deepEqual(await world.alive(...op.needed, op.ledger()), uids);

      await world.delete(op.ledger());
      succeeded(await helm(world, 'uninstall', op.name, '-n', op.name));
      await world.gone(...op.objects());
    });

    it("guards the release's own custom resources while there are users, and counts them as none", async () => {
      const op = plainOperator();
      const own = op.ledger(`${op.name}/own`);
      succeeded(
        await helmUpgrade(world, op.name, [...op.objects({ crd: undefined }), own], { crds: [op.crd] }),
      );
      await world.apply(op.ledger());
      // An earlier revision that Helm was killed in is no upgrade under way.
      await world.apply(
        secret(
          `${op.name}/killed`,
          {},
          { labels: { owner: 'helm', name: op.name, status: 'pending-upgrade', version: '0' } },
        ),
      );
      await guarded(world, own, op.manager);
      await world.delete(secret(`${op.name}/killed`));
      await world.delete(op.ledger());
      succeeded(await helm(world, 'uninstall', op.name, '-n', op.name));
      await world.gone(own, op.manager);
    });

    it('lets an upgrade rename the workload, its account and its roles', async () => {
      const op = plainOperator();
      succeeded(await helmUpgrade(world, op.name, op.objects()));
      await world.apply(op.ledger());
      await guarded(world, ...op.needed);
      const account = edited(op.account, { 'metadata.name': 'controller' });
      const next = {
        account,
        role: clusterRole(`${op.name}-new`, op.rules),
        binding: binding(`${op.name}-new`, `${op.name}-new`, account),
        manager: edited(op.manager, {
          'metadata.name': 'controller',
          'spec.template.spec.serviceAccountName': 'controller',
        }),
      };
      succeeded(await helmUpgrade(world, op.name, op.objects(next)));
      await world.gone(op.account, op.role, op.binding, op.manager);
    });

    it('guards a release that has only CRDs, and prints a command that lets it go without them', async () => {
      const op = plainOperator();
      succeeded(await helmUpgrade(world, op.name, [op.crd, op.notes]));
      await world.apply(op.ledger());
      const stored = object('v1', 'Secret', `${op.name}/sh.helm.release.v1.${op.name}.v1`);
      const mark = () => send([stored], 'label', 'status=uninstalling', '--overwrite', '--dry-run=server');
      await eventually(async () => assert.equal((await mark()).code, 1));
      const { stdout, stderr } = await helm(world, 'uninstall', op.name, '-n', op.name);
      await world.shell(/modwarden keep-crds [\w/]+/.exec(stdout + stderr)[0]);
      succeeded(await helm(world, 'uninstall', op.name, '-n', op.name));
      await world.alive(op.crd, op.ledger());
    });
  });

  it('leaves modules to the core, so that there is one verdict', async () => {
    await world.serve();
    const module = sampleModule();
    const rules = [{ apiGroups: [module.group], resources: ['*'], verbs: ['*'] }];
    const rights = [
      clusterRole(`${module.name}-all`, rules),
      binding(module.name, `${module.name}-all`, object('v1', 'ServiceAccount', 'kyma-system/default')),
    ];
    await world.install(module, { add: rights });
    await world.apply(module.thing('shop/a'));
    for (const target of [module.crds.thing, module.manager()]) {
      await guarded(world, target);
      const { stderr } = await send([target], 'delete', '--dry-run=server');
      assert.equal(stderr.match(/-in-use\]/g).length, 1, stderr);
      assert.doesNotMatch(stderr, /protect/);
    }
  });

  // It comes last, since it ends the server.
  describe('while it is down', () => {
    it('fails only the deletion of a CRD that lacks the annotation', async () => {
      const op = await inUse();
      await protect.kill();
      await world.apply(crd(op.group, 'Ledger', { schema: specWith(['a']) }), op.ledger('shop/more'));
      succeeded(await send([...op.objects({ crd: undefined }), op.namespace], 'delete', '--wait=false'));
      assert.match(await tryDelete(world, op.crd), /failed calling webhook "crds\.protect/);
      await world.patch(op.crd, ALLOW_DELETION);
      await world.delete(op.crd);
      await world.gone(op.crd);
    });
  });
});
