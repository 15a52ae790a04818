// The build installs from the npm registry, so this is not part of CI.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { COMPONENTS } from '../../src/api/names.ts';
import { useBuildah } from '../support/buildah.ts';
import { useFolder } from '../support/checking.ts';
import { needsPort443 } from '../support/installed.ts';
import { commandsUnder } from '../support/manual.ts';
import { because, naming } from '../support/messages.ts';
import { configMap, crd, sampleModule, specWith } from '../support/objects.ts';
import { route, startPod } from '../support/pod.ts';
import { useWorld } from '../support/world.ts';

const IMAGE = 'example.com/modwarden:test';

describe('the image', () => {
  const buildah = useBuildah();
  const world = useWorld({ serve: false, when: needsPort443, plane: { bare: true } });
  const folder = useFolder();
  const pods = [];
  let api;

  before(async () => {
    await buildah.shell(`make image BUILDER=buildah IMAGE=${IMAGE}`);
    const container = await buildah.shell(`buildah from --pull-never ${IMAGE}`);
    const { Entrypoint } = JSON.parse(await buildah.shell(`buildah inspect ${container}`)).OCIv1.config;
    const yaml = await buildah.shell(
      `buildah run ${container} -- ${Entrypoint.join(' ')} manifests ${COMPONENTS.join(' ')} --image ${IMAGE}`,
    );
    await world.shell(
      commandsUnder('operations.md', 'Install').find((line) => line.includes('create namespace')),
    );
    const { code, stderr } = await world.kubectl(['apply', '--server-side', '-f', '-'], yaml);
    assert.deepEqual([code, stderr], [0, '']);
    const { hostname: host, port } = new URL(world.plane.server);
    api = await route(world, 'default/kubernetes', () => ({ host, port }));
  });
  afterEach(async function () {
    for (const pod of pods.splice(0)) {
      if (this.currentTest.state === 'failed') console.log(pod.logs());
      await pod.stop('SIGKILL');
    }
  });
  after(() => api?.stop());

  async function run(component) {
    pods.push(await startPod(world, buildah, `modwarden-${component}`, api));
    return pods.at(-1);
  }

  async function assertEndsCleanly(pod) {
    const status = readFileSync(`/proc/${pod.pid()}/status`, 'utf8');
    assert.match(status, /^Uid:(\s+1000){4}\nGid:(\s+1000){4}$[^]*^CapEff:\s+0+$/m);
    assert.equal((await pod.stop()).code, 0, pod.logs());
    // In a pod the root file system is read-only, which buildah cannot make it.
    assert.equal(await buildah.shell(`find ${pod.root} -uid 1000`), '');
  }

  it('tells the main story as the pod of the core, with both worker threads', async () => {
    const pod = await run('modules');
    assert.deepEqual(
      ['typescript', 'pino'].map((name) => existsSync(join(pod.root, 'app/node_modules', name))),
      [false, true],
    );
    const module = sampleModule();
    const { name } = module;
    // A manifest of more than 64 KiB is parsed on a thread.
    const large = configMap('kyma-system/large', { text: 'x'.repeat(70_000) });
    const publish = (version, schema) => {
      const others = module.objects(version).filter((shipped) => shipped !== module.crds.thing);
      folder.write('manifest.yaml', [crd(module.group, 'Thing', { schema }), ...others, large]);
      return world.shell(
        `modwarden publish --name ${name} --version ${version} --manifest ${folder.path}/manifest.yaml`,
      );
    };

    await publish('1.0.0', specWith(['size']));
    await world.shell(`modwarden enable ${name}`);
    await world.module(name, 'Ready', '1.0.0');
    assert.deepEqual((await world.get(large)).data, large.data);
    const thing = await world.apply(module.thing('shop/orders'));

    // Only the other thread can find that this schema refuses the Thing.
    await publish('2.0.0', specWith(['size'], { required: ['size'] }));
    await world.module(name, 'Ready', '2.0.0');
    assert.equal(await world.image(module.manager()), 'example.com/manager:2.0.0');
    await world.event('SchemaTightened', naming('shop/orders', 'size'));

    await assert.rejects(world.delete(module.crds.thing), naming('[crd-in-use]', 'shop/orders'));
    await world.shell(`modwarden disable ${name}`);
    await world.module(name, 'Deleting', because('RemovalBlocked', 'shop/orders'));
    await world.alive(thing, ...module.objects());

    await world.delete(thing);
    await world.removed(name);
    await world.gone(large, ...module.objects());
    await assertEndsCleanly(pod);
  });

  for (const component of COMPONENTS.filter((name) => name !== 'modules'))
    it(`becomes ready as the pod of ${component}`, async () => assertEndsCleanly(await run(component)));
});
