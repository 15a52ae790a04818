import assert from 'node:assert/strict';
import { UNAVAILABLE } from '../../src/sandbox/workloads.ts';
import { eventually } from '../support/eventually.ts';
import { useFleet } from '../support/fleet.ts';
import { because, naming } from '../support/messages.ts';
import { edited, mandatoryMeta, releaseMeta, sampleModule, template } from '../support/objects.ts';
import { writeYaml } from '../../src/yaml/write.ts';
import { useWorld } from '../support/world.ts';

const stage = (name, fields = {}) => ({ name, selector: { matchLabels: { tier: name } }, ...fields });

function publishBroken(world, module, version) {
  const manager = edited(module.manager(version), { 'metadata.annotations': { [UNAVAILABLE]: 'true' } });
  return world.publish(module.name, version, [...module.objects().slice(0, -1), manager], module.spec());
}

describe('a rollout', () => {
  const { world, runtimes, restart } = useFleet(3);
  const [canary, staging, prod] = runtimes;
  const TIERS = ['canary', 'staging', 'prod'];

  const run = (...args) => world.run(['rollout', ...args]).ended;
  const reaches = (name, state) =>
    eventually(async () => {
      const report = await world.json('rollout', 'status', name);
      assert.deepEqual(
        report.rollouts.map((one) => one.state),
        [state],
        JSON.stringify(report),
      );
      return { code: report.code, ...report.rollouts[0] };
    });
  const patchMeta = (name, spec) =>
    world.kubectl([
      'patch',
      'modulereleasemeta',
      name,
      '-n',
      'kcp-system',
      '--type=merge',
      '-p',
      JSON.stringify({ spec }),
    ]);
  // A busy machine must not make a good release miss the short deadline too.
  const relax = (name) =>
    world.patch(releaseMeta(name, {}), { spec: { rollout: { progressDeadline: '10m' } } });
  const printed = (text) => /modwarden rollout .*/.exec(text)[0];

  async function installed(rollout) {
    const module = sampleModule();
    await world.release(module);
    await Promise.all(
      runtimes.map((runtime, at) =>
        runtime.join({
          modules: [module.name],
          labels: { tier: TIERS[at] },
          kubeconfig: runtime.proxiedKubeconfig,
        }),
      ),
    );
    await world.patch(releaseMeta(module.name, {}), { spec: { rollout } });
    await reaches(module.name, 'Complete');
    return module;
  }

  it('stops a bad release at the canary, takes it back, and brings the corrected one to all in order', async () => {
    const stages = [
      stage('canary', { soak: '4s' }),
      stage('staging'),
      stage('prod', { maxConcurrent: '10%', approval: true }),
    ];
    const module = await installed({ stages, progressDeadline: '8s' });
    const { name } = module;
    const objects = [...module.objects(), module.defaultCr];
    const untouched = () =>
      Promise.all([
        staging.revisions(objects),
        prod.revisions(objects),
        prod.manifest(name).then(({ metadata }) => metadata.generation),
      ]);
    const [before, from] = [await untouched(), prod.proxy.writes().length];

    await publishBroken(world, module, '2.0.0');
    const waited = await run('status', name, '--wait');
    assert.equal(waited.code, 1);
    assert.match(waited.stdout, naming('2.0.0', 'Halted'));
    assert.match(waited.stdout, naming(canary.name, 'not Ready after 8 s', 'Deployment'));
    assert.doesNotMatch(waited.stdout, /modwarden enable/);
    await prod.module(name, 'Ready', { version: '1.0.0', message: naming('2.0.0', 'halted') });
    await world.event('RolloutHalted', naming('2.0.0', canary.name));
    assert.equal(
      await world.metric('modwarden_rollout_state', { module_name: name, version: '2.0.0', state: 'Halted' }),
      1,
    );
    assert.equal(
      await world.metric('modwarden_rollout_runtimes', {
        module_name: name,
        stage: 'canary',
        phase: 'Failed',
      }),
      1,
    );

    await restart();
    await reaches(name, 'Halted');
    assert.doesNotMatch((await world.shell(printed(waited.stdout))).stderr, /Warning/);
    await canary.module(name, 'Ready', '1.0.0');
    assert.equal(await canary.image(module.manager()), 'example.com/manager:1.0.0');
    assert.equal((await canary.manifest(name)).status.history.at(-1).action, 'rollback');
    assert.deepEqual(
      [(await run('undo', name)).code, (await reaches(name, 'Complete')).version],
      [2, '1.0.0'],
    );
    await assert.rejects(world.apply(releaseMeta(name, { regular: '2.0.0' })), /\[withdrawn-version\]/);
    assert.deepEqual(await untouched(), before);

    await relax(name);
    await world.release(module, '2.0.1');
    await canary.module(name, 'Ready', '2.0.1');
    // The soak and the order rest on the Kymas' status, and not on the leader's memory.
    await restart();
    const { remedy } = await reaches(name, 'AwaitingApproval');
    const gaveUp = await run('status', name, '--wait', '--timeout=1s');
    assert.equal(gaveUp.code, 1);
    assert.match(gaveUp.stderr, naming('stage prod', '0 of 1 Ready'));
    const recordIn = async (runtime) => (await world.get(runtime.record())).status.rollouts[0];
    const beganAt = Date.parse((await staging.manifest(name)).status.history.at(-1).time);
    assert.ok(
      beganAt + 1000 > Date.parse((await recordIn(canary)).since) + 4000,
      'staging began during the soak',
    );
    await prod.module(name, 'Ready', { version: '1.0.0', message: naming('approval', 'stage prod') });
    assert.deepEqual((await untouched()).slice(1), before.slice(1));
    const ours = /operator\.kyma-project\.io|modwarden-runtime|selfsubjectreviews/;
    assert.deepEqual(
      prod.proxy
        .writes()
        .slice(from)
        .filter((line) => !ours.test(line)),
      [],
    );

    await world.shell(printed(remedy));
    assert.equal((await run('status', name, '--wait')).code, 0);
    for (const runtime of runtimes)
      assert.equal(await runtime.image(module.manager()), 'example.com/manager:2.0.1');
    await world.event('RolloutComplete', /2\.0\.1/);
  });

  it('can be paused, repairs those that wait, and warns of a stage that has no runtime', async () => {
    const module = await installed({ stages: [stage('canary')] });
    const { name } = module;
    assert.equal((await run('pause', name)).code, 0);
    await world.release(module, '2.0.0');
    await canary.module(name, 'Ready', { version: '1.0.0', message: /resumed/ });
    await canary.delete(module.role);
    await canary.exists(module.role);

    const patch = (stages) => patchMeta(name, { rollout: { stages } });
    assert.match(
      (await patch([stage('canary', { soak: '1 day' })])).stderr,
      naming('denied', '[invalid-rollout]', 'stages[0].soak'),
    );
    assert.match(
      (await patch([{ name: 'canary', selector: { tier: 'canary' } }, stage('prod')])).stderr,
      naming('denied', 'matchLabels'),
    );
    assert.match((await patch([stage('canery')])).stderr, naming('Warning', '[empty-stage]', 'canery'));
    await world.shell(printed((await reaches(name, 'Paused')).remedy));
    await reaches(name, 'Blocked');
    await world.patch(canary.record(), { metadata: { labels: { tier: 'canery' } } });
    for (const runtime of runtimes) await runtime.module(name, 'Ready', '2.0.0');
    assert.match((await canary.run(['rollout', 'pause', name]).ended).stderr, /control plane/);
  });

  it('says how to go on after a revert of the channel, a pin or a change of channel', async () => {
    const module = await installed({ stages: [stage('canary')], progressDeadline: '2s' });
    const { name } = module;
    await publishBroken(world, module, '2.0.0');
    await reaches(name, 'Halted');
    await eventually(async () =>
      assert.equal((await canary.manifest(name)).status.installed.version, '2.0.0'),
    );
    const { stderr } = await patchMeta(name, { channels: [{ channel: 'regular', version: '1.0.0' }] });
    const { code, remedy } = await reaches(name, 'Failed');
    assert.deepEqual([code, printed(stderr)], [1, `modwarden rollout undo ${name} --version 2.0.0`]);
    assert.match((await run('undo', name)).stderr, /--version 2\.0\.0/);
    await world.shell(printed(remedy));
    await relax(name);
    await reaches(name, 'Complete');
    assert.equal((await run('status', name, '--wait')).code, 0);
    assert.equal(await canary.image(module.manager()), 'example.com/manager:1.0.0');

    const enable = (...flags) => world.run(['enable', name, '--kyma', canary.name, ...flags]).ended;
    await enable('--version', '1.0.0');
    await eventually(async () => assert.ok((await canary.manifest(name)).spec.pinned));
    await world.release(module, '2.0.1');
    await world.shell(/modwarden enable .*/.exec((await reaches(name, 'Blocked')).remedy)[0]);
    await prod.module(name, 'Ready', '2.0.1');

    await world.patch(releaseMeta(name, {}), releaseMeta(name, { regular: '2.0.1', slow: '1.0.0' }));
    await world.shell(/modwarden enable .*/.exec((await enable('--channel', 'slow')).stderr)[0]);
    await canary.module(name, 'Ready', '1.0.0');
  });

  it('takes a mandatory version through the stages, and back', async () => {
    const module = sampleModule();
    const offer = async (version, objects) => {
      const link = world.web.serve(`/${module.name}-${version}.yaml`, writeYaml(objects));
      const meta = edited(mandatoryMeta(module.name, version), {
        'spec.rollout': { stages: [stage('canary')] },
      });
      await world.apply(template(module.name, version, link), meta);
    };
    await Promise.all([canary.join({ labels: { tier: 'canary' } }), prod.join()]);
    await offer('1.0.0', module.objects());
    await reaches(module.name, 'Complete');
    await offer('2.0.0', [
      ...module.objects().slice(0, -1),
      edited(module.manager('2.0.0'), {
        'spec.selector.matchLabels': { other: 'x' },
        'spec.template.metadata.labels': { other: 'x' },
      }),
    ]);
    const { stages } = await reaches(module.name, 'Halted');
    assert.match(stages[0].failed[0].message, /is held/);
    assert.equal((await prod.manifest(module.name)).spec.version, '1.0.0');
    assert.match((await run('undo', module.name)).stdout, naming('2.0.0 is withdrawn', '1.0.0'));
    await reaches(module.name, 'Complete');
    await world.delete(mandatoryMeta(module.name, '1.0.0'));
  });
});

describe('a withdrawn version in a single cluster', () => {
  const world = useWorld();

  it('steps down, but only through the preflight', async () => {
    const module = sampleModule();
    const { name } = module;
    await world.install(module);
    await publishBroken(world, module, '2.0.0');
    await world.module(name, 'Processing', '2.0.0');
    assert.equal((await world.run(['rollout', 'undo', name]).ended).code, 0);
    assert.equal((await world.run(['rollout', 'status', name, '--wait']).ended).code, 0);
    await world.module(name, 'Ready', '1.0.0');

    // One cluster that is still at work on a version is no sign that this version is the bad one.
    await publishBroken(world, module, '3.0.0');
    await world.patch(releaseMeta(name, {}), releaseMeta(name, { regular: '3.0.0', fast: '1.0.0' }));
    assert.match((await world.run(['rollout', 'undo', name]).ended).stderr, /--version or --channel/);

    const next = sampleModule();
    await world.install(next);
    const reselected = edited(next.manager('2.0.0'), {
      'spec.selector.matchLabels.tier': 'new',
      'spec.template.metadata.labels.tier': 'new',
    });
    await world.publish(next.name, '2.0.0', [...next.objects().slice(0, -1), reselected], {
      ...next.spec(),
      annotations: { 'modwarden.dev/allow-replace': 'true' },
    });
    await world.module(next.name, 'Ready', '2.0.0');
    assert.equal((await world.run(['rollout', 'undo', next.name]).ended).code, 0);
    await world.module(next.name, 'Warning', { ...because('UpgradeHeld', 'selector'), version: '2.0.0' });
  });
});
