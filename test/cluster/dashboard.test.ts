import assert from 'node:assert/strict';
import { useFolder } from '../support/checking.ts';
import { readDashboard, viewDashboard } from '../support/dashboard.ts';
import { eventually } from '../support/eventually.ts';
import { because } from '../support/messages.ts';
import { crd, kyma, mandatoryMeta, sampleModule } from '../support/objects.ts';
import { guarded, plainOperator, startProtect, tryDelete } from '../support/operators.ts';
import { needsProgram } from '../support/optional.ts';
import { startPrometheus } from '../support/prometheus.ts';
import { startService } from '../support/replicas.ts';
import { useWorld } from '../support/world.ts';

const DASHBOARD = readDashboard('modwarden.json');
const NO_STATE = { Deleting: 0, Error: 0, Processing: 0, Ready: 0, Unmanaged: 0, Warning: 0 };
const DAY = 86_400;

function assertBetween(series, count, least, most) {
  const numbers = Object.values(series);
  assert.ok(numbers.length === count && numbers.every((n) => n > least && n < most), JSON.stringify(series));
}

describe('the example dashboard', () => {
  const world = useWorld({ serve: false, when: (context) => needsProgram(context, 'prometheus') });
  const folder = useFolder();
  let service, prometheus;
  afterEach(() => Promise.all([service?.stop(), prometheus?.stop()]));

  const shows = (check, chosen) =>
    eventually(async () => check(await viewDashboard(prometheus, DASHBOARD, chosen)), 45_000);

  it('has data for every query, and counts once what two replicas of the core report', async () => {
    service = await startService(world);
    const [protect, ...replicas] = await Promise.all([startProtect(world), service.add(), service.add()]);
    const jobs = { core: replicas.map(({ healthPort }) => healthPort), protect: [protect.healthPort] };
    prometheus = await startPrometheus(folder, jobs);

    const [ready, mandatory, blocked] = [sampleModule(), sampleModule(), sampleModule()];
    const operator = plainOperator();
    for (const module of [ready, mandatory, blocked]) await world.release(module);
    await world.apply(mandatoryMeta(mandatory.name, '1.0.0'), ...operator.objects(), operator.ledger());
    await world.apply(crd('unserved.example.com', 'Orphan'));
    await world.list(ready.name, blocked.name, 'misspelt');
    await world.module(blocked.name, 'Ready');
    await world.apply(blocked.thing('shop/a'));
    await world.list(ready.name, 'misspelt');
    await world.module(blocked.name, 'Deleting', because('RemovalBlocked'));

    // Prometheus has scraped every replica before the only denial of this contract, which must still be counted.
    await shows(({ panels }) => assert.deepEqual(panels['Replicas up'], { core: 2, protect: 1 }));
    assert.match(await tryDelete(world, kyma([])), /kyma-in-use/);
    await shows(async ({ panels }) => {
      // A rate needs reviews between two scrapes.
      await guarded(world, operator.crd);
      assert.ok(panels['Review latency']['protect: p99'] > 0);
    });

    await shows(async ({ variables, panels, empty }) => {
      // The same holds for the rate of requeues.
      await world.patch(await world.manifest(blocked.name), {
        metadata: { annotations: { poke: `${Date.now()}` } },
      });
      assert.deepEqual(empty, []);
      assert.deepEqual(variables, { job: ['core', 'protect'], kyma: ['default'] });
      const exact = {
        Leaders: { core: 1, protect: 1 },
        'Modules in Error': { '': 1 },
        'Removals blocked': { '': 1 },
        'Modules by state': { ...NO_STATE, Ready: 2, Deleting: 1, Error: 1 },
        'Kymas by state': { ...NO_STATE, Error: 1 },
        'Modules that are not Ready': {
          [`default ${blocked.name} Deleting`]: 1,
          'default misspelt Error': 1,
        },
        'Review errors': { core: 0, protect: 0 },
        'Operators found': { '': await protect.metric('modwarden_protect_operators') },
        'Guarded workloads': { '': await protect.metric('modwarden_protect_guarded_workloads') },
        'CRDs with no workload': { '': await protect.metric('modwarden_protect_unserved_crds') },
      };
      assert.deepEqual(Object.fromEntries(Object.keys(exact).map((title) => [title, panels[title]])), exact);
      assert.equal(panels['Denials by contract']['kyma-in-use core deny'], 1);
      assert.ok(
        panels['Denials by contract']['crd-in-use protect deny'] >= 1,
        JSON.stringify(panels['Denials by contract']),
      );
      assertBetween(panels['Blocked removals'], 1, 0, 600);
      assertBetween({ serving: panels['Certificates expire in'].serving }, 1, 360 * DAY, 366 * DAY);
      assertBetween(panels['Review latency'], 4, 0, 10);
      assertBetween(panels.Memory, 3, 2 ** 25, 2 ** 30);
      assertBetween(panels.CPU, 3, 0, 4);
    });

    await shows(
      ({ panels }) => assert.deepEqual([panels.Leaders, panels['Modules by state']], [{ protect: 1 }, {}]),
      { job: 'protect' },
    );
    await protect.kill();
    await shows(({ panels }) =>
      assert.deepEqual(
        [panels['Replicas up'], panels.Leaders],
        [
          { core: 2, protect: 0 },
          { core: 1, protect: 0 },
        ],
      ),
    );
  });
});
