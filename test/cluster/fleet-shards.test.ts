import assert from 'node:assert/strict';
import { componentName } from '../../src/controller/shard.ts';
import { readRawManifest } from '../../src/yaml/raw-manifest.ts';
import { eventually } from '../support/eventually.ts';
import { useFleet } from '../support/fleet.ts';
import { edited, HOME, object, sampleModule } from '../support/objects.ts';
import { reservePorts } from '../support/ports.ts';

describe('a control plane that is sharded by --kyma-selector', () => {
  const { world, runtimes } = useFleet(2, { serve: false });
  const [east, west] = runtimes;
  const shards = new Map();

  async function serve(selector) {
    const [port, healthPort] = await reservePorts(2);
    const url = `https://127.0.0.1:${port}`;
    const where = [
      '--bind=127.0.0.1',
      `--port=${port}`,
      `--metrics-port=${healthPort}`,
      `--webhook-url=${url}`,
      `--runtime-webhook-url=${url}`,
    ];
    const running = world.run(['serve', '--mode=control-plane', `--kyma-selector=${selector}`, ...where]);
    shards.set(selector, { running, url, healthPort });
    await eventually(async () =>
      assert.equal(await (await fetch(`http://127.0.0.1:${healthPort}/readyz`)).text(), 'ok\n'),
    );
    return shards.get(selector);
  }

  const calls = (runtime, { url }) =>
    eventually(async () => {
      const [called, { status }] = [await runtime.webhookUrl(), await world.get(runtime.record())];
      assert.ok(called.startsWith(url), `${called} is not at ${url}: ${JSON.stringify(status)}`);
    });
  const counts = (runtime, { healthPort }) =>
    world.metric('lifecycle_mgr_kyma_state', { kyma_name: runtime.name, state: 'Ready' }, healthPort);

  afterEach(async () => {
    for (const { running } of shards.values()) await running.stop('SIGKILL');
    shards.clear();
    assert.equal(
      (await world.run(['uninstall', '--yes']).ended).stdout.includes('modules keep running'),
      true,
    );
    assert.deepEqual(
      (await world.client.getPath('/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations'))
        .items,
      [],
    );
  });

  it('gives each its own Lease, route and runtimes, outlives the other, and hands a relabelled runtime over', async () => {
    const [a, b] = await Promise.all([serve('region=east'), serve('region in (west)')]);
    const module = sampleModule();
    await world.release(module);
    await Promise.all([
      east.join({ modules: [module.name], labels: { region: 'east' } }),
      west.join({ modules: [module.name], labels: { region: 'west' } }),
    ]);
    await Promise.all([calls(east, a), calls(west, b)]);
    // The metrics come from a watch, which may be behind what this test has read.
    await eventually(async () =>
      assert.deepEqual(
        [await counts(east, a), await counts(east, b), await counts(west, b)],
        [1, undefined, 1],
      ),
    );
    await world.alive(
      ...[...shards.keys()].map((selector) =>
        object('coordination.k8s.io/v1', 'Lease', `${HOME}/${componentName(selector)}`),
      ),
    );

    const uids = await east.alive(...module.objects(), module.defaultCr);
    await world.patch(east.record(), { metadata: { labels: { region: 'west' } } });
    await calls(east, b);
    await a.running.stop('SIGKILL');
    await world.patch(west.record(), { spec: { skipMaintenanceWindows: true } });
    await assert.rejects(
      world.apply(edited(east.record([], { region: 'east' }), { 'metadata.name': 'new' })),
      /failed calling webhook/,
    );

    assert.equal((await world.run(['uninstall', '--yes', '--kyma-selector=region=east']).ended).code, 0);
    await world.release(module, '1.1.0');
    for (const runtime of runtimes) await runtime.module(module.name, 'Ready', '1.1.0');
    assert.deepEqual(await east.alive(...module.objects(), module.defaultCr), uids);
  });

  it('leaves a runtime with the deployment that has it, where two selectors overlap', async () => {
    const first = await serve('region');
    await east.join({ labels: { region: 'east' } });
    const second = await serve('region=east');
    await eventually(() => assert.match(second.running.stdout, /leaving it to another deployment/));
    await calls(east, first);

    await world.run(['uninstall', '--yes', '--kyma-selector=region']).ended;
    await calls(east, second);
    assert.equal((await east.recorded('Ready')).runtime.shard, 'region=east');
  });

  it('is installed by manifests that differ in name and share one ServiceAccount', async () => {
    const printed = async (selector) => {
      const { stdout } = await world.run([
        'manifests',
        '--image=example.com/modwarden:1',
        `--kyma-selector=${selector}`,
      ]).ended;
      assert.equal(
        (await world.kubectl(['apply', '--server-side', '--force-conflicts', '-f', '-'], stdout)).code,
        0,
      );
      return readRawManifest(Buffer.from(stdout));
    };
    const all = [...(await printed('region=east')), ...(await printed('region=west'))];
    const names = ['region=east', 'region=west'].map(componentName);
    const ofKind = (wanted) => all.filter(({ kind }) => kind === wanted);
    assert.deepEqual(
      ofKind('Service').map(({ metadata, spec }) => [metadata.name, ...Object.values(spec.selector)]),
      names.map((name) => [name, name]),
    );
    const pods = ofKind('Deployment').map(({ spec }) => spec.template);
    assert.deepEqual(
      pods.map(({ metadata, spec }) => [metadata.labels['app.kubernetes.io/name'], spec.serviceAccountName]),
      names.map((name) => [name, 'modwarden-modules']),
    );
    assert.deepEqual(pods[0].spec.containers[0].args, [
      'serve',
      'modules',
      '--mode=control-plane',
      '--kyma-selector=region=east',
    ]);

    await world.run(['uninstall', '--yes', '--kyma-selector=region=east']).ended;
    await world.gone(ofKind('Deployment')[0]);
    await world.alive(ofKind('Deployment')[1], ofKind('ServiceAccount')[0]);
  });
});
