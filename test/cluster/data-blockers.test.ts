import assert from 'node:assert/strict';
import { readYaml } from '../../src/yaml/read.ts';
import { eventually } from '../support/eventually.ts';
import { because, naming } from '../support/messages.ts';
import {
  annotated,
  claim,
  claimDeletingSet,
  configMap,
  crd,
  deployment,
  edited,
  HOME,
  ingress,
  ingressClass,
  object,
  ownedBy,
  reselected,
  sampleModule,
} from '../support/objects.ts';
import { corpusFile, corpusOrSkip } from '../support/optional.ts';
import { useWorld } from '../support/world.ts';

const STORAGE = 'storage.k8s.io/v1';
const RBAC = 'rbac.authorization.k8s.io/v1';

describe('data that a removal or a prune would take along, or break', () => {
  const world = useWorld();
  const follow = async (steps) => {
    for (const { command } of steps) await world.shell(command);
  };
  async function disable(name, ...facts) {
    const { stderr } = await world.shell(`modwarden disable ${name}`);
    await world.module(name, 'Deleting', because('RemovalBlocked', ...facts));
    return stderr;
  }

  it('blocks for a claim that the default CR owns at a distance, names the whole cost, and has a way to keep it', async function () {
    world.needsControllerManager(this);
    const module = sampleModule();
    await world.install(module);
    const link = await world.apply(
      configMap(`kyma-system/${module.name}`, {}, ownedBy(await world.get(module.defaultCr))),
    );
    const volume = await world.apply(claim(`kyma-system/${module.name}-data`, ownedBy(link)));
    await assert.rejects(world.delete(module.defaultCr), naming('[default-cr-in-use]', volume.metadata.name));

    const warnings = await disable(module.name, volume.metadata.name, 'Operator kyma-system/default');
    assert.match(warnings, naming('[removal-blocked]', 'Operator kyma-system/default'));
    await world.alive(module.defaultCr);
    const { toRemove, toKeepVolumes } = await world.blocked(module.name);
    assert.match(toRemove.at(-1).loses, naming(volume.metadata.name, 'Operator kyma-system/default'));
    await follow(toKeepVolumes);
    await world.removed(module.name);
    await world.alive(volume);
    assert.equal((await world.get(volume)).metadata.ownerReferences, undefined);
  });

  it("does not block for a claim that also has a user's owner, and counts such a custom resource as the user's", async () => {
    const module = sampleModule();
    await world.install(module);
    const mine = await world.apply(configMap(`kyma-system/${module.name}-mine`));
    const both = {
      ownerReferences: [await world.get(module.defaultCr), mine].flatMap(
        (owner) => ownedBy(owner).ownerReferences,
      ),
    };
    const [volume, thing] = [
      claim(`kyma-system/${module.name}`, both),
      module.thing('kyma-system/joint', both),
    ];
    await world.apply(volume, thing);
    await disable(module.name, 'joint');
    const { blockers, toRemove } = await world.blocked(module.name);
    assert.deepEqual(
      blockers.map(({ kind }) => kind),
      ['Thing'],
    );
    await follow(toRemove);
    await world.removed(module.name);
    await world.alive(volume);
  });

  it('leaves a dropped StatefulSet that deletes its claims until they are gone, and replaces no owner of a claim', async () => {
    const module = sampleModule();
    const [set, worker] = [
      claimDeletingSet(`kyma-system/${module.name}`),
      deployment(`kyma-system/${module.name}-worker`, 'a:1'),
    ];
    await world.install(module, { add: [set, worker] });
    const volume = await world.apply(claim(`kyma-system/data-${module.name}-0`));
    await world.apply(claim(`kyma-system/${module.name}-work`, ownedBy(await world.get(worker))));

    await world.release(module, '2.0.0', {
      add: [set, reselected(worker)],
      annotations: { 'modwarden.dev/allow-replace': 'true' },
    });
    await world.module(module.name, 'Warning', because('UpgradeHeld', `${module.name}-work)`));
    await world.release(module, '2.0.1', { add: [worker] });
    await world.module(module.name, 'Ready', naming('StatefulSet', volume.metadata.name));
    await world.alive(set, volume);
    await world.delete(volume);
    await world.gone(set);
  });

  it("names the claims of users' objects and the default CR before a forced removal takes them", async () => {
    const module = sampleModule();
    await world.install(module);
    const thing = await world.apply(module.thing('shop/orders'));
    await world.apply(claim(`shop/${module.name}-data`, ownedBy(thing)));
    await disable(module.name, 'shop/orders', `${module.name}-data`);
    assert.match(
      (await world.blocked(module.name)).toRemove[0].loses,
      naming('shop/orders', `${module.name}-data`),
    );
    await assert.rejects(world.delete(module.crds.thing), naming('[crd-in-use]', `${module.name}-data`));
    const plan = await world.json('plan', module.name, '--disable', '--force');
    assert.deepEqual(
      [plan.code, plan.delete.filter(({ namespace }) => namespace === 'shop').map(({ kind }) => kind)],
      [0, ['Thing', 'PersistentVolumeClaim']],
    );

    const { name } = (await world.manifest(module.name)).metadata;
    const { stderr } = await world.shell(
      `kubectl annotate manifest -n ${HOME} ${name} modwarden.dev/force-removal=true`,
    );
    await world.removed(module.name);
    const events = (await world.events('RemovalForced', module.name)).join('\n');
    for (const loss of ['shop/orders', `shop/${module.name}-data`, 'Operator kyma-system/default']) {
      assert.match(stderr, naming('[removal-blocked]', loss));
      assert.match(events, naming(loss));
    }
  });

  const gateway = (kind, path, spec) => object('gateway.networking.k8s.io/v1', kind, path, { spec });
  const PAIRS = {
    'a volume to a CSIDriver': (name) => [
      object(STORAGE, 'CSIDriver', name, { spec: {} }),
      object('v1', 'PersistentVolume', `${name}-user`, {
        spec: {
          accessModes: ['ReadWriteOnce'],
          capacity: { storage: '1Gi' },
          csi: { driver: name, volumeHandle: 'a' },
        },
      }),
    ],
    'a claim to a StorageClass': (name) => [
      object(STORAGE, 'StorageClass', name, { provisioner: 'example.com/disk' }),
      claim(`shop/${name}-user`, {}, { storageClassName: name }),
    ],
    'an Ingress to an IngressClass': (name) => [ingressClass(name), ingress(`shop/${name}-user`, name)],
    'an Ingress to an IngressClass, by the old annotation': (name) => [
      ingressClass(name),
      ingress(`shop/${name}-user`, undefined, annotated({ 'kubernetes.io/ingress.class': name })),
    ],
    'a Gateway to a GatewayClass': (name) => [
      gateway('GatewayClass', name, {}),
      gateway('Gateway', `shop/${name}-user`, { gatewayClassName: name }),
    ],
  };
  for (const [title, make] of Object.entries(PAIRS)) {
    it(`blocks for ${title}, in a prune and in a removal`, async function () {
      world.needsControllerManager(this);
      const approved = { 'metadata.annotations': { 'api-approved.kubernetes.io': 'unapproved, for a test' } };
      await world.apply(
        edited(crd('gateway.networking.k8s.io', 'Gateway'), approved),
        edited(crd('gateway.networking.k8s.io', 'GatewayClass', { scope: 'Cluster' }), approved),
      );
      const module = sampleModule();
      const [shipped, user] = make(module.name);
      await world.install(module, { add: [shipped] });
      await world.apply(user, make('another')[1]);
      await world.release(module, '2.0.0');
      await world.module(module.name, 'Ready', naming(shipped.kind, user.metadata.name));
      await disable(module.name, `1 ${user.kind} `, user.metadata.name);
      await world.alive(shipped, module.manager('2.0.0'), module.defaultCr);
      await follow((await world.blocked(module.name)).toRemove);
      await world.removed(module.name);
      await world.gone(shipped);
    });
  }

  describe('an object with a finalizer, of a CRD that two modules ship', () => {
    const rights = (name, resources, apiGroups) => [
      object('v1', 'ServiceAccount', `kyma-system/${name}-runs`),
      object(RBAC, 'ClusterRole', `${name}-serves`, { rules: [{ apiGroups, resources, verbs: ['update'] }] }),
      object(RBAC, 'ClusterRoleBinding', `${name}-serves`, {
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: `${name}-serves` },
        subjects: [{ kind: 'ServiceAccount', namespace: 'kyma-system', name: `${name}-runs` }],
      }),
      edited(deployment(`kyma-system/${name}`, 'a:1'), {
        'spec.template.spec.serviceAccountName': `${name}-runs`,
      }),
    ];
    const CASES = [
      ['blocks both where nothing shows who serves it', ['*'], { server: 'blocked', bundler: 'blocked' }],
      ['blocks only the module that may update its status', undefined, { server: 'blocked', bundler: 'go' }],
    ];
    for (const [title, groups, verdicts] of CASES) {
      it(title, async () => {
        const { name, group, crds, thing } = sampleModule();
        await world.publish(`${name}-server`, '1.0.0', [
          crds.thing,
          ...rights(`${name}-server`, groups ?? ['things/status'], groups ?? [group]),
        ]);
        await world.publish(`${name}-bundler`, '1.0.0', [
          crds.thing,
          ...rights(`${name}-bundler`, ['things'], [group]),
        ]);
        await world.list(`${name}-server`, `${name}-bundler`);
        for (const role of Object.keys(verdicts)) await world.module(`${name}-${role}`, 'Ready');
        await world.apply(thing('shop/plain'));
        assert.equal((await world.json('plan', `${name}-server`, '--disable')).verdict, 'go');
        await world.apply(thing('shop/held', { finalizers: ['example.com/server'] }));
        assert.equal((await world.json('plan', `${name}-server`, '--disable')).verdict, verdicts.server);
        await world.list(`${name}-server`);
        await (verdicts.bundler === 'go'
          ? world.removed(`${name}-bundler`)
          : world.module(`${name}-bundler`, 'Deleting', /shop\/held/));
      });
    }
  });

  it("takes a CRD's deletion for under way, and never offers to remove a finalizer of Kubernetes' own", async () => {
    const module = sampleModule();
    await world.install(module);
    const finalizers = ['example.com/slow', 'example.k8s.io/platform'];
    await world.patch(module.crds.extra, { metadata: { finalizers } });
    await world.list();
    await world.terminating(module.crds.extra);
    const { deletionTimestamp } = (await world.get(module.crds.extra)).metadata;
    const early = await world.blocked(module.name);
    assert.ok(!early || Date.now() - Date.parse(deletionTimestamp) > 10_000, JSON.stringify(early));

    await follow(
      (await eventually(async () => (await world.blocked(module.name)) ?? assert.fail('not blocked yet')))
        .toRemove,
    );
    assert.deepEqual((await world.get(module.crds.extra)).metadata.finalizers, finalizers.slice(1));
    assert.deepEqual((await world.blocked(module.name)).toRemove, []);
    await world.dropFinalizers(module.crds.extra);
    await world.removed(module.name);
  });

  describe('of real operators', () => {
    before(function () {
      corpusOrSkip(this);
    });

    it('blocks the removal of Rook for a claim that its CephCluster owns, and names both', async () => {
      const file = (name) => corpusFile('operators', 'rook', '1.20.6', `${name}.yaml`);
      const data = readYaml(file('cluster'))[0].value;
      await world.publish(
        'rook',
        '1.20.6',
        ['crds', 'common', 'csi-operator', 'operator'].map(file).join('\n---\n'),
        { data },
      );
      await world.list('rook');
      await world.module('rook', 'Ready');
      const volume = await world.apply(claim('rook-ceph/mon-a', ownedBy(await world.get(data))));
      await disable('rook', 'mon-a', 'CephCluster');
      assert.match(
        (await world.shell('modwarden status')).stdout,
        naming('loses', 'mon-a', 'CephCluster rook-ceph/rook-ceph'),
      );
      await world.alive(data, volume);
    });

    it("blocks the removal of ingress-nginx under a user's Ingress", async () => {
      const user = await world.apply(ingress('shop/web', 'nginx'));
      await world.publish(
        'ingress-nginx',
        '1.15.1',
        corpusFile('operators', 'ingress-nginx', '1.15.1', 'deploy.yaml'),
      );
      await world.list('ingress-nginx');
      await world.module('ingress-nginx', 'Ready');
      await disable('ingress-nginx', 'shop/web');
      await world.delete(user);
      await world.removed('ingress-nginx');
    });
  });
});
