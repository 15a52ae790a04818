import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CONFIG_MAPS } from '../../src/api/resources.ts';
import { mapParallel } from '../../src/base/map-parallel.ts';
import { WatchCache } from '../../src/kube/watch-cache.ts';
import { saveInventory, readFormerInventory } from '../../src/modules/manifest/former-inventory.ts';
import { writeYaml } from '../../src/yaml/write.ts';
import { configuration, CONFIGURATIONS } from '../../webhooks/registration/configuration.ts';
import { eventually } from '../support/eventually.ts';
import { because, naming } from '../support/messages.ts';
import { configMap, crd, HOME, kyma, object, sampleModule, specWith } from '../support/objects.ts';
import { tryDelete } from '../support/operators.ts';
import { useWorld } from '../support/world.ts';

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const OUR_LABEL = { 'operator.kyma-project.io/managed-by': 'kyma' };

describe('the limits', () => {
  const world = useWorld();

  describe('on memory', () => {
    it('cut a page of large objects down, also after small ones, and lose none', async () => {
      const objects = times(130, (at) =>
        configMap(`pages/c${1000 + at}`, { text: 'x'.repeat(at < 100 ? 1 : 300_000) }),
      );
      await world.apply(objects[0]);
      await mapParallel(objects, (one) => world.apply(one));
      const pages = [];
      for await (const page of world.client.pages(CONFIG_MAPS, {
        namespace: 'pages',
        fieldSelector: 'metadata.name!=kube-root-ca.crt',
      }))
        pages.push(page.objects);
      assert.deepEqual(
        pages.flat().map(({ metadata }) => metadata.name),
        objects.map(({ metadata }) => metadata.name),
      );
      assert.deepEqual(
        pages.filter((page) => JSON.stringify(page).length > 4 * 2 ** 20),
        [],
      );
    });

    it('find the objects that a new schema refuses on every page', async () => {
      const module = sampleModule();
      const shipped = (size) =>
        crd(module.group, 'Report', {
          schema: specWith([], { properties: { text: { type: 'string' }, size } }),
        });
      await world.install(module, { add: [shipped({ type: 'integer' })] });
      const reports = times(24, (at) =>
        object(`${module.group}/v1`, 'Report', `default/r${10 + at}`, {
          spec: { text: 'x'.repeat(300_000), size: at % 23 },
        }),
      );
      await mapParallel(reports, (one) => world.apply(one));
      await world.release(module, '2.0.0', { add: [shipped({ type: 'integer', minimum: 1 })] });
      await world.module(module.name, 'Ready', naming('2 objects', 'default/r10', 'default/r33'));
    });

    it("keep only wanted objects in a cache, with a long annotation's digest, and list again when more are wanted", async () => {
      const wanted = new Set(['ours']);
      const item = (name, note) =>
        configMap(`cached/${name}`, {}, { labels: OUR_LABEL, annotations: { note } });
      await world.apply(item('ours', 'a'.repeat(9000)), item('theirs', 'b'));
      const keeps = ({ metadata }) => wanted.has(metadata.name);
      const cache = new WatchCache(world.client, {
        resource: CONFIG_MAPS,
        namespace: 'cached',
        metadataOnly: true,
        keeps,
      });
      const holds = (...notes) =>
        eventually(() =>
          assert.deepEqual(
            cache.list().map(({ metadata }) => metadata.annotations.note.slice(0, 7)),
            notes,
          ),
        );
      try {
        await holds('sha256:');
        await world.apply(item('later', 'c'), item('ours', 'short'));
        await holds('short');
        wanted.add('theirs');
        cache.refill();
        await holds('short', 'b');
      } finally {
        cache.stop();
      }
    });

    it('repair an adopted object that had our label already, and an edit of a long annotation', async () => {
      const [first, second] = [sampleModule(), sampleModule()];
      const shipped = (name) =>
        object('apps/v1', 'Deployment', `kyma-system/${name}`, {
          spec: second.manager().spec,
          metadata: { annotations: { note: 'x'.repeat(9000) } },
        });
      await world.install(first);
      await world.apply({
        ...shipped('found'),
        metadata: { ...shipped('found').metadata, labels: OUR_LABEL },
      });
      await world.release(second, '1.0.0', { add: [shipped('found')] });
      await world.list(first.name, second.name);
      await world.module(second.name, 'Ready');
      await world.patch(shipped('found'), { metadata: { annotations: { note: 'y'.repeat(9000) } } });
      await eventually(async () =>
        assert.equal((await world.get(shipped('found'))).metadata.annotations.note[0], 'x'),
      );
    });
  });

  it('on requests hold for all modules together, and reviews do not wait behind those', async () => {
    const modules = times(5, (at) => `busy${at}`);
    let [waiting, open] = [0, () => {}];
    const gate = new Promise((resolve) => (open = resolve));
    for (const name of modules)
      await world.publish(
        name,
        '1.0.0',
        times(20, (at) => configMap(`default/${name}-${at}`)),
      );
    world.proxy.intercept = (line) =>
      /^PATCH .*configmaps\/busy/.test(line) ? (waiting++, gate) : undefined;
    await world.list(...modules);
    await eventually(() => assert.ok(waiting >= 48));
    assert.match(await tryDelete(world, kyma([])), /would remove its modules/);
    assert.equal(waiting, 48);
    open();
    for (const name of modules) await world.module(name, 'Ready');
  });

  describe('on the objects of a manifest', () => {
    const many = times(5001, (at) => configMap(`default/many-${at}`));

    it('are refused by publish, also where several files add up', async () => {
      const files = [many.slice(0, 3000), many.slice(3000), many].map((objects, at) => {
        writeFileSync(join(world.plane.directory, `${at}.yaml`), writeYaml(objects));
        return `--manifest=${join(world.plane.directory, `${at}.yaml`)}`;
      });
      for (const given of [files.slice(0, 2), files.slice(2)]) {
        const { code, stderr } = await world.run(['publish', '--name=many', '--version=1.0.0', ...given])
          .ended;
        assert.equal(code, 2);
        assert.match(stderr, naming('5000 objects', 'Split'));
      }
    });

    it('are refused in status, with the installed version left running, and the module can be disabled', async () => {
      const module = sampleModule();
      await world.install(module);
      await world.release(module, '2.0.0', { add: many });
      await world.module(module.name, 'Error', {
        ...because('ManifestUnavailable', '5000 objects'),
        version: '1.0.0',
      });
      await world.list();
      await world.removed(module.name);
    });
  });

  describe('on the record', () => {
    const ballast = (module, kib) => ({
      ...module.operator('default'),
      spec: { text: 'x'.repeat(kib * 1024) },
    });
    const long = (stem) => times(150, (at) => configMap(`default/${stem}-${at}-${'n'.repeat(240)}`));

    it('hold a release that would not fit, and the same change goes ahead in steps', async () => {
      const module = sampleModule();
      const data = ballast(module, 565);
      await world.install(module, { add: long('old'), data });
      await world.release(module, '2.0.0', { add: long('new'), data });
      await world.module(module.name, 'Warning', { ...because('UpgradeHeld', '1280 KiB'), version: '1.0.0' });
      assert.equal(await world.get(long('new')[0]), undefined);
      for (const [version, kept] of [
        ['2.0.1', 100],
        ['2.0.2', 50],
        ['2.0.3', 0],
      ]) {
        await world.release(module, version, {
          add: [...long('old').slice(0, kept), ...long('new').slice(kept)],
          data,
        });
        await world.kyma(({ modules }) => assert.equal(modules[0].version, version));
        await world.gone(long('old')[kept]);
      }
    });

    it('hold a template that would not fit, and the module can be disabled', async () => {
      const module = sampleModule();
      await world.install(module);
      await world.release(module, '2.0.0', { data: ballast(module, 1300) });
      await world.module(module.name, 'Error', {
        message: naming('1280 KiB', 'default CR'),
        version: '1.0.0',
      });
      await world.list();
      await world.removed(module.name);
    });

    it('leave room for the inventory of a module that becomes unmanaged', async () => {
      const synced = times(4000, (at) => ({
        group: '',
        version: 'v1',
        kind: 'ConfigMap',
        namespace: 'default',
        name: `${at}-${'n'.repeat(240)}`,
      }));
      const manifest = { metadata: { name: 'large', namespace: HOME } };
      await saveInventory(world.client, { ...manifest, status: { synced } }, []);
      const asked = [];
      await readFormerInventory(world.client, manifest, { get: async (ref) => void asked.push(ref) });
      assert.deepEqual(asked, synced);
    });
  });

  describe('on guarded kinds', () => {
    const kinds = (count) =>
      times(count, (at) => ({ group: `group${at}.example.com`, version: 'v1', kind: `Kind${at}` }));

    it('refuse a template at admission', async () => {
      await assert.rejects(
        world.release(sampleModule(), '1.0.0', { associatedResources: kinds(1001) }),
        naming('[invalid-template]', '1000'),
      );
    });

    it('never make the registration invalid', async () => {
      const rules = kinds(3000).map((kind, at) => ({
        resource: { ...kind, plural: `kind${at}s` },
        operation: 'DELETE',
        when: at % 2 === 0 ? `oldObject.metadata.name == 'n${at}'` : undefined,
      }));
      const endpoint = { component: 'modules', name: 'many-kinds', namespace: HOME, failClosed: false };
      const sent = configuration('validate', rules, endpoint, { caBundle: '', route: '' });
      const stored = await world.client.apply(CONFIGURATIONS.validate, sent, { dryRun: true });
      assert.equal(stored.webhooks[0].rules.length, 3000);
    });
  });

  it("on a Kyma's bytes are refused at admission", async () => {
    const patch = JSON.stringify([{ op: 'add', path: '/data/text', value: 'x'.repeat(60_000) }]);
    const entry = (count) => ({
      name: 'patched',
      managed: false,
      patches: times(count, () => ({ patch, target: { kind: 'ConfigMap' } })),
    });
    await world.list(entry(6));
    await assert.rejects(world.list(entry(7)), naming('[kyma-too-large]', '384 KiB'));
  });

  it('on modules leave out the entries past it, say so, and let such a Kyma disable one', async () => {
    const [installed, late] = [sampleModule(), sampleModule()];
    const filler = times(300, (at) => ({ name: `filler${at}`, managed: false }));
    await world.release(late);
    await world.serve('--contract=kyma-too-large=off');
    await world.install(installed);
    await world.list(...filler, installed.name, late.name);
    const { conditions, modules } = await world.kyma(({ state }) => assert.equal(state, 'Error'));
    assert.match(conditions.find(({ type }) => type === 'WithinLimits').message, naming('250', '51 modules'));
    assert.deepEqual(
      [modules.length, modules.at(-1).name, modules.at(-1).state],
      [251, installed.name, 'Ready'],
    );

    await world.serve();
    await assert.rejects(
      world.list(...filler, installed.name, late.name, { name: 'more', managed: false }),
      /kyma-too-large/,
    );
    await world.list(...filler, late.name);
    await world.removed(installed.name);
    await world.list(late.name);
    assert.equal((await world.module(late.name, 'Ready')).overall, 'Ready');
  });
});
