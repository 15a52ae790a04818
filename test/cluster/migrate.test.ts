import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { readYaml } from '../../src/yaml/read.ts';
import { eventually } from '../support/eventually.ts';
import { because, naming } from '../support/messages.ts';
import { fill, itemAt, itemsCrd, migrateUnderFire } from '../support/migration.ts';
import { edited, object, sampleModule, specWith, versionedCrd } from '../support/objects.ts';
import { corpusEntries, corpusFile, corpusOrSkip, corpusPath } from '../support/optional.ts';
import { modwarden } from '../support/process.ts';
import { useWorld } from '../support/world.ts';

describe('modwarden migrate --crd, with no Modwarden in the cluster', () => {
  const world = useWorld({ serve: false, plane: { bare: true } });
  const migrate = (group, ...flags) =>
    world.run(['migrate', '--crd', `items.${group}`, '--kubeconfig', world.proxy.kubeconfig, ...flags]).ended;
  const storedVersions = async (group) => (await world.get(itemsCrd(group))).status.storedVersions;

  it('leaves objects that list and take server-side apply once the old version is dropped', async () => {
    await fill(world, 'plain.example.com', 3);
    assert.match(
      (await migrate('plain.example.com', '--to', 'v1', '--dry-run')).stdout,
      naming('3 objects', 'v1'),
    );
    assert.deepEqual(world.proxy.writes(), []);
    assert.equal((await migrate('plain.example.com', '--to', 'v1')).code, 0);
    assert.match((await migrate('plain.example.com')).stdout, /0 objects rewritten/);

    // Not forced: its installer still owns the versions.
    await world.shell(
      `echo '${JSON.stringify(itemsCrd('plain.example.com', 'v1'))}' | kubectl apply --server-side --field-manager=user -f -`,
    );
    await eventually(() => assert.rejects(world.client.getPath('/apis/plain.example.com/v1beta1/items')));
    const { spec } = await world.apply(itemAt('plain.example.com', 'v1', 0, { size: 'large' }));
    assert.deepEqual(spec, { size: 'large' });
  });

  it('refuses before its first write where a field would be lost, and not for a default', async () => {
    const group = 'lossy.example.com';
    const v1beta1 = edited(specWith(['size', 'legacy']), {
      'properties.spec.properties.mode': { type: 'string', default: 'auto' },
    });
    await world.apply(versionedCrd(group, 'Item', { v1beta1, v1: specWith(['size']) }));
    await world.apply(
      itemAt(group, 'v1beta1', 0, { size: 'small' }),
      itemAt(group, 'v1beta1', 1, { legacy: 'only copy' }),
    );
    const from = world.proxy.writes().length;
    const { code, stderr } = await migrate(group, '--to', 'v1');
    assert.deepEqual([code, world.proxy.writes().slice(from)], [1, []]);
    assert.match(stderr, naming('1 object', 'item-1 (spec.legacy)', '--accept-loss'));
    assert.equal((await migrate(group, '--to', 'v1', '--accept-loss')).code, 0);
    assert.deepEqual(await storedVersions(group), ['v1']);
  });

  for (const older of [[], ['v1alpha1']]) {
    it(`leaves an object alone that gains such a field after the check, with ${older.length + 1} stored version(s)`, async () => {
      const group = `late${older.length}.example.com`;
      const plain = Object.fromEntries(older.map((name) => [name, specWith([])]));
      for (const name of older)
        await world.apply(
          versionedCrd(group, 'Item', { [name]: specWith([]), v1beta1: specWith(['legacy']) }),
        );
      await world.apply(
        versionedCrd(group, 'Item', { v1beta1: specWith(['legacy']), ...plain, v1: specWith([]) }),
      );
      // The API server takes up a new storage version a moment later.
      if (older.length > 0) await sleep(1000);
      await world.apply(itemAt(group, 'v1beta1', 0));
      world.proxy.intercept = async (line) => {
        if (!line.startsWith('PATCH') || line.includes('dryRun')) return;
        world.proxy.intercept = () => undefined;
        await world.apply(itemAt(group, 'v1beta1', 0, { legacy: 'only copy' }));
      };
      assert.equal((await migrate(group, '--to', 'v1')).code, 1);
      const resource = await world.resourceOf(itemAt(group, 'v1beta1', 0));
      assert.deepEqual(
        [
          (await world.client.get(resource, itemAt(group, 'v1', 0).metadata)).spec,
          await storedVersions(group),
        ],
        [{ legacy: 'only copy' }, [...older, 'v1beta1', 'v1']],
      );
    });
  }

  it('loses nothing under concurrent edits and kill -9', async () => {
    const { edits } = await migrateUnderFire(world, {
      group: 'busy.example.com',
      count: 250,
      kills: 4,
      seed: 1601,
    });
    assert.ok(edits > 10);
  });

  it('exits 2 for a CRD or a version that there is not, and for flags that do not go together', async () => {
    await world.apply(itemsCrd('known.example.com', 'v1'));
    for (const [[group, ...flags], fact] of [
      [['knwon.example.com'], 'items.known.example.com'],
      [['known.example.com', '--to', 'v2'], 'Choose from: v1'],
      [['known.example.com', 'broker'], 'either'],
    ]) {
      const { code, stderr } = await migrate(group, ...flags);
      assert.deepEqual([code, stderr.includes(fact)], [2, true], stderr);
    }
  });
});

describe('a release that drops a version of a CRD', () => {
  const world = useWorld();
  const release = (module, version, versions, more = {}) =>
    world.release(module, version, { add: [itemsCrd(module.group, ...versions)], ...more });

  it('goes ahead where the CRD has no objects, even with no version in common, and so does the way back', async () => {
    const module = sampleModule();
    await world.install(module, { add: [itemsCrd(module.group, 'v1alpha1')] });
    await release(module, '2.0.0', ['v1']);
    await world.module(module.name, 'Ready', '2.0.0');
    await world.list({ name: module.name, version: '1.0.0' });
    await world.module(module.name, 'Ready', '1.0.0');
    const { status, metadata } = await world.get(itemsCrd(module.group));
    assert.deepEqual([status.storedVersions, metadata.annotations], [['v1alpha1'], undefined]);
  });

  it('migrates unasked under the annotation, and is held for as long as an object would lose a field', async () => {
    const module = sampleModule();
    await world.install(module, {
      add: [versionedCrd(module.group, 'Item', { v1beta1: specWith(['size', 'legacy']) })],
    });
    await world.apply(itemAt(module.group, 'v1beta1', 0, { size: 'large', legacy: 'yes' }));
    await release(module, '2.0.0', ['v1'], { annotations: { 'modwarden.dev/migrate-storage': 'true' } });
    await world.module(module.name, 'Warning', because('UpgradeHeld', 'spec.legacy'));
    await world.apply(itemAt(module.group, 'v1beta1', 0, { size: 'large' }));
    await world.module(module.name, 'Ready', '2.0.0');
    assert.deepEqual(
      (await world.apply(itemAt(module.group, 'v1', 0, { size: 'large', filler: 'new' }))).spec,
      { size: 'large', filler: 'new' },
    );
  });

  it('is not needed for a migration to last: drift repair leaves it', async () => {
    const module = sampleModule();
    await world.install(module, { add: [itemsCrd(module.group, 'v1beta1', 'v1')] });
    await world.shell(`modwarden migrate --crd items.${module.group} --to v1`);
    await release(module, '1.0.1', ['v1beta1', 'v1']);
    await world.module(module.name, 'Ready', '1.0.1');
    assert.deepEqual((await world.get(itemsCrd(module.group))).status.storedVersions, ['v1']);
  });

  it('keeps server-side apply working for those who wrote at a version that was never stored', async () => {
    const module = sampleModule();
    await world.install(module, { add: [itemsCrd(module.group, 'v1', 'v1beta1')] });
    await world.apply(itemAt(module.group, 'v1beta1', 0, { size: 'small', filler: 'old' }));
    await release(module, '2.0.0', ['v1']);
    await world.module(module.name, 'Ready', '2.0.0');
    assert.deepEqual((await world.apply(itemAt(module.group, 'v1', 0, { size: 'large' }))).spec, {
      size: 'large',
    });
  });

  describe('of a real operator', () => {
    before(function () {
      corpusOrSkip(this);
    });

    it('Strimzi 0.51.0 to 1.0.0 takes the one command that status prints, and afterwards lists and applies', async () => {
      const manifest = (version) =>
        corpusEntries('operators', 'strimzi', version)
          .map((file) => corpusFile('operators', 'strimzi', version, file))
          .join('\n---\n');
      const listeners = [{ name: 'plain', port: 9092, type: 'internal', tls: false }];
      const kafka = (version, more = {}) =>
        object(`kafka.strimzi.io/${version}`, 'Kafka', 'shop/events', {
          spec: { kafka: { listeners, ...more } },
        });
      const annotations = { 'modwarden.dev/target-namespace': 'myproject' };
      await world.publish('strimzi', '0.51.0', manifest('0.51.0'), { annotations });
      await world.list('strimzi');
      await world.module('strimzi', 'Ready');
      const { metadata } = await world.apply(kafka('v1beta2'));
      await world.publish('strimzi', '1.0.0', manifest('1.0.0'), { annotations });
      const { message } = await world.module(
        'strimzi',
        'Warning',
        because('UpgradeHeld', 'kafkas.kafka.strimzi.io', 'shop/events'),
      );
      assert.doesNotMatch(message, /kafkatopics/);

      await world.shell(/: (modwarden .*)$/m.exec((await world.shell('modwarden status')).stdout)[1]);
      await world.module('strimzi', 'Ready', '1.0.0');
      assert.equal(
        (await world.shell('kubectl get kafkas -A -o name')).stdout,
        'kafka.kafka.strimzi.io/events\n',
      );
      assert.equal((await world.apply(kafka('v1', { version: '4.1.0' }))).metadata.uid, metadata.uid);
    });

    it('ingress-nginx 1.14.5 to 1.15.1 passes diff, and upgrades', async () => {
      const parts = (version) => ['operators', 'ingress-nginx', version, 'deploy.yaml'];
      const { code, stdout } = await modwarden([
        'diff',
        corpusPath(...parts('1.14.5')),
        corpusPath(...parts('1.15.1')),
      ]).ended;
      assert.equal(code, 0, stdout);
      for (const version of ['1.14.5', '1.15.1']) {
        await world.publish('ingress-nginx', version, corpusFile(...parts(version)));
        await world.list('ingress-nginx');
        await world.module('ingress-nginx', 'Ready', version);
      }
      const shipped = readYaml(corpusFile(...parts('1.15.1'))).find(
        ({ value }) => value.kind === 'Job',
      ).value;
      assert.equal(await world.image(shipped), shipped.spec.template.spec.containers[0].image);
    });
  });
});
