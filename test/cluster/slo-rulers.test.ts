// The rulers here are mocks.
import assert from 'node:assert/strict';
import { eventsAbout, installAddOn, readyAs, secret, serveAddOn } from '../support/add-on.ts';
import { eventually } from '../support/eventually.ts';
import { naming } from '../support/messages.ts';
import { namespace } from '../support/objects.ts';
import { reservePorts } from '../support/ports.ts';
import { startRuler } from '../support/ruler.ts';
import { datasource, from, MAGIC, operatorCrd, policy, ruleOf, slo } from '../support/slos.ts';
import { useWorld } from '../support/world.ts';

describe("an SLO's rules, in a ruler", () => {
  const world = useWorld({ serve: false, plane: { bare: true } });
  const rulers = {};
  let [addOn, pokes] = [undefined, 0];
  before(async () => {
    await world.apply(operatorCrd('PrometheusRule'));
    await installAddOn(world, 'slo');
    addOn = await serveAddOn(world, 'slo');
  });
  beforeEach(async () =>
    Object.assign(rulers, { mimir: await startRuler('mimir'), cortex: await startRuler('cortex') }),
  );
  afterEach(() => Promise.all(Object.values(rulers).map((ruler) => ruler.stop())));

  const source = (space, type = 'mimir', more = {}) =>
    datasource(`${space}/metrics`, type, { address: rulers[type].address, targetTenant: 'team', ...more });
  const web = (space, spec, annotations) =>
    slo(`${space}/web`, spec, { ...MAGIC, ...from('metrics'), ...annotations });
  const inForce = (target, pattern) => readyAs(world, target, 'RulesInForce', pattern);
  const poke = (target) =>
    world.patch(target, { metadata: { annotations: { 'modwarden.dev/poll-now': `${++pokes}` } } });
  const namesIn = (ruler, tenant = 'team') =>
    ruler
      .of(tenant)
      .map(({ name }) => name)
      .toSorted();
  const all = (space) => ['alerts', 'period', 'windows'].map((purpose) => `${space}.web:${purpose}`);

  /** Resolves once the ruler has been listed in two passes that began after this call. */
  async function looksAgain(ruler, target) {
    for (let round = 0; round < 2; round++) {
      const since = ruler.requests.length;
      await poke(target);
      await eventually(() => assert.match(ruler.requests.slice(since).join('\n'), /^GET .*rules/m));
    }
  }

  it('are not said to have failed where only the SLO was written to meanwhile', async () => {
    let conflicts = 0;
    world.proxy.intercept = (line) =>
      /^PATCH .*\/slos\/web\?/.test(line) && conflicts++ === 0 ? 409 : undefined;
    await world.apply(source('raced'), web('raced'));
    await inForce(web('raced'));
    assert.ok(conflicts > 1);
    assert.doesNotMatch((await eventsAbout(world, web('raced'))).join('\n'), /injected 409/);
  });

  for (const type of ['mimir', 'cortex']) {
    it(`are created, updated, pruned, repaired and deleted in ${type}, beside groups that are not theirs`, async () => {
      const ruler = rulers[type];
      const foreign = [
        `team osko ${type}.web:windows`,
        `team modwarden.${type}.web mine`,
        `other modwarden.${type}.web ${type}.web:alerts`,
      ];
      for (const key of foreign)
        ruler.groups.set(key, { name: key.split(' ')[2], rules: [{ record: 'a', expr: 'b' }] });
      const own = () => ruler.of('team').filter(({ name }) => name !== 'mine');
      const target = web(type, { alertPolicies: [policy('slow', {}, { alertAfter: '90m' })] });
      await world.apply(target);
      await readyAs(world, target, 'MissingReference', /Datasource "metrics"/);
      const sourceTenants = type === 'mimir' ? ['a', 'team'] : undefined;
      await world.apply(source(type, type, { sourceTenants }));
      await inForce(target);
      await readyAs(world, source(type), 'Reachable');
      const { groups } = (await world.get(ruleOf(target))).spec;
      const gist = ({ name, rules, source_tenants: tenants = sourceTenants }) => [
        name,
        tenants,
        rules.map(({ expr }) => expr),
      ];
      assert.deepEqual(own().map(gist), groups.map(gist));
      assert.deepEqual([own()[0].source_tenants, groups[0].source_tenants], [sourceTenants, undefined]);
      await looksAgain(ruler, target);
      assert.equal(ruler.writes().length, 3);

      await world.apply(slo(`${type}/web`, { objectives: [{ target: '0.995' }] }, from('metrics')));
      await inForce(target);
      assert.deepEqual(
        own().map(({ name }) => name.split(':')[1]),
        ['windows', 'period'],
      );
      assert.match(JSON.stringify(own()), /vector\(0\.995\)/);

      const good = structuredClone(own());
      own()[0].rules.pop();
      ruler.groups.delete(`team modwarden.${type}.web ${type}.web:period`);
      await poke(target);
      await eventually(() => assert.deepEqual(own(), good));

      await world.delete(target);
      await world.gone(target);
      assert.deepEqual([...ruler.groups.keys()], foreign);
    });
  }

  it('stay apart from those of a namesake in another namespace', async () => {
    for (const space of ['one', 'two']) await world.apply(source(space), web(space));
    for (const space of ['one', 'two']) await inForce(web(space));
    await world.delete(web('one'));
    await world.gone(web('one'));
    assert.deepEqual(namesIn(rulers.mimir), all('two'));
  });

  it("show a ruler's refusal, and arrive by themselves once it has room", async () => {
    rulers.mimir.limits.groups = 1;
    await world.apply(source('full'), web('full'));
    await readyAs(
      world,
      web('full'),
      'RulerFailed',
      /400 Bad Request: per-user rule groups limit \(limit: 1 actual: 2\)/,
    );
    assert.deepEqual(namesIn(rulers.mimir), ['full.web:windows']);
    rulers.mimir.limits.groups = 70;
    await inForce(web('full'));
  });

  it('are kept and repaired while an edit is invalid, also across a restart', async () => {
    await world.apply(source('held'), web('held'));
    await inForce(web('held'));
    await addOn.kill();
    await world.patch(web('held'), { spec: { objectives: [{ target: '2' }] } });
    rulers.mimir.groups.delete('team modwarden.held.web held.web:alerts');
    addOn = await serveAddOn(world, 'slo');
    await readyAs(world, web('held'), 'InvalidSpec', naming('0..1', 'last good rules'));
    await eventually(() => assert.deepEqual(namesIn(rulers.mimir), all('held')));
  });

  it('move with their Datasource, and leave the old ruler only once the new one has them', async () => {
    await world.apply(source('moving'), web('moving'));
    await inForce(web('moving'));
    await world.apply(
      source('moving', 'cortex', { address: `http://127.0.0.1:${(await reservePorts(1))[0]}` }),
    );
    await readyAs(world, web('moving'), 'RulerFailed', /refused/i);
    await readyAs(world, source('moving'), 'Unreachable', /refused/i);
    assert.deepEqual(namesIn(rulers.mimir), all('moving'));

    await world.apply(source('moving', 'cortex'));
    await inForce(web('moving'));
    assert.deepEqual([namesIn(rulers.mimir), namesIn(rulers.cortex)], [[], all('moving')]);

    // The same ruler, by another name.
    await world.apply(
      source('moving', 'cortex', { address: rulers.cortex.address.replace('127.0.0.1', 'localhost') }),
    );
    await inForce(web('moving'), /localhost/);
    assert.deepEqual(namesIn(rulers.cortex), all('moving'));

    await world.patch(source('moving'), { spec: { type: 'prometheus' } });
    await eventually(async () =>
      assert.equal((await world.get(web('moving'))).metadata.finalizers, undefined),
    );
    assert.deepEqual(namesIn(rulers.cortex), []);
  });

  it('hold a deletion while a listing fails in any way, until the user gives them up', async () => {
    await world.apply(source('stuck'), web('stuck'));
    await inForce(web('stuck'));
    for (const [status, body, said] of [
      [400, 'storage is away', /storage is away/],
      [404, '404 page not found', /page not found/],
      [200, '<html>Sign in</html>', /no list of rule groups/],
    ]) {
      rulers.mimir.intercept = () => [status, body];
      await world.delete(web('stuck'));
      await poke(web('stuck'));
      await readyAs(world, web('stuck'), 'RulerFailed', said);
    }
    await world.patch(web('stuck'), {
      metadata: { annotations: { 'modwarden.dev/abandon-rulers': 'true' } },
    });
    await world.gone(web('stuck'));
  });

  it('hold no deletion for a ruler that never answered, and keep no other SLO waiting', async () => {
    rulers.cortex.intercept = () => new Promise(() => {});
    await world.apply(source('silent', 'cortex'), web('silent'), source('lively'), web('lively'));
    await inForce(web('lively'));
    await readyAs(world, web('silent'), 'Syncing');
    await world.alive(ruleOf(web('silent')));
    await world.delete(web('silent'));
    await world.gone(web('silent'));
  });

  it('are sent with credentials that are never shown, and cleaned up when their namespace takes the Secret along', async function () {
    world.needsControllerManager(this);
    rulers.mimir.authorization = `Basic ${btoa('team:right-password')}`;
    const login = (password) => secret('leaving/login', { username: 'team', password });
    await world.apply(
      login('wrong-password'),
      source('leaving', 'mimir', { secretRef: { name: 'login' } }),
      web('leaving'),
    );
    const status = await readyAs(
      world,
      web('leaving'),
      'RulerFailed',
      /401 Unauthorized: invalid credentials/,
    );
    const said = [
      status,
      await readyAs(world, source('leaving'), 'Unreachable'),
      await eventsAbout(world, web('leaving')),
    ];
    assert.ok(!(JSON.stringify(said) + addOn.server.stdout).includes(btoa('team:wrong-password')));
    await world.apply(login('right-password'));
    await inForce(web('leaving'));

    await world.delete(login(''));
    await world.delete(namespace('leaving'));
    await world.gone(web('leaving'));
    assert.deepEqual(namesIn(rulers.mimir), []);
  });

  it("leave an old ruler with the login that it had, and never show it the next one's", async () => {
    const [secretRef, login] = [{ name: 'login' }, (token) => secret('switching/login', { token })];
    Object.assign(rulers.mimir, { authorization: 'Bearer old-token' });
    Object.assign(rulers.cortex, { authorization: 'Bearer new-token' });
    await world.apply(login('old-token'), source('switching', 'mimir', { secretRef }), web('switching'));
    await inForce(web('switching'));
    await world.apply(source('switching', 'cortex', { secretRef }), login('new-token'));
    // An edit of the Datasource leaves the SLO's generation alone, so only the address tells the new status from the old.
    await inForce(web('switching'), new RegExp(`^(?!.*But).* at ${rulers.cortex.address}\\b`));
    assert.deepEqual([namesIn(rulers.mimir), namesIn(rulers.cortex)], [[], all('switching')]);
  });

  it('stay there when the add-on is uninstalled, which takes its finalizers off', async () => {
    await world.apply(source('last'), web('last'));
    await inForce(web('last'));
    assert.deepEqual((await world.get(web('last'))).metadata.finalizers, ['modwarden.dev/ruler']);
    assert.equal((await world.run(['uninstall', 'slo', '--yes']).ended).code, 0);
    assert.deepEqual(
      [(await world.get(web('last'))).metadata.finalizers, namesIn(rulers.mimir)],
      [undefined, all('last')],
    );
  });
});
