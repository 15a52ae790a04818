import assert from 'node:assert/strict';
import { lifecycleCrds } from '../../src/api/crds.ts';
import { useFleet } from '../support/fleet.ts';
import { prepareRuntimeAsKlm } from '../support/klm.ts';
import { commandsUnder } from '../support/manual.ts';
import { object, sampleModule } from '../support/objects.ts';

describe('what Lifecycle Manager leaves in a runtime', () => {
  const {
    world,
    runtimes: [runtime],
  } = useFleet(1);

  it("stays after a takeover, and goes by the manual's commands, which touch nothing else", async () => {
    const module = sampleModule();
    const policy = object('networking.k8s.io/v1', 'NetworkPolicy', 'kyma-system/kyma-project.io--module', {
      spec: { podSelector: {} },
    });
    await world.release(module, '1.0.0', { add: [policy] });
    await runtime.apply(lifecycleCrds().find(({ spec }) => spec.names.kind === 'Kyma'));
    const { watcher, pullSecret, runtimeKyma } = await prepareRuntimeAsKlm(runtime, [module.name]);
    await runtime.join();
    await runtime.module(module.name, 'Ready');
    await runtime.alive(...watcher);
    const kept = [...module.objects(), policy, module.defaultCr, pullSecret, runtimeKyma];
    const uids = await runtime.alive(...kept);

    const commands = commandsUnder('kyma-compatibility.md', 'What stays in the runtimes').join(' && ');
    assert.match((await runtime.shell(commands)).stdout, /read-kymas .*kyma-system\/skr-webhook-sa/);
    await runtime.gone(...watcher);
    assert.equal((await runtime.shell(commands)).stdout, '');
    assert.deepEqual(await runtime.alive(...kept), uids);

    await world.release(module, '2.0.0');
    await runtime.module(module.name, 'Ready', '2.0.0');
  });
});
