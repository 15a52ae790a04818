import assert from 'node:assert/strict';
import { join } from 'node:path';
import { useFolder } from '../support/checking.ts';
import { eventually } from '../support/eventually.ts';
import { needsProgram } from '../support/optional.ts';
import { ROOT } from '../support/process.ts';
import { startPrometheus } from '../support/prometheus.ts';
import { useWorld } from '../support/world.ts';

describe("Modwarden's own SLOs", () => {
  const world = useWorld({ when: (context) => needsProgram(context, 'prometheus') });
  const folder = useFolder();

  it('load in a real Prometheus, which scrapes a running Modwarden and yields their series', async () => {
    const example = join(ROOT, 'manifests/examples/slo/modwarden.yaml');
    folder.write(
      'rules.yaml',
      (await world.run(['slo', 'render', example, '--format', 'prometheus']).ended).stdout,
    );
    const { ask, values, stop } = await startPrometheus(folder, { modwarden: [world.healthPort] }, [
      'rules.yaml',
    ]);
    try {
      await eventually(async () => assert.deepEqual(await values('osko_sli_total{window="5m"}'), [0, 0]));
      await world.list('misspelt');
      await eventually(async () => assert.equal((await values('osko_sli_total{window="5m"} > 0')).length, 2));
      assert.deepEqual(
        await values('osko_error_budget_burn_rate{slo_name="admission-availability", window!="28d"}'),
        Array(7).fill(0),
      );
      assert.equal(
        (await values('osko_sli_measurement{slo_name="admission-latency", window!="28d"} <= 1')).length,
        7,
      );
      // The period's groups first run at any time within two minutes.
      const rules = (await ask('rules')).groups.flatMap((group) => group.rules);
      assert.deepEqual([rules.length, rules.filter(({ health }) => health === 'err')], [58, []]);
    } finally {
      await stop();
    }
  });
});
