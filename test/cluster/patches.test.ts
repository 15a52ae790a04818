import assert from 'node:assert/strict';
import { readYaml } from '../../src/yaml/read.ts';
import { writeYaml } from '../../src/yaml/write.ts';
import { eventually } from '../support/eventually.ts';
import { because, naming } from '../support/messages.ts';
import { deployment, edited, kyma, object, reselected, sampleModule } from '../support/objects.ts';
import { corpusFile, corpusOrSkip } from '../support/optional.ts';
import { useWorld } from '../support/world.ts';

const replicas = (name, value) => ({
  target: { kind: 'Deployment', name },
  patch: `- { op: add, path: /spec/replicas, value: ${value} }`,
});
const container = (name, fields) => ({
  target: { kind: 'Deployment', name },
  patch: JSON.stringify({ spec: { template: { spec: { containers: [fields] } } } }),
});

describe("a module's patches", () => {
  const world = useWorld();
  const count = async (workload) => (await world.get(workload)).spec.replicas;

  it('are applied, survive repair, an upgrade and a blocked removal, and are undone when taken out', async () => {
    const module = sampleModule();
    await world.install(module, { add: [edited(module.manager(), { 'spec.replicas': 1 })] });
    // Changing a patch must not pick up whatever has been put behind the link since.
    world.web.serve(`/${module.name}-1.0.0.yaml`, writeYaml(module.objects('6.6.6')));
    const patched = { name: module.name, patches: [replicas(module.name, 3)] };
    for (const [entry, expected] of [
      [patched, 3],
      [module.name, 1],
      [patched, 3],
    ]) {
      await world.list(entry);
      await world.module(module.name, 'Ready');
      assert.deepEqual(
        [await count(module.manager()), await world.image(module.manager())],
        [expected, 'example.com/manager:1.0.0'],
      );
    }

    await world.apply(module.thing('shop/a'));
    await world.list();
    await world.module(module.name, 'Deleting', because('RemovalBlocked', '1 Thing'));
    await world.release(module, '2.0.0');
    await eventually(async () =>
      assert.equal(await world.image(module.manager()), 'example.com/manager:2.0.0'),
    );
    await world.serve();
    await world.deleteAnyway(module.manager());
    assert.equal((await world.exists(module.manager())).spec.replicas, 3);
  });

  it('may not take the manager away', async () => {
    const module = sampleModule();
    await world.install(module, {
      manager: { group: 'apps', version: 'v1', kind: 'Deployment', name: module.name },
    });
    await world.list({
      name: module.name,
      patches: [
        { target: { kind: 'Deployment' }, patch: '- { op: replace, path: /metadata/name, value: other }' },
      ],
    });
    await world.module(module.name, 'Error', because('ApplyFailed', 'patches', 'manager'));
  });

  it('are denied at admission where malformed', async () => {
    const input = writeYaml([
      kyma([{ name: 'a', patches: [{ patch: '- { op: add, path: /a, value: 1 }' }] }]),
    ]);
    const { code, stderr } = await world.kubectl(['apply', '-f', '-'], input);
    assert.deepEqual(
      [code, naming('[invalid-patch]', 'patches[0]', '"a"', 'target').test(stderr)],
      [1, true],
    );
  });

  it('hold a version in which one matches nothing, and change nothing until it is corrected', async () => {
    const module = sampleModule();
    const [old, renamed] = ['old', 'new'].map((name) =>
      deployment(`kyma-system/${module.name}-${name}`, 'example.com/a:1'),
    );
    await world.install(module, { add: [old], entry: { patches: [replicas(old.metadata.name, 3)] } });
    await world.release(module, '2.0.0', { add: [renamed] });
    const says = because(
      'PatchFailed',
      'patches[0]',
      'kind Deployment',
      `name ${old.metadata.name}`,
      '1.0.0',
    );
    await world.module(module.name, 'Error', says);
    assert.deepEqual([await count(old), await world.get(renamed)], [3, undefined]);
    await world.list({ name: module.name, patches: [replicas(renamed.metadata.name, 3)] });
    await world.module(module.name, 'Ready', '2.0.0');
    assert.equal(await count(renamed), 3);
  });

  it('come before the preflight, which they can both satisfy and fail', async () => {
    const module = sampleModule();
    await world.install(module);
    await world.list({ name: module.name, patches: [replicas(module.name, 'many')] });
    await world.module(module.name, 'Error', because('ApplyFailed', 'spec.replicas', 'patches'));
    const keep = {
      target: { kind: 'Deployment' },
      patch: 'spec: { selector: { matchLabels: { tier: null } } }',
    };
    await world.release(module, '2.0.0', { add: [reselected(module.manager('2.0.0'))] });
    await world.list({ name: module.name, patches: [keep] });
    await world.module(module.name, 'Ready', '2.0.0');
  });

  it('that arrive with a version which is held wait for it', async () => {
    const module = sampleModule();
    await world.install(module);
    await world.release(module, '2.0.0', { requiresDowntime: true });
    await world.list({
      name: module.name,
      patches: [container(module.name, { name: 'manager', image: 'mirror.example.com/manager:2.0.0' })],
    });
    await world.module(module.name, 'Error', naming('patches', '2.0.0', 'downtime'));
    await world.pass(module.name);
    assert.equal(await world.image(module.manager()), 'example.com/manager:1.0.0');
  });

  it("keep btp-manager's memory limit through its upgrade", async function () {
    corpusOrSkip(this);
    const manager = object('apps/v1', 'Deployment', 'kyma-system/btp-manager-controller-manager');
    await world.list({
      name: 'btp',
      patches: [
        container(manager.metadata.name, { name: 'manager', resources: { limits: { memory: '1Gi' } } }),
      ],
    });
    for (const [version, cpu] of [
      ['1.1.0', '200m'],
      ['1.3.20', '1'],
    ]) {
      const [data] = readYaml(corpusFile('modules', 'btp-manager', version, 'default-cr.yaml'));
      await world.publish('btp', version, corpusFile('modules', 'btp-manager', version, 'manifest.yaml'), {
        data: data.value,
      });
      await world.module('btp', 'Ready', version);
      assert.deepEqual((await world.get(manager)).spec.template.spec.containers[0].resources.limits, {
        cpu,
        memory: '1Gi',
      });
    }
  });

  it('run cert-manager with three replicas and a mirrored image, with no write when settled', async function () {
    corpusOrSkip(this);
    const image = 'mirror.example.com/cert-manager-controller:v1.21.1';
    await world.publish(
      'cert-manager',
      '1.21.1',
      corpusFile('modules', 'cert-manager', '1.21.1', 'manifest.yaml'),
    );
    await world.list({
      name: 'cert-manager',
      patches: [
        replicas('cert-manager.*', 3),
        container('cert-manager', { name: 'cert-manager-controller', image }),
      ],
    });
    await world.module('cert-manager', 'Ready');
    const workloads = ['', '-webhook', '-cainjector'].map((suffix) =>
      object('apps/v1', 'Deployment', `cert-manager/cert-manager${suffix}`),
    );
    assert.deepEqual(
      [await Promise.all(workloads.map(count)), await world.image(workloads[0])],
      [[3, 3, 3], image],
    );

    await world.event('ModuleReady', /"cert-manager"/);
    await world.pass('cert-manager');
    const from = world.proxy.writes().length;
    await world.pass('cert-manager');
    assert.deepEqual(world.proxy.writes().slice(from), []);
  });
});
