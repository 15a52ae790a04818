import assert from 'node:assert/strict';
import { eventually } from '../support/eventually.ts';
import { because, naming } from '../support/messages.ts';
import { edited, kyma, sampleModule } from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

const requiring = (text) => ({ annotations: { 'modwarden.dev/requires': text } });
const down = (module, version) =>
  edited(module.manager(version), {
    'metadata.annotations': { 'sandbox.modwarden.dev/unavailable': 'true' },
  });

describe('a module that requires another', () => {
  const world = useWorld();
  const runs = (module, version) =>
    eventually(async () =>
      assert.equal(await world.image(module.manager()), `example.com/manager:${version}`),
    );

  async function installPair(range = '') {
    const [base, app] = [sampleModule(), sampleModule()];
    await world.release(base);
    await world.release(app, '1.0.0', {
      add: [base.thing(`kyma-system/${app.name}`)],
      ...requiring(base.name + range),
    });
    await world.list(app.name, base.name);
    await world.module(app.name, 'Ready');
    return [base, app];
  }

  it('is installed only once that is Ready, when one edit enables both', async () => {
    const [base, app] = [sampleModule(), sampleModule()];
    await world.release(base, '1.0.0', { add: [down(base)] });
    await world.release(app, '1.0.0', requiring(base.name));
    await world.list(app.name, base.name);
    await world.module(base.name, 'Processing', because('WaitingForManager'));
    await world.module(app.name, 'Processing', naming(`"${base.name}"`, 'Ready'));
    assert.equal(await world.get(app.role), undefined);
    await world.release(base, '1.0.1');
    await world.module(app.name, 'Ready');
  });

  it('leaves first when one edit disables both, and the other stays and is upgraded while that is blocked', async () => {
    const [base, app] = await installPair('@^1.0.0');
    const blocker = await world.apply(app.thing('shop/a'));
    await world.list();
    await world.module(app.name, 'Deleting', because('RemovalBlocked', '1 Thing'));
    await world.module(base.name, 'Deleting', because('Removing', `"${app.name}"`));
    assert.doesNotMatch((await world.run(['status', base.name]).ended).stdout, /kubectl delete/);
    await world.release(base, '1.1.0');
    await runs(base, '1.1.0');
    await world.release(app, '1.1.0', requiring(base.name));
    await runs(app, '1.1.0');
    await world.alive(...base.objects(), base.defaultCr);

    const from = world.proxy.writes().length;
    await world.delete(blocker);
    await world.gone(...app.objects(), ...base.objects());
    const owners = world.proxy
      .writes()
      .slice(from)
      .filter((line) => line.startsWith('DELETE') && !line.includes('/secrets/'))
      .map((line) => new RegExp(`\\b${app.name}\\b`).test(line));
    assert.deepEqual(
      owners,
      owners.toSorted((a, b) => b - a),
    );
    assert.deepEqual(new Set(owners), new Set([true, false]));
  });

  it('keeps that one from going by itself, which enabling again cancels', async () => {
    const [base, app] = await installPair();
    const uids = await world.alive(...base.objects(), base.defaultCr);
    await world.list(app.name);
    assert.equal(
      (await world.module(base.name, 'Deleting', because('RemovalBlocked', `"${app.name}"`))).overall,
      'Warning',
    );
    await world.list(app.name, base.name);
    await world.module(base.name, 'Ready');
    assert.deepEqual(await world.alive(...base.objects(), base.defaultCr), uids);
  });

  it('does not have it enabled implicitly, and takes an unmanaged one for there', async () => {
    const [base, app] = [sampleModule(), sampleModule()];
    await world.release(base);
    await world.release(app, '1.0.0', requiring(base.name));
    await world.list(app.name);
    await world.module(app.name, 'Warning', naming(`"${base.name}"`, 'not enabled'));
    assert.deepEqual(
      [await world.manifest(base.name), await world.manifest(app.name)],
      [undefined, undefined],
    );
    await world.list(app.name, { name: base.name, managed: false });
    await world.module(app.name, 'Ready');
  });

  it('holds either to the range, until both move on together, the required one first', async () => {
    const [base, app] = await installPair('@>=1.0.0, <2.0.0');
    await world.release(base, '2.0.0');
    assert.equal(
      (await world.module(base.name, 'Warning', naming(`"${app.name}"`, `"${base.name}" >=1.0.0 <2.0.0`)))
        .version,
      '1.0.0',
    );
    await world.release(app, '3.0.0', requiring(`${base.name}@^3`));
    await world.module(app.name, 'Warning', naming('^3', /1\.0\.0.*1\.0\.0/));

    await world.release(base, '3.0.0', { add: [down(base, '3.0.0')] });
    await world.module(base.name, 'Processing', '3.0.0');
    assert.equal(
      (await world.module(app.name, 'Processing', naming(`"${base.name}"`, 'Ready'))).version,
      '1.0.0',
    );
    await world.release(base, '3.0.1');
    await world.module(app.name, 'Ready', '3.0.0');

    // A pin is the last word, since it is how one gets out of trouble.
    await world.list(app.name, { name: base.name, version: '1.0.0' });
    await world.module(base.name, 'Ready', '1.0.0');
    await world.module(app.name, 'Warning', naming('^3', '1.0.0'));
  });

  it('keeps the required one in range while its own next version lacks another module', async () => {
    const [base, app] = await installPair('@^1');
    await world.release(app, '2.0.0', requiring(`${base.name}@>=1,absent`));
    await world.release(base, '2.0.0');
    assert.equal(
      (await world.module(base.name, 'Warning', naming(`"${app.name}"`, '2.0.0'))).version,
      '1.0.0',
    );
    await world.release(app, '2.0.1', requiring(`${base.name}@>=1`));
    await world.module(base.name, 'Ready', '2.0.0');
    await world.module(app.name, 'Ready', '2.0.1');
  });

  it('is rolled back by the printed command, though the required one has moved on, and is told of its patches', async () => {
    const [base, app] = await installPair('@^1');
    await world.release(base, '2.0.0');
    await world.release(app, '2.0.0', { add: [down(app, '2.0.0')], ...requiring(`${base.name}@^2`) });
    await world.module(app.name, 'Processing', because('WaitingForManager'));
    await world.list(
      { name: app.name, patches: [{ target: { kind: 'Deployment' }, patch: 'spec: { replicas: 2 }' }] },
      base.name,
    );
    const { message } = await world.module(
      app.name,
      'Processing',
      because('WaitingForManager', 'status.lastReadyPatches', /--version 1.0.0$/),
    );
    await world.run(message.split('modwarden ').at(-1).split(' ')).ended;
    await runs(app, '1.0.0');
    await world.module(app.name, 'Warning', naming('^1', '2.0.0'));
  });

  it('is not upgraded onto one that is on its way out', async () => {
    const [base, app] = [sampleModule(), sampleModule()];
    await world.install(base);
    await world.apply(base.thing('shop/a'));
    await world.install(app);
    await world.release(app, '2.0.0', requiring(base.name));
    await world.module(app.name, 'Warning', naming(`"${base.name}"`, 'not enabled', '1.0.0'));
  });

  it('in a cycle is an Error that names it, and installs nothing', async () => {
    const modules = [sampleModule(), sampleModule(), sampleModule()];
    const names = modules.map(({ name }) => name);
    for (const [index, module] of modules.entries())
      await world.release(module, '1.0.0', requiring(names[(index + 1) % 3]));
    await world.apply(kyma(names));
    await world.module(names[0], 'Error', naming([...names, names[0]].join(' -> ')));
    for (const module of modules) assert.equal(await world.manifest(module.name), undefined);
  });
});
