import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { useFleet } from '../support/fleet.ts';
import { sampleModule } from '../support/objects.ts';
import { CLI, start } from '../support/process.ts';
import { useWorld } from '../support/world.ts';

/** A shell whose current cluster is no API server, and a file in which only `--context` leads to the real ones. */
function elsewhere(world, contexts) {
  const parts = Object.entries(contexts).map(([name, { plane }]) => {
    const { clusters, users } = JSON.parse(readFileSync(plane.kubeconfig, 'utf8'));
    return { name, cluster: clusters[0].cluster, user: users[0].user };
  });
  const write = (file, all) => {
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': 'wrong',
      clusters: all.map(({ name, cluster }) => ({ name, cluster })),
      users: all.map(({ name, user }) => ({ name, user })),
      contexts: all.map(({ name }) => ({ name, context: { cluster: name, user: name } })),
    };
    writeFileSync(join(world.plane.directory, file), JSON.stringify(config));
    return join(world.plane.directory, file);
  };
  const wrong = { name: 'wrong', cluster: { server: new URL(world.web.serve('/', '')).origin }, user: {} };
  const env = {
    KUBECONFIG: write('current', [wrong]),
    KUBECACHEDIR: join(world.plane.directory, 'kubectl'),
    PATH: `${dirname(world.binaries.kubectl)}:${process.env.PATH}`,
  };
  const shell = async (command) => {
    const result = await start('sh', ['-c', `modwarden() { node "${CLI}" "$@"; }; ${command}`], { env })
      .ended;
    assert.equal(result.code, 0, `${command}\n${result.stderr}`);
    return result;
  };
  return { shell, kubeconfig: `--kubeconfig '${write('all clusters', [wrong, ...parts])}'` };
}

async function blockedIn(shell, command) {
  return JSON.parse((await shell(`${command} -o json`)).stdout).modules[0].blocked;
}

describe('a printed command, run while another cluster is current', () => {
  const world = useWorld();

  it('keeps a blocked module, and finishes its removal', async () => {
    const module = sampleModule();
    const { shell, kubeconfig } = elsewhere(world, { staging: world });
    const flags = `--context staging ${kubeconfig}`;
    await world.install(module);
    const thing = await world.apply(module.thing('shop/orders'));

    const { stderr } = await shell(`modwarden disable ${module.name} ${flags}`);
    await world.module(module.name, 'Deleting', /shop\/orders/);
    const [hint] = /modwarden status.*'/.exec(stderr);
    await shell((await blockedIn(shell, hint)).toKeep[0].command);
    await world.module(module.name, 'Ready');

    await shell(`modwarden disable ${module.name} ${flags}`);
    await world.module(module.name, 'Deleting', /shop\/orders/);
    await shell((await blockedIn(shell, hint)).toRemove[0].command);
    await world.gone(thing);
    await world.removed(module.name);
  });

  it("pins the version that the server's message names", async () => {
    const module = sampleModule();
    const { shell, kubeconfig } = elsewhere(world, { staging: world });
    await world.install(module);
    await world.release(module, '0.9.0');
    await world.module(module.name, 'Warning', /ignore channel skew/);

    const { stdout } = await shell(`modwarden status --context staging ${kubeconfig}`);
    await shell(/modwarden enable.*/.exec(stdout)[0]);
    await world.module(module.name, 'Ready', '0.9.0');
  });
});

describe('a command that is printed for --kyma', () => {
  const { world, runtimes } = useFleet(1);

  it("sends kubectl to the runtime and never to the control plane, and modwarden to the runtime's Kyma", async () => {
    const [module, [runtime]] = [sampleModule(), runtimes];
    await world.release(module);
    await runtime.join({ modules: [module.name] });
    const thing = await runtime.apply(module.thing('shop/orders'));
    await runtime.patch(runtime.kymaWith([]), { spec: { modules: [] } });
    await runtime.module(module.name, 'Deleting', /shop\/orders/);
    const status = ({ shell, kubeconfig }) =>
      blockedIn(shell, `modwarden status --kyma ${runtime.name} --context plane ${kubeconfig}`);

    const unreachable = await status(elsewhere(world, { plane: world }));
    assert.doesNotMatch(unreachable.toRemove[0].command, /--context|--kubeconfig/);
    assert.match(
      unreachable.toKeep[0].command,
      new RegExp(`--kyma ${runtime.name} --context plane --kubeconfig`),
    );

    const both = elsewhere(world, { plane: world, edge: runtime });
    await both.shell((await status(both)).toRemove[0].command);
    await runtime.gone(thing);
    await runtime.removed(module.name);
  });

  it("names the runtime where it is printed in the whole fleet's status", async () => {
    const [module, [runtime]] = [sampleModule(), runtimes];
    await world.release(module);
    await runtime.join({ modules: [module.name] });
    await world.release(module, '0.9.0');
    await runtime.module(module.name, 'Warning', /ignore channel skew/);

    const { shell, kubeconfig } = elsewhere(world, { 'admin@plane': world });
    const flags = `--context admin@plane ${kubeconfig}`;
    const { stdout, stderr } = await shell(`modwarden status --wait --timeout 0s ${flags} || true`);
    const [inReport, inProgress] = [stdout, stderr].map((text) => /modwarden enable.*/.exec(text)[0]);
    assert.equal(inProgress, inReport);
    await shell(inReport);
    await runtime.module(module.name, 'Ready', '0.9.0');
  });
});
