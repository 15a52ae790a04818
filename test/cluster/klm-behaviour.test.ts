// What Lifecycle Manager's users rely on that has no file of its own.
import assert from 'node:assert/strict';
import { writeYaml } from '../../src/yaml/write.ts';
import { eventually } from '../support/eventually.ts';
import { because, FINALIZING, naming } from '../support/messages.ts';
import {
  deployment,
  edited,
  HOME,
  kyma,
  object,
  releaseMeta,
  sampleModule,
  statefulSet,
  template,
} from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

const OP = 'operator.kyma-project.io';

describe('as under Lifecycle Manager', () => {
  const world = useWorld();
  const label = (target, key, value) =>
    world.patch(target, { metadata: { labels: { [`${OP}/${key}`]: value } } });

  it('the Kyma, the Manifest and the objects have its labels and conditions', async () => {
    const module = sampleModule();
    const own = edited(module.account, { 'metadata.labels': { 'app.kubernetes.io/part-of': 'mine' } });
    await world.install(module, { add: [own], labels: { [`${OP}/controller-name`]: 'manifest' } });
    const [parent, manifest] = [await world.get(kyma([])), await world.manifest(module.name)];
    const verdicts = ({ status }) =>
      status.conditions.map(({ type, reason, status: holds }) => `${type} ${reason} ${holds}`);
    assert.deepEqual(parent.metadata.labels, { [`${OP}/managed-by`]: 'lifecycle-manager' });
    assert.deepEqual(verdicts(parent), ['Ready Ready True', 'Modules Ready True']);
    const expected = {
      'kyma-name': 'default',
      'module-name': module.name,
      'managed-by': 'lifecycle-manager',
      channel: 'regular',
      'controller-name': 'manifest',
    };
    assert.deepEqual(
      manifest.metadata.labels,
      Object.fromEntries(Object.entries(expected).map(([key, value]) => [`${OP}/${key}`, value])),
    );
    assert.deepEqual(verdicts(manifest), [
      'Ready Ready True',
      'Resources ResourcesAvailable True',
      'Installation Ready True',
      'ModuleCR ModuleCRCreated True',
    ]);
    for (const shipped of module.objects())
      assert.equal((await world.get(shipped)).metadata.labels[`${OP}/managed-by`], 'kyma');
    assert.equal((await world.get(own)).metadata.labels['app.kubernetes.io/part-of'], 'mine');
  });

  for (const paused of ['Manifest', 'Kyma']) {
    it(`the skip label on the ${paused} suspends repair, upgrade and removal, and taking it off resumes them`, async () => {
      const module = sampleModule();
      await world.install(module);
      const target = paused === 'Kyma' ? kyma([]) : await world.manifest(module.name);
      await label(target, 'skip-reconciliation', 'true');
      await eventually(async () =>
        assert.match((await world.run(['status']).ended).stdout, /skip-reconciliation=true/),
      );
      await world.delete(module.role);
      await world.release(module, '2.0.0');
      await world.pass(module.name);
      assert.deepEqual(
        [await world.get(module.role), await world.image(module.manager())],
        [undefined, 'example.com/manager:1.0.0'],
      );
      await label(target, 'skip-reconciliation', null);
      await world.module(module.name, 'Ready', '2.0.0');
      await world.alive(module.role);

      await label(target, 'skip-reconciliation', 'true');
      await world.list();
      await world.pass(module.name);
      await world.alive(...module.objects(), module.defaultCr);
      // A Kyma that is deleted no longer heeds the label.
      await (paused === 'Kyma' ? world.delete(target) : label(target, 'skip-reconciliation', null));
      await world.gone(...module.objects());
    });
  }

  it('a module with no default CR is Ready, and a foreign finalizer holds its Manifest in Deleting with a message', async () => {
    const module = sampleModule();
    assert.equal((await world.install(module, { data: undefined })).resource, undefined);
    const manifest = await world.manifest(module.name);
    await world.patch(manifest, [{ op: 'add', path: '/metadata/finalizers/-', value: 'example.com/audit' }]);
    await world.list();
    await world.module(module.name, 'Deleting', because('RemovalBlocked', 'example.com/audit'));
    await world.gone(...module.objects());
    await world.pass(module.name);
    assert.equal((await world.events('ModuleRemoved', module.name)).length, 1);
    await world.dropFinalizers(manifest);
    await world.removed(module.name);
  });

  for (const [kind, make] of Object.entries({ Deployment: deployment, StatefulSet: statefulSet })) {
    it(`a module's state follows its ${kind} and not its CR; a bad image is an Error, and removal still works`, async () => {
      const module = sampleModule();
      const workload = (image, metadata = {}) =>
        edited(make(`kyma-system/${module.name}-run`, image), { 'metadata.annotations': metadata });
      const manager = { group: 'apps', version: 'v1', kind, name: `${module.name}-run` };
      await world.install(module, { add: [workload('example.com/a:1')], manager });
      await world.patch(module.defaultCr, { status: { state: 'Warning' } });
      await world.pass(module.name);
      await world.module(module.name, 'Ready');

      // No kubelet runs here, so the pod and its status are the test's.
      const broken = workload('example.com/a:missing', { 'sandbox.modwarden.dev/unavailable': 'true' });
      const { metadata, spec } = broken.spec.template;
      const pod = await eventually(() =>
        world.apply(
          object('v1', 'Pod', `kyma-system/${module.name}-0`, {
            metadata,
            spec: { ...spec, serviceAccountName: module.name },
          }),
        ),
      );
      const container = {
        name: 'manager',
        image: 'a',
        imageID: '',
        ready: false,
        restartCount: 0,
        state: { waiting: { reason: 'ImagePullBackOff' } },
      };
      await world.client.patch(
        await world.resourceOf(pod),
        pod.metadata,
        { status: { containerStatuses: [container] } },
        { subresource: 'status' },
      );
      await world.release(module, '2.0.0', { add: [broken], manager });
      await world.module(
        module.name,
        'Error',
        because(
          'ManagerStalled',
          `${kind} kyma-system/${module.name}-run`,
          'container manager',
          `Pod ${module.name}-0`,
          'image',
        ),
      );
      await world.list();
      await world.gone(broken, ...module.objects());
    });
  }

  it('a newer channel upgrades and prunes, and going back holds the version with a Warning, also after a lookup error', async () => {
    const module = sampleModule();
    const [old, next] = ['v1', 'v2'].map((name) =>
      deployment(`kyma-system/${module.name}-${name}`, 'example.com/a:1'),
    );
    await world.release(module, '2.0.0', { channel: 'fast', add: [next] });
    await world.install(module, { add: [old] });
    await world.list({ name: module.name, channel: 'fast' });
    await world.module(module.name, 'Ready', '2.0.0');
    await world.gone(old);

    for (const detour of [[], ['missing']]) {
      for (const channel of detour) {
        await world.list({ name: module.name, channel });
        await world.module(module.name, 'Error', naming('channel "missing"'));
      }
      await world.list(module.name);
      const held = await world.module(
        module.name,
        'Warning',
        because('DowngradeHeld', 'ignore channel skew (from fast to regular)', '2.0.0'),
      );
      assert.deepEqual([held.version, await world.get(old)], ['2.0.0', undefined]);
      await world.alive(next);
    }
  });

  it("raising a channel's version upgrades, a missing one is an Error, and correcting it recovers", async () => {
    const module = sampleModule();
    await world.install(module);
    await world.apply(releaseMeta(module.name, { regular: '9.9.9' }));
    await world.module(module.name, 'Error', naming(`ModuleTemplate ${module.name}-9.9.9`, '1.0.0'));
    await world.release(module, '1.1.0');
    await world.module(module.name, 'Ready', '1.1.0');
    assert.equal((await world.manifest(module.name)).spec.version, '1.1.0');
  });

  for (const mark of ['beta', 'internal']) {
    it(`a template marked ${mark} is an Error for an ordinary Kyma, and losing sight of it holds the module with a Warning`, async () => {
      const module = sampleModule();
      const marked = { labels: { [`${OP}/${mark}`]: 'true' } };
      await world.release(module, '1.0.0', marked);
      const { stderr } = await world.kubectl(['create', '-f', '-'], writeYaml([kyma([module.name])]));
      assert.match(stderr, naming('[unknown-module]', `${OP}/${mark}=true`));
      await world.module(module.name, 'Error', naming(`${OP}/${mark}=true`));
      assert.equal(await world.manifest(module.name), undefined);
      await label(template(module.name, '1.0.0'), mark, null);
      await world.module(module.name, 'Ready');

      await world.release(module, '2.0.0', marked);
      assert.equal(
        (await world.module(module.name, 'Warning', naming(`${OP}/${mark}=true`, '1.0.0'))).version,
        '1.0.0',
      );
      await label(kyma([]), mark, 'true');
      await world.module(module.name, 'Ready', '2.0.0');
      await label(kyma([]), mark, null);
      await world.module(module.name, 'Warning', naming(`${OP}/${mark}=true`, /(?<!-)2\.0\.0/));
      await world.delete(module.role);
      await world.exists(module.role);
      await world.alive(...module.objects(), module.defaultCr);
    });
  }

  it('a kymaSelector keeps a module from the Kymas that it does not match', async () => {
    const module = sampleModule();
    await world.release(module);
    await world.apply(
      releaseMeta(
        module.name,
        { regular: '1.0.0' },
        { kymaSelector: { matchLabels: { [`${OP}/team`]: 'a' } } },
      ),
    );
    await world.list(module.name);
    await world.module(module.name, 'Error', naming('kymaSelector', `${OP}/team`));
    await label(kyma([]), 'team', 'a');
    await world.module(module.name, 'Ready');
  });

  it("the state gauges and requeue counters follow enabling and disabling, and a deleted Kyma's series go", async () => {
    const module = sampleModule();
    const requeues = async () =>
      (await world.metric('lifecycle_mgr_requeue_reason_total', {
        requeue_reason: 'manifest_next_step',
        requeue_type: 'intended',
      })) ?? 0;
    const before = await requeues();
    await world.install(module);
    await world.patch(kyma([]), {
      metadata: {
        labels: { 'kyma-project.io/instance-id': 'abc' },
        annotations: { 'skr-domain': 'one.example.com' },
      },
    });
    const runtime = { kyma_name: 'default', shoot: 'one', instance_id: 'abc' };
    const gauges = (state) =>
      Promise.all([
        world.metric('lifecycle_mgr_kyma_state', { ...runtime, state }),
        world.metric('lifecycle_mgr_module_state', { ...runtime, module_name: module.name, state }),
      ]);
    await eventually(async () =>
      assert.deepEqual(
        [await gauges('Ready'), await gauges('Error')],
        [
          [1, 1],
          [0, 0],
        ],
      ),
    );
    assert.ok((await requeues()) > before);

    // A removal that waits for a person is told apart from a failure.
    const thing = await world.apply(module.thing('shop/a'));
    await world.list();
    await eventually(async () =>
      assert.deepEqual(
        [await gauges('Warning'), await gauges('Deleting'), await gauges('Error')],
        [
          [1, 0],
          [0, 1],
          [0, 0],
        ],
      ),
    );
    await world.delete(thing);
    await eventually(async () => assert.deepEqual(await gauges('Ready'), [1, undefined]));
    await world.delete(kyma([]));
    await eventually(async () => assert.deepEqual(await gauges('Ready'), [undefined, undefined]));
  });

  for (const cascade of ['background', 'foreground']) {
    it(`a Kyma deleted in the ${cascade} stays for as long as a module is stuck`, async function () {
      world.needsControllerManager(this);
      const module = sampleModule({ guarded: true });
      await world.install(module);
      await world.kubectl(['annotate', 'kyma', 'default', 'modwarden.dev/allow-deletion=true']);
      await world.kubectl(['delete', 'kyma', 'default', `--cascade=${cascade}`, '--wait=false']);
      await world.module(
        module.name,
        'Deleting',
        because(FINALIZING, 'Operator kyma-system/default', module.finalizer),
      );
      await world.alive(module.manager());
      await world.dropFinalizers(module.defaultCr);
      await world.gone(...module.objects(), kyma([]));
    });
  }

  it('installing its CRDs gives the roles admin, edit and view no right to its kinds', async function () {
    world.needsControllerManager(this);
    const roleRef = (name) => ({ apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name });
    const bind = (role) =>
      object('rbac.authorization.k8s.io/v1', 'RoleBinding', `${HOME}/${role}`, {
        roleRef: roleRef(role),
        subjects: [{ kind: 'User', name: 'tenant' }],
      });
    await world.apply(...['admin', 'edit', 'view'].map(bind));
    const rights = await eventually(async () => {
      const { stdout } = await world.kubectl(['auth', 'can-i', '--list', '--as=tenant']);
      assert.match(stdout, /deployments.apps/);
      return stdout;
    });
    assert.doesNotMatch(rights, /kyma-project|^\*/m);
  });
});
