import assert from 'node:assert/strict';
import { eventually } from '../support/eventually.ts';
import { configMap, sampleModule } from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

describe('after kill -9, with the webhooks off', () => {
  const world = useWorld({ serve: ['--no-webhooks'] });

  /** Kills the server as it sends a matching request, which the API server then carries out unheard. */
  async function crashAt(pattern, action) {
    let killed;
    world.proxy.intercept = (line) => {
      if (pattern.test(line) && !line.includes('dryRun')) killed ??= world.server.stop('SIGKILL');
    };
    await action();
    await eventually(() => assert.ok(killed));
    await killed;
    world.proxy.intercept = () => undefined;
  }

  const restart = () => world.serve('--no-webhooks');

  it('in the middle of an install, a removal still finds everything', async () => {
    const module = sampleModule();
    await world.release(module);
    await crashAt(/PATCH .*deployments/, () => world.list(module.name));
    await world.list();
    await restart();
    await world.removed(module.name);
    await world.gone(...module.objects());
  });

  it('while the default CR is made, there is one, though the next template names another', async () => {
    const module = sampleModule();
    await world.release(module);
    let created;
    world.proxy.intercept = async (line) => {
      if (!/POST .*operators/.test(line)) return undefined;
      await world.server.stop('SIGKILL');
      created = await world.apply(module.defaultCr);
      return 500;
    };
    await world.list(module.name);
    await eventually(() => assert.ok(created));
    world.proxy.intercept = () => undefined;
    await world.release(module, '1.0.1', { data: module.operator('renamed') });
    await restart();
    await world.module(module.name, 'Ready', '1.0.1');
    assert.equal(await world.get(module.operator('kyma-system/renamed')), undefined);
    assert.deepEqual(await world.alive(module.defaultCr), [created.metadata.uid]);
  });

  it('in the middle of an upgrade, the next one prunes what both earlier versions had', async () => {
    const module = sampleModule();
    const [first, second] = [configMap('kyma-system/first'), configMap('kyma-system/second')];
    await world.install(module, { add: [first] });
    await crashAt(/DELETE .*configmaps\/first/, () => world.release(module, '2.0.0', { add: [second] }));
    await world.alive(second);
    await world.release(module, '3.0.0');
    await restart();
    await world.module(module.name, 'Ready', '3.0.0');
    assert.deepEqual([await world.get(first), await world.get(second)], [undefined, undefined]);
  });

  it('in the middle of teardown, repair does not undo it', async () => {
    const module = sampleModule();
    await world.install(module);
    await crashAt(/DELETE .*clusterroles/, () => world.list());
    const from = world.proxy.writes().length;
    await restart();
    await world.removed(module.name);
    await world.gone(...module.objects());
    assert.deepEqual(
      world.proxy
        .writes()
        .slice(from)
        .filter((line) => line.includes('force=true')),
      [],
    );
  });

  it('in the middle of teardown, enabling again installs it whole, with a new default CR', async () => {
    const module = sampleModule();
    await world.install(module);
    await crashAt(/DELETE .*customresourcedefinitions/, () => world.list());
    await world.list(module.name);
    await restart();
    await world.module(module.name, 'Ready');
    await eventually(() => world.alive(module.defaultCr, ...module.objects()));
  });
});
