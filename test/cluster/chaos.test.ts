// One server with its webhooks off, since the promises hold without them. It is killed, and the API server restarted.
import assert from 'node:assert/strict';
import pLimit from 'p-limit';
import { chaosTest } from '../support/chaos.ts';
import { eventually } from '../support/eventually.ts';
import { reservePorts } from '../support/ports.ts';
import { useWorld } from '../support/world.ts';

describe('under chaos', () => {
  const world = useWorld({ serve: false });
  const tally = { kills: 0, restarts: 0 };
  const inTurn = pLimit(1);

  async function restartServer() {
    await world.kill();
    const [port] = await reservePorts(1);
    const where = ['--bind=127.0.0.1', `--metrics-port=${port}`, '--kubeconfig', world.proxy.kubeconfig];
    world.server = world.run(['serve', '--no-webhooks', ...where]);
    await eventually(() => assert.match(world.server.stdout + world.server.stderr, /"started"|modwarden: /));
    if (world.server.stderr !== '') await restartServer();
  }

  async function restartApiServer() {
    tally.restarts++;
    await world.plane.stopApiServer();
    await world.plane.startApiServer();
  }

  chaosTest(world, Number(process.env.CHAOS_RUNS ?? 4), {
    start: restartServer,
    strike() {
      tally.kills++;
      world.server.child.kill('SIGKILL');
      void inTurn(restartServer);
    },
    between: (index) => (index % 25 === 1 ? inTurn(restartApiServer) : undefined),
    finish: () => inTurn(() => `${tally.kills} kills, ${tally.restarts} restarts of the API server`),
  });
});
