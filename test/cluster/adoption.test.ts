import assert from 'node:assert/strict';
import { join } from 'node:path';
import { MANIFESTS } from '../../src/api/resources.ts';
import { writeYaml } from '../../src/yaml/write.ts';
import { eventually } from '../support/eventually.ts';
import { installAsKlm } from '../support/klm.ts';
import { because } from '../support/messages.ts';
import {
  configMap,
  edited,
  kyma,
  mandatoryMeta,
  namespace,
  reselected,
  sampleModule,
} from '../support/objects.ts';
import { corpusOrSkip } from '../support/optional.ts';
import { ROOT } from '../support/process.ts';
import { useWorld } from '../support/world.ts';

const CONTAINER = 'spec.template.spec.containers.0';
const probed = (manager) =>
  edited(manager, {
    [`${CONTAINER}.livenessProbe`]: { httpGet: { port: 80 } },
    [`${CONTAINER}.env`]: [{ name: 'OLD', value: '1' }],
  });

/** Pods restart exactly when their template changes. */
async function footprint(world, module) {
  return [await world.alive(...module.objects()), (await world.get(module.manager())).spec.template];
}

async function dropsFieldsLater(world, module) {
  await world.release(module, '2.0.0');
  await world.module(module.name, 'Ready', '2.0.0');
  const [{ env, livenessProbe }] = (await world.get(module.manager())).spec.template.spec.containers;
  assert.deepEqual([env, livenessProbe], [undefined, undefined]);
}

describe('a module that kubectl installed', () => {
  const world = useWorld();

  for (const how of [['apply'], ['apply', '--server-side'], ['create']]) {
    it(`by ${how.join(' ')} is adopted in place with no restart, and a later version can drop its fields`, async () => {
      const module = sampleModule();
      const shipped = probed(module.manager());
      const customised = edited(shipped, { 'spec.template.spec.nodeSelector': { pool: 'system' } });
      await world.apply(namespace('kyma-system'));
      const { stderr } = await world.kubectl(
        [...how, '-f', '-'],
        writeYaml([...module.objects().slice(0, -1), customised]),
      );
      assert.equal(stderr, '');
      const mine = await world.apply({ ...module.defaultCr, spec: { mine: true } });
      const before = await footprint(world, module);

      await world.install(module, { add: [shipped] });
      assert.deepEqual([await footprint(world, module), await world.get(mine)], [before, mine]);
      await dropsFieldsLater(world, module);
      assert.deepEqual((await world.get(shipped)).spec.template.spec.nodeSelector, { pool: 'system' });
    });
  }

  it('is left exactly as it is where adopting it would fail part-way', async () => {
    const module = sampleModule();
    await world.apply(module.account, reselected(module.manager()));
    const revisions = await world.revisions(module.objects());
    await world.release(module);
    await world.list(module.name);
    await world.module(
      module.name,
      'Error',
      because('InstallHeld', `Deployment kyma-system/${module.name}`, 'spec.selector'),
    );
    await world.list();
    await world.removed(module.name);
    assert.deepEqual(await world.revisions(module.objects()), revisions);
  });
});

describe('a module that Lifecycle Manager installed', () => {
  const world = useWorld({ serve: false });
  afterEach(() => world.server?.stop('SIGKILL'));
  const takeOver = () => world.serve('--no-webhooks');

  async function klmKyma(modules) {
    const finalizers = ['operator.kyma-project.io/Kyma', 'operator.kyma-project.io/purge-finalizer'];
    return world.apply(edited(kyma(modules), { 'metadata.finalizers': finalizers }));
  }

  it('is taken over in place with no restart, and can then be upgraded and removed', async () => {
    const module = sampleModule();
    const add = [probed(module.manager())];
    await world.release(module, '1.0.0', { add });
    const { metadata } = await installAsKlm(world, await klmKyma([module.name]), module, '1.0.0', { add });
    const before = [await footprint(world, module), await world.get(module.defaultCr)];
    await takeOver();
    const { manifest } = await world.module(module.name, 'Ready', '1.0.0');
    await world.pass(module.name);
    assert.deepEqual([await footprint(world, module), await world.get(module.defaultCr)], before);
    assert.deepEqual(await world.alive(manifest), [metadata.uid]);
    assert.deepEqual((await world.get(kyma([]))).metadata.finalizers, ['operator.kyma-project.io/Kyma']);

    await dropsFieldsLater(world, module);
    await world.list();
    await world.gone(...module.objects(), manifest);
  });

  it('keeps the higher version that it has, and the absence of a default CR that a user deleted', async () => {
    const module = sampleModule();
    await world.release(module, '2.0.0', { channel: 'fast' });
    await world.release(module, '1.0.0');
    await installAsKlm(world, await klmKyma([module.name]), module, '2.0.0', { channel: 'fast' });
    await world.delete(module.defaultCr);
    await takeOver();
    await world.module(
      module.name,
      'Warning',
      because('DowngradeHeld', 'ignore channel skew (from fast to regular)', '2.0.0'),
    );
    await world.delete(module.role);
    await world.exists(module.role);
    assert.deepEqual(
      [await world.image(module.manager()), await world.get(module.defaultCr)],
      ['example.com/manager:2.0.0', undefined],
    );
  });

  it('has what its old version shipped pruned, and nothing that its inventory only names otherwise', async () => {
    const module = sampleModule();
    const old = configMap(`kyma-system/${module.name}-old`);
    await world.release(module, '2.0.0');
    const manifest = await installAsKlm(world, await klmKyma([module.name]), module, '1.0.0', { add: [old] });
    const synced = manifest.status.synced.map((ref) => ({
      ...ref,
      namespace: ref.namespace || 'kyma-system',
    }));
    await world.client.patch(MANIFESTS, manifest.metadata, { status: { synced } }, { subresource: 'status' });
    const uids = await world.alive(...module.objects());
    await takeOver();
    await world.module(module.name, 'Ready', '2.0.0');
    await world.gone(old);
    assert.deepEqual(await world.alive(...module.objects()), uids);
  });

  it('is kept in repair while its next version is held', async () => {
    const module = sampleModule();
    await world.release(module);
    await world.release(module, '2.0.0', { add: [reselected(module.manager())] });
    await installAsKlm(world, await klmKyma([module.name]), module, '1.0.0');
    await takeOver();
    await world.module(module.name, 'Warning', because('UpgradeHeld', 'spec.selector'));
    await world.delete(module.role);
    await world.exists(module.role);
  });

  it('beside another that ships one of its objects differently runs on, and repairs that once it is alone', async () => {
    const [first, second] = [sampleModule(), sampleModule()];
    const common = ({ name }) => configMap('kyma-system/common', { value: name });
    const parent = await klmKyma([first.name, second.name]);
    for (const module of [first, second]) {
      await world.release(module, '1.0.0', { add: [common(module)] });
      await installAsKlm(world, parent, module, '1.0.0', { add: [common(module)] });
    }
    await takeOver();
    for (const { name } of [first, second])
      await world.module(name, 'Ready', because('Ready', 'ConfigMap kyma-system/common', 'data.value'));
    assert.equal((await world.get(common(first))).data.value, second.name);
    await world.list(first.name);
    await eventually(async () => assert.equal((await world.get(common(first))).data.value, first.name));
  });

  it('on a channel of its own keeps to that while its removal is blocked', async () => {
    const module = sampleModule();
    await world.release(module, '1.0.0', { channel: 'slow' });
    await world.release(module, '2.0.0');
    await installAsKlm(world, await klmKyma([]), module, '1.0.0', { channel: 'slow' });
    await world.apply(module.thing('shop/a'));
    await takeOver();
    const { channel, version } = await world.module(
      module.name,
      'Deleting',
      because('RemovalBlocked', '1 Thing'),
    );
    assert.deepEqual([channel, version], ['slow', '1.0.0']);
  });

  it('and had begun to remove is removed safely, with no catalogue', async () => {
    const module = sampleModule();
    const manifest = await installAsKlm(world, await klmKyma([]), module, '1.0.0');
    await world.delete(manifest);
    const thing = await world.apply(module.thing('shop/a'));
    await takeOver();
    await world.kyma(({ modules }) => assert.match(modules?.[0].message ?? '', /1 Thing \(shop\/a\)/));
    await world.alive(module.manager());
    await world.delete(thing);
    await world.gone(...module.objects(), manifest);
  });

  it('as a mandatory one stays, though no Kyma lists it', async () => {
    const module = sampleModule();
    await world.release(module);
    const meta = await world.apply(mandatoryMeta(module.name, '1.0.0'));
    await installAsKlm(world, await klmKyma([]), module, '1.0.0', {
      labels: { 'operator.kyma-project.io/mandatory-module': 'true' },
    });
    const before = await footprint(world, module);
    await takeOver();
    await world.kyma(({ conditions }) =>
      assert.equal(conditions.find(({ type }) => type === 'MandatoryModules')?.status, 'True'),
    );
    assert.deepEqual(await footprint(world, module), before);
    await world.delete(meta);
    await world.gone(meta, ...module.objects());
  });

  it("under Lifecycle Manager's own CRDs is taken over once ours are applied over them", async function () {
    const swap = async (folder) => {
      const { code, stderr } = await world.kubectl([
        'apply',
        '--server-side',
        '--force-conflicts',
        '-R',
        '-f',
        folder,
      ]);
      assert.equal(code, 0, stderr);
    };
    const theirs = join(corpusOrSkip(this), 'kyma', 'crds');
    // Its schemas take no digit in a module's name, and ask for a descriptor.
    const module = sampleModule({ name: 'inherited' });
    await swap(theirs);
    const add = [probed(module.manager())];
    await world.release(module, '1.0.0', { add, descriptor: {} });
    await installAsKlm(world, await klmKyma([module.name]), module, '1.0.0', { add });
    const before = await footprint(world, module);
    await swap(join(ROOT, 'manifests', 'crds'));
    await takeOver();
    await world.module(module.name, 'Ready', '1.0.0');
    await world.pass(module.name);
    assert.deepEqual(await footprint(world, module), before);
    await dropsFieldsLater(world, module);
  });
});
