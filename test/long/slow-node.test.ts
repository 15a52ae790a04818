import assert from 'node:assert/strict';
import { residentOf } from '../bench/measure.ts';
import { limitCpu } from '../support/cpu-limit.ts';
import { eventually } from '../support/eventually.ts';
import { kyma } from '../support/objects.ts';
import { corpusEntries, corpusFile, corpusOrSkip } from '../support/optional.ts';
import { publishReal, realModules } from '../support/real-modules.ts';
import { useWorld } from '../support/world.ts';

describe('on a tenth of a core', () => {
  const world = useWorld({ when: corpusOrSkip });

  it('the real modules, enabled at once, all become Ready', async () => {
    for (const [name, versions] of realModules())
      await publishReal(
        world,
        name,
        versions.findLast((version) => /^[\d.]+$/.test(version)),
      );
    const folder = ['operators', 'strimzi', '1.0.0'];
    const strimzi = corpusEntries(...folder).map((file) => corpusFile(...folder, file));
    await world.publish('strimzi', '1.0.0', strimzi.join('\n---\n'), {
      annotations: { 'modwarden.dev/target-namespace': 'myproject' },
    });
    const names = [...realModules().map(([name]) => name), 'strimzi'];

    const [began, unlimit] = [Date.now(), limitCpu(world.server, 0.1)];
    let share;
    try {
      await world.list(...names);
      await eventually(async () => {
        const { modules = [] } = (await world.get(kyma([]))).status;
        assert.deepEqual(
          modules.map(({ name, state, message }) => (state === 'Ready' ? name : `${name}: ${message}`)),
          names,
        );
      }, 540_000);
    } finally {
      share = unlimit();
    }
    const lost = world.server.stdout.split('"no longer leading"').length - 1;
    console.log(
      `      ${names.length} modules in ${Math.round((Date.now() - began) / 1000)} s on ${share.toFixed(3)} cores, in ${Math.round(residentOf(world.server, 'VmHWM'))} MB. The Lease was lost ${lost} times.`,
    );
    assert.ok(share < 0.11, `${share}`);
  });
});
