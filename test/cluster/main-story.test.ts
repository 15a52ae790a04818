import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { readRawManifest } from '../../src/yaml/raw-manifest.ts';
import { readYaml } from '../../src/yaml/read.ts';
import { eventually } from '../support/eventually.ts';
import { needsPort443, serveAsInstalled } from '../support/installed.ts';
import { because, naming, without } from '../support/messages.ts';
import { kyma, object } from '../support/objects.ts';
import { corpusFile, corpusOrSkip } from '../support/optional.ts';
import { ROOT } from '../support/process.ts';
import { useWorld } from '../support/world.ts';

const parse = (text) => readRawManifest(Buffer.from(text));
const example = (name) => readFileSync(`${ROOT}manifests/examples/broker/${name}`, 'utf8');

function broker() {
  const templates = parse(example('catalogue.yaml'));
  const release = (version, { metadata, spec: { resources: _links, ...spec } }) => ({
    version,
    manifest: example(`broker-${version}.yaml`),
    spec: { ...spec, annotations: metadata.annotations },
  });
  const manager = parse(example('broker-1.0.0.yaml')).at(-1);
  return {
    name: 'broker',
    releases: [release('1.0.0', templates[0]), release('1.0.1', templates[1])],
    finalizer: 'example.modwarden.dev/broker',
    manager,
    defaultCr: object('example.modwarden.dev/v1', 'Broker', 'kyma-system/default'),
    instance: parse(example('queue.yaml'))[1],
    prerequisites: [],
    // With the Deployment's own arguments and ServiceAccount, which shows that the example's RBAC is enough.
    guard: async (world) => [
      ...manager.spec.template.spec.containers[0].args,
      `--kubeconfig=${await world.kubeconfigOf(manager.metadata)}`,
    ],
  };
}

function btpManager() {
  const finalizer = 'operator.kyma-project.io/btp-manager';
  const file = (version, name) => corpusFile('modules/btp-manager', version, name);
  const release = (version) => ({
    version,
    manifest: file(version, 'manifest.yaml'),
    spec: {
      annotations: { 'modwarden.dev/manager-finalizer': finalizer },
      data: readYaml(file(version, 'default-cr.yaml'))[0].value,
      associatedResources: [
        { group: 'operator.kyma-project.io', version: 'v1alpha1', kind: 'BtpOperator' },
        { group: 'services.cloud.sap.com', version: 'v1', kind: 'ServiceInstance' },
        { group: 'services.cloud.sap.com', version: 'v1', kind: 'ServiceBinding' },
      ],
    },
  });
  return {
    name: 'btp-operator',
    releases: [release('1.1.0'), release('1.3.20')],
    finalizer,
    manager: object('apps/v1', 'Deployment', 'kyma-system/btp-manager-controller-manager'),
    defaultCr: object('operator.kyma-project.io/v1alpha1', 'BtpOperator', 'kyma-system/btpoperator'),
    instance: object('services.cloud.sap.com/v1', 'ServiceInstance', 'shop/orders', {
      spec: { serviceOfferingName: 'postgresql', servicePlanName: 'small' },
    }),
    // The real manager installs these itself, and no pod runs here.
    prerequisites: parse(file('1.1.0', 'associated-crds.yaml')),
    guard: () => [
      'guard',
      '--cr=BtpOperator.operator.kyma-project.io/btpoperator',
      `--finalizer=${finalizer}`,
      '--watch=ServiceInstance.services.cloud.sap.com',
      '--watch=ServiceBinding.services.cloud.sap.com',
    ],
  };
}

for (const [title, describeModule, when, serve = (world, flags) => world.serve(...flags)] of [
  ['the example module', broker, undefined],
  ['the example module and the shipped manifests', broker, needsPort443, serveAsInstalled],
  ['btp-manager', btpManager, corpusOrSkip],
]) {
  describe(`the main story, with ${title}`, () => {
    const world = useWorld({ fresh: true, serve: false, when });
    const publish = (name, { version, manifest, spec }) => world.publish(name, version, manifest, spec);
    const reenable = (name) => world.kubectl(['apply', '-f', '-'], JSON.stringify(kyma([name])));

    async function blockRemoval(...flags) {
      const module = describeModule();
      const { name, defaultCr, instance, finalizer } = module;
      await serve(world, flags);
      await world.apply(...module.prerequisites);
      await publish(name, module.releases[0]);
      await world.list(name);
      assert.equal((await world.module(name, 'Ready', module.releases[0].version)).overall, 'Ready');
      const cr = await world.get(defaultCr);
      assert.deepEqual(cr.metadata.finalizers, [finalizer]);

      world.run(await module.guard(world));
      await world.apply(instance);
      await world.list();
      const blocked = await world.module(
        name,
        'Deleting',
        because('RemovalBlocked', `1 ${instance.kind} (shop/orders)`),
      );
      assert.equal(blocked.overall, 'Warning');
      await world.terminating(defaultCr);
      await eventually(async () =>
        assert.match(JSON.stringify((await world.get(defaultCr)).status), /shop\/orders/),
      );
      return { ...module, firstUid: cr.metadata.uid, uids: await world.alive(module.manager, instance) };
    }

    it('blocks, denies, upgrades while blocked, removes everything, and enables again', async () => {
      const { name, releases, defaultCr, instance, manager, finalizer, firstUid, uids } =
        await blockRemoval();

      const denied = await reenable(name);
      assert.equal(denied.code, 1);
      const denial = naming(
        '[reenable-while-deleting]',
        `"${name}"`,
        `${defaultCr.kind} kyma-system/${defaultCr.metadata.name}`,
        `1 ${instance.kind} (shop/orders)`,
        finalizer,
      );
      assert.match(denied.stderr, denial);

      const { version } = releases[1];
      await publish(name, releases[1]);
      await eventually(async () => assert.ok((await world.image(manager)).endsWith(`:${version}`)));
      await world.module(name, 'Deleting', version);
      await world.module(name, 'Deleting', because('RemovalBlocked', 'shop/orders'));
      assert.deepEqual(await world.alive(manager, instance), uids);

      await world.delete(instance);
      assert.equal((await world.removed(name)).state, 'Ready');
      await world.gone(defaultCr, ...releases.flatMap(({ manifest }) => parse(manifest)));
      assert.equal(await world.manifest(name), undefined);
      await world.event('RemovalBlocked', /shop\/orders/);
      await world.event('ModuleRemoved', new RegExp(name));

      assert.equal((await reenable(name)).code, 0);
      await world.module(name, 'Ready', version);
      assert.notEqual((await world.alive(defaultCr))[0], firstUid);
    });

    if (serve === serveAsInstalled) return;

    it('under warn, keeps the manager and makes a new default CR once the old one is gone', async () => {
      const { name, releases, defaultCr, instance, manager, finalizer, firstUid, uids } = await blockRemoval(
        '--contract',
        'reenable-while-deleting=warn',
      );
      const warned = await reenable(name);
      assert.equal(warned.code, 0);
      assert.match(
        warned.stderr.replaceAll('\n', ' '),
        naming('Warning: [reenable-while-deleting]', `"${name}"`, 'shop/orders', finalizer),
      );
      await world.module(name, 'Processing', because('WaitingForOldDefaultCR', 'shop/orders'));

      await publish(name, releases[1]);
      await eventually(async () => assert.ok((await world.image(manager)).endsWith(releases[1].version)));
      await world.delete(instance);
      await world.module(name, 'Ready');
      assert.deepEqual(await world.alive(manager), [uids[0]]);
      assert.notEqual((await world.alive(defaultCr))[0], firstUid);
      assert.deepEqual((await world.get(defaultCr)).metadata.finalizers, [finalizer]);
    });

    it('keeps the instance when the user removes the finalizer and enables again', async () => {
      const { name, defaultCr, instance, manager, finalizer, firstUid, uids } = await blockRemoval();
      await world.dropFinalizers(defaultCr);
      await world.module(
        name,
        'Deleting',
        because('RemovalBlocked', `1 ${instance.kind} (shop/orders)`, without(finalizer)),
      );

      assert.equal((await reenable(name)).code, 0);
      await world.module(name, 'Ready');
      assert.deepEqual(await world.alive(manager, instance), uids);
      assert.notEqual((await world.alive(defaultCr))[0], firstUid);
    });
  });
}
