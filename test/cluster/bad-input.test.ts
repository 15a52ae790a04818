import assert from 'node:assert/strict';
import { digestOf } from '../../src/base/hash.ts';
import { runtimeSecret } from '../../src/sandbox/runtimes.ts';
import { writeYaml } from '../../src/yaml/write.ts';
import { because, naming } from '../support/messages.ts';
import { configMap, crd, deployment, HOME, namespace, object, sampleModule } from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

const withObject = (bad) => (good) => `${good}---\n${writeYaml([bad])}`;

const FAULTS = {
  'a dead link': {
    spoil: () => undefined,
    says: because('ManifestUnavailable', 'http://', '404 Not Found', 'rawManifest'),
  },
  'broken YAML': {
    spoil: () => 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n\tname: x\n',
    says: because('ManifestUnavailable', 'line 4, column 1', /[Tt]ab/),
  },
  'an empty file': { spoil: () => '# nothing\n', says: because('ManifestUnavailable', 'no objects') },
  'a web page': {
    spoil: () => '<html>Sign in</html>',
    says: because('ManifestUnavailable', 'line 1, column 1', 'Kubernetes object'),
  },
  'an invalid object': {
    spoil: withObject(configMap('kyma-system/bad', { 'no spaces': 'x' })),
    says: because('ApplyFailed', 'ConfigMap kyma-system/bad', 'data[no spaces]', 'the manifest'),
  },
  'a misspelt field': {
    spoil: withObject({ ...configMap('kyma-system/bad'), dta: {} }),
    says: because('ApplyFailed', 'ConfigMap kyma-system/bad', 'dta', 'the manifest'),
  },
  'a misspelt kind': {
    spoil: withObject(object('apps/v1', 'Deploymnt', 'x')),
    says: because('ApplyFailed', 'apps/v1 Deploymnt'),
  },
  'an invalid object in a new Namespace': {
    spoil: (good) =>
      withObject(configMap('brand-new/bad', { 'no spaces': 'x' }))(withObject(namespace('brand-new'))(good)),
    says: because('ApplyFailed', 'ConfigMap brand-new/bad'),
  },
};

describe('a release that cannot be applied', () => {
  const world = useWorld();

  for (const [fault, { spoil, says }] of Object.entries(FAULTS)) {
    it(`for ${fault} says what to fix, leaves the running version whole, and clears once fixed`, async () => {
      const module = sampleModule();
      await world.install(module, { data: undefined });
      const versions = async () =>
        (await world.alive(...module.objects())).concat(await world.image(module.manager()));
      const before = await versions();
      const good = writeYaml(module.objects('1.0.1'));
      await world.publish(module.name, '1.0.1', spoil(good));
      const failed = await world.module(module.name, 'Error', says);
      assert.deepEqual([failed.version, failed.overall], ['1.0.0', 'Error']);
      assert.deepEqual(await versions(), before);
      await world.delete(module.role);
      await world.exists(module.role);

      world.web.serve(`/${module.name}-1.0.1.yaml`, good);
      await world.module(module.name, 'Ready', '1.0.1');
      const { items } = await world.client.getPath('/api/v1/namespaces/kcp-system/events');
      const failures = items.filter(
        ({ reason, message }) => reason === 'ModuleFailed' && message.includes(`"${module.name}"`),
      );
      assert.equal(failures.length, 1, 'the old failure is not told again of the version that mended it');
    });

    it(`for ${fault} fails a first install in the same words, and clears once fixed`, async () => {
      const { name } = sampleModule();
      const good = writeYaml([configMap(`kyma-system/${name}`)]);
      await world.publish(name, '1.0.0', spoil(good));
      await world.list(name);
      await world.module(name, 'Error', says);
      world.web.serve(`/${name}-1.0.0.yaml`, good);
      await world.module(name, 'Ready', '1.0.0');
    });
  }

  it('delays no other module, however many servers hang', async () => {
    const names = Array.from({ length: 40 }, (_, index) => `hanging${index}`);
    let released = false;
    const hang = (_request, response) => response.on('close', () => (released = true));
    for (const name of names) await world.publish(name, '1.0.0', hang);
    await world.publish('quick', '1.0.0', [configMap('kyma-system/quick')]);
    await world.list(...names, 'quick');
    await world.module('quick', 'Ready');
    assert.equal(released, false);
    await world.module('hanging0', 'Processing', because('Installing', '1.0.0'));
  });

  it('is refused where its digest is not the pinned one', async () => {
    const content = writeYaml([configMap('kyma-system/pinned')]);
    const annotations = { 'modwarden.dev/manifest-digest': digestOf(content) };
    await world.publish('pinned', '1.0.0', `${content}# tampered\n`, { annotations });
    await world.list('pinned');
    await world.module(
      'pinned',
      'Error',
      because('ManifestUnavailable', digestOf(`${content}# tampered\n`), digestOf(content)),
    );
    assert.equal(await world.get(configMap('kyma-system/pinned')), undefined);
    world.web.serve('/pinned-1.0.0.yaml', content);
    await world.module('pinned', 'Ready');
  });

  it('waits for a CRD that nothing serves, with nothing half applied', async () => {
    const objects = [deployment('kyma-system/needy', 'x'), object('later.example.com/v1', 'Monitor', 'm')];
    await world.publish('needy', '1.0.0', objects);
    await world.list('needy');
    await world.module('needy', 'Processing', because('Installing', 'Monitor.later.example.com'));
    assert.equal(await world.get(objects[0]), undefined);
    await world.apply(crd('later.example.com', 'Monitor'));
    await world.module('needy', 'Ready');
  });

  it('says so where the API server refuses the default CR, until the template is corrected', async () => {
    const module = sampleModule();
    await world.release(module, '1.0.0', { data: module.operator('nowhere/default') });
    await world.list(module.name);
    await world.module(
      module.name,
      'Error',
      because('DefaultCRFailed', 'Operator nowhere/default', 'namespaces "nowhere" not found'),
    );
    await world.release(module);
    await world.module(module.name, 'Ready');
    await world.alive(module.defaultCr);
  });

  it('names an unknown module or channel, and installs the rest', async () => {
    await world.publish('known', '1.0.0', [configMap('kyma-system/known')]);
    await world.list('Unknown Module!', 'known');
    await world.module('Unknown Module!', 'Error', naming('ModuleReleaseMeta', '"Unknown Module!"'));
    await world.module('known', 'Ready');
    await world.list({ name: 'known', channel: 'nightly' });
    await world.module('known', 'Error', naming('"nightly"', 'regular', '1.0.0'));
  });

  it("never deletes a user's object that only bears the name of one that could not be applied", async () => {
    await world.publish('clash', '1.0.0', [configMap('kyma-system/clash', { 'no spaces': 'x' })]);
    await world.list('clash');
    await world.module('clash', 'Error', because('ApplyFailed', 'ConfigMap kyma-system/clash'));
    const mine = await world.apply(configMap('kyma-system/clash', { mine: 'yes' }));
    await world.list();
    await world.removed('clash');
    await world.alive(mine);
  });

  it("installs nothing here for a Kyma that has a runtime's Secret, and says why", async () => {
    const module = sampleModule();
    const secret = runtimeSecret(HOME, 'default', 'any');
    await world.apply(secret);
    await world.release(module);
    await world.list(module.name);
    await world.event('WrongMode', /--mode control-plane/);
    assert.equal(await world.manifest(module.name), undefined);
    await world.delete(secret);
    await world.module(module.name, 'Ready');
  });

  it('stores an integer of 64 bits as written, in the manifest and in the default CR', async () => {
    const module = sampleModule();
    const spec = { limit: 9223372036854775807n };
    await world.install(module, {
      add: [{ ...module.extra('big'), spec }],
      data: { ...module.defaultCr, spec },
    });
    const { stdout } = await world.kubectl([
      'get',
      `extras.${module.group},operators.${module.group}`,
      '-A',
      '-o',
      'jsonpath={..limit}',
    ]);
    assert.equal(stdout, '9223372036854775807 9223372036854775807');
  });
});
