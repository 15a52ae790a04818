import assert from 'node:assert/strict';
import { crdsOf } from '../../src/api/crds.ts';
import { readYaml } from '../../src/yaml/read.ts';
import { contractsOf } from '../../webhooks/contracts/modes.ts';
import { CONTRACTS } from '../../webhooks/contracts/rulebook.ts';
import { installAddOn, readyAs, serveAddOn } from '../support/add-on.ts';
import { eventually } from '../support/eventually.ts';
import { naming } from '../support/messages.ts';
import { object, ownedBy } from '../support/objects.ts';
import { corpusEntries, corpusFile, corpusOrSkip } from '../support/optional.ts';
import { put, remove } from '../support/rulebook-cases.ts';
import { startRuler } from '../support/ruler.ts';
import {
  burnCondition,
  datasource,
  from,
  inline,
  MAGIC,
  openslo,
  operatorCrd,
  policy,
  ratio,
  REQUESTS,
  ruleOf,
  slo,
} from '../support/slos.ts';
import { assertVerdicts, exported } from '../support/verdicts.ts';
import { useWorld } from '../support/world.ts';

const FLAGS = ['--allowed-hosts', '127.0.0.1'];

describe('SLOs, on a cluster with no Kyma', () => {
  const world = useWorld({ serve: false, plane: { bare: true } });
  let addOn;
  before(async () => {
    await installAddOn(world, 'slo');
    addOn = await serveAddOn(world, 'slo', FLAGS);
  });

  const inForce = (target, pattern) => readyAs(world, target, 'RulesInForce', pattern);
  const rulesOf = async (target) => JSON.stringify((await world.get(ruleOf(target)))?.spec) ?? '';
  const rulesMatch = (target, pattern) =>
    eventually(async () => assert.match(await rulesOf(target), pattern));

  it('wait for the kind PrometheusRule, and then get one each, which goes with them', async function () {
    const target = await world.apply(slo('shop/first', {}, {}, { release: 'prometheus' }));
    await readyAs(world, target, 'KindMissing', /PrometheusRule/);
    await world.apply(operatorCrd('PrometheusRule'));
    await inForce(target);
    const { metadata } = await world.get(ruleOf(target));
    assert.deepEqual(
      [metadata.labels.release, metadata.ownerReferences[0].uid],
      ['prometheus', target.metadata.uid],
    );
    assert.match(
      (await world.kubectl(['get', 'slos', '-n', 'shop'])).stdout,
      /READY +REASON +AGE\nfirst +web +True +RulesInForce/,
    );
    assert.equal(await addOn.metric('modwarden_slo_ready', { name: 'first' }), 1);
    world.needsControllerManager(this);
    await world.delete(target);
    await world.gone(ruleOf(target));
  });

  it('follow their SLI, Datasource and alert objects, which may come last and in any order', async () => {
    const parts = (space) => [
      openslo('SLI', `${space}/requests`, {
        ratioMetric: {
          ...REQUESTS.ratioMetric,
          total: { metricSource: { metricSourceRef: 'metrics', spec: { query: 'total' } } },
        },
      }),
      datasource(`${space}/metrics`),
      openslo('AlertPolicy', `${space}/slow`, {
        alertWhenBreaching: true,
        conditions: [{ conditionRef: 'twice' }],
        notificationTargets: [{ targetRef: 'chat' }],
      }),
      openslo('AlertCondition', `${space}/twice`, burnCondition()),
      openslo('AlertNotificationTarget', `${space}/chat`, { target: 'slack' }),
    ];
    const web = (space) =>
      slo(`${space}/web`, { indicatorRef: 'requests', alertPolicies: [{ alertPolicyRef: 'slow' }] });
    for (const [space, objects] of [
      ['forwards', parts('forwards')],
      ['backwards', parts('backwards').toReversed()],
    ]) {
      await world.apply(web(space));
      for (const part of objects) {
        await readyAs(world, web(space), 'MissingReference');
        await world.apply(part);
      }
      await inForce(web(space));
    }
    const [target, [sli, , , condition]] = [web('forwards'), parts('forwards')];
    await world.patch(sli, { spec: ratio({ good: 'better' }) });
    await rulesMatch(target, /rate\(better\[5m\]\)/);
    await world.patch(condition, { spec: { condition: { threshold: 7 } } });
    await rulesMatch(target, /> 7"/);
    await world.patch(target, { spec: { objectives: [{ target: 0.995 }] } });
    await rulesMatch(target, /vector\(0\.995\)/);

    const good = await rulesOf(target);
    await world.delete(sli);
    await readyAs(world, target, 'MissingReference', naming('SLI "requests"', 'last good rules'));
    assert.equal(await rulesOf(target), good);
  });

  it("stay Ready, and say in status what is not read or may mislead, their SLI's faults too", async () => {
    const queries = { bad: 'sum by (route) (errors_total)', total: 'sum by (route) (requests_total)' };
    const sli = await world.apply(openslo('SLI', 'doubt/routes', ratio(queries, { counter: false })));
    const target = await world.apply(
      slo('doubt/web', { indicatorRef: 'routes' }, { 'modwarden.dev/groupby': 'route' }),
    );
    await inForce(target, naming('modwarden.dev/group-by=route', 'modwarden.dev/groupby', '"errors_total"'));
    await world.patch(sli, { spec: { ratioMetric: { counter: true } } });
    const annotations = { 'modwarden.dev/groupby': null, 'modwarden.dev/group-by': 'route' };
    await world.patch(target, { metadata: { annotations } });
    await inForce(target, /^(?!.*Warning)/);
    await rulesMatch(target, /sum by \(route\) \(rate\(errors_total/);
  });

  it('have their PrometheusRule repaired and restored, with no write once it is right, even after a restart', async () => {
    const target = await world.apply(slo('shop/drifting', {}, MAGIC, { old: 'a' }));
    await inForce(target);
    const good = await rulesOf(target);
    const restored = () => eventually(async () => assert.equal(await rulesOf(target), good));
    await world.patch(ruleOf(target), [
      { op: 'add', path: '/spec/groups/-', value: { name: 'extra', rules: [] } },
    ]);
    await restored();
    await world.patch(ruleOf(target), { metadata: { labels: null }, spec: { groups: [] } });
    await restored();
    await world.delete(ruleOf(target));
    await restored();
    await world.patch(target, { metadata: { labels: { old: null } } });
    await eventually(async () =>
      assert.equal((await world.get(ruleOf(target))).metadata.labels.old, undefined),
    );

    await addOn.kill();
    const since = world.proxy.writes().length;
    addOn = await serveAddOn(world, 'slo', FLAGS);
    await inForce(await world.apply(slo('shop/witness')));
    assert.deepEqual(
      world.proxy
        .writes()
        .slice(since)
        .filter((line) => line.includes('drifting')),
      [],
    );
  });

  it("leave another's PrometheusRule of their name alone", async () => {
    const target = slo('shop/taken');
    const theirs = await world.apply({
      ...ruleOf(target),
      spec: { groups: [{ name: 'theirs', rules: [] }] },
    });
    await world.apply(target);
    await readyAs(world, target, 'NameTaken', /PrometheusRule shop\/taken/);
    assert.equal((await world.get(theirs)).metadata.resourceVersion, theirs.metadata.resourceVersion);
    await world.delete(theirs);
    await inForce(target);
  });

  it('route their alerts once the cluster has AlertmanagerConfig, and stop with the last target', async () => {
    const hook = { metadata: { name: 'hook' }, spec: { target: 'https://hooks.example.com/a' } };
    const mail = openslo('AlertNotificationTarget', 'shop/mail', {
      target: 'email',
      receiver: { emailConfigs: [{ to: 'a@example.com' }] },
    });
    const alertPolicies = [
      policy('fast.burn', { alertWhenResolved: true, notificationTargets: [hook, { targetRef: 'mail' }] }),
    ];
    const target = await world.apply(mail, slo('shop/routed', { alertPolicies }));
    await inForce(target, /AlertmanagerConfig/);
    await world.apply(operatorCrd('AlertmanagerConfig'));
    const routing = object('monitoring.coreos.com/v1alpha1', 'AlertmanagerConfig', 'shop/routed');
    const { route, receivers } = (await world.exists(routing)).spec;
    assert.deepEqual(receivers, [
      {
        name: 'fast.burn/hook',
        webhookConfigs: [{ url: 'https://hooks.example.com/a', sendResolved: true }],
      },
      { name: 'fast.burn/mail', emailConfigs: [{ to: 'a@example.com', sendResolved: true }] },
    ]);
    const { labels } = (await world.get(ruleOf(target))).spec.groups[1].rules[0];
    for (const { name, value } of [route, ...route.routes].flatMap(({ matchers }) => matchers))
      assert.match(labels[name], new RegExp(`^(${value})$`));
    assert.deepEqual(
      route.routes.map((child) => [child.receiver, child.continue]),
      receivers.map(({ name }) => [name, true]),
    );

    await world.patch(target, { spec: { alertPolicies: [policy('fast.burn')] } });
    await world.gone(routing);
  });

  it('are judged alike at admission and in check', async () => {
    const [sli, spare] = ['used', 'spare'].map((name) => openslo('SLI', `judged/${name}`, REQUESTS));
    await world.apply(
      sli,
      spare,
      datasource('judged/metrics'),
      slo('judged/web', { indicatorRef: 'used' }, from('metrics')),
    );
    const base = await exported(world, ['slos', 'slis', 'datasources', 'namespaces']);
    const edit = (...given) => put(slo('judged/new', ...given));
    const fired = await assertVerdicts(
      world,
      base,
      [
        ['a missing SLI', edit({ indicatorRef: 'nowhere' }), ['missing-reference warn']],
        ['a sound SLO', edit({ indicatorRef: 'used' }, { ...MAGIC, ...from('metrics') }), []],
        [
          'bad PromQL',
          edit({ indicator: inline(ratio({ good: 'a{', total: 'b' })) }),
          ['invalid-query deny'],
        ],
        [
          'bad PromQL in an SLI',
          put({ ...sli, spec: ratio({ good: 'a', total: 'sum(b[5m])' }) }),
          ['invalid-query deny'],
        ],
        ['a target above 1', edit({ objectives: [{ target: '99' }] }), ['invalid-slo deny']],
        [
          'only a bad label',
          put(slo('judged/web', { indicatorRef: 'used' }, from('metrics'), { 'label.osko.dev/a-b': 'c' })),
          ['invalid-slo deny'],
        ],
        [
          'a host that is not allowed',
          put(datasource('judged/new', 'mimir', { address: 'https://example.org' })),
          ['invalid-slo deny'],
        ],
        [
          'a calendar',
          edit({ timeWindow: [{ duration: '7d', isRolling: false }] }),
          ['unsupported-feature deny'],
        ],
        [
          'tenants that leave out the target',
          put(datasource('judged/new', 'mimir', { targetTenant: 'a', sourceTenants: ['b'] })),
          ['invalid-slo deny'],
        ],
        ['another vendor', put(datasource('judged/new', 'Datadog')), ['unsupported-feature deny']],
        [
          'a threshold past an outage',
          edit({ alertPolicies: [policy('a', {}, { threshold: '100' })] }),
          ['silent-alert warn'],
        ],
        [
          'a value for a ratio',
          edit({ objectives: [{ target: 0.99, op: 'lt', value: 1 }] }),
          ['ignored-field warn'],
        ],
        [
          'a counter as a gauge',
          put(openslo('SLI', 'judged/new', ratio({ good: 'a_total', total: 'b_total' }, { counter: false }))),
          ['suspect-indicator warn'],
        ],
        [
          'a setting on the wrong kind',
          put({ ...spare, metadata: { ...spare.metadata, annotations: { 'modwarden.dev/group-by': 'a' } } }),
          ['unknown-annotation warn'],
        ],
        ['deleting an SLI in use', remove(sli), ['reference-in-use warn']],
        ['deleting a Datasource in use', remove(datasource('judged/metrics')), ['reference-in-use warn']],
        ['deleting a spare SLI', remove(spare), []],
      ],
      FLAGS,
    );
    assert.deepEqual(new Set(fired), new Set(contractsOf('slo', CONTRACTS).map(({ id }) => id)));
  });
});

describe('a cluster that ran osko', () => {
  const world = useWorld({ serve: false, plane: { bare: true }, when: corpusOrSkip });

  it('keeps its objects, gets rules for its samples in place of the old ones, and can delete them', async () => {
    const filesIn = (folder) =>
      corpusEntries(folder).map(
        (name) => readYaml(corpusFile(folder, name)).find(({ value }) => value).value,
      );
    await world.apply(operatorCrd('PrometheusRule'), ...filesIn('osko/config/crd/bases'));
    const ruler = await startRuler('mimir');
    try {
      // The sample's own address is not ours to ask.
      const samples = filesIn('osko/config/samples').map((sample) => {
        const placed = JSON.parse(JSON.stringify(sample).replace('http://localhost:9009', ruler.address));
        return { ...placed, metadata: { namespace: 'default', ...placed.metadata } };
      });
      await world.apply(...samples);
      const [first, second] = samples.filter(({ kind }) => kind === 'SLO');
      // As osko's own update leaves it.
      const spec = { objectives: [{ ...first.spec.objectives[0], compositeWeight: '0' }] };
      const held = await world.patch(first, { metadata: { finalizers: ['finalizer.slo.osko.dev'] }, spec });
      const metadata = {
        ...ruleOf(first).metadata,
        ...ownedBy(held),
        finalizers: ['finalizer.osko.dev/prometheusrule'],
      };
      await world.apply({ ...ruleOf(first), metadata, spec: { groups: [{ name: 'old', rules: [] }] } });

      const { stderr } = await world.run(['serve', 'slo']).ended;
      assert.match(stderr, naming('openslo.com', "not Modwarden's"));
      await installAddOn(world, 'slo');
      await world.alive(...crdsOf('slo'));
      await serveAddOn(world, 'slo');
      for (const target of [first, second]) await readyAs(world, target, 'RulesInForce');
      const rule = await world.get(ruleOf(first));
      assert.deepEqual(
        [rule.metadata.finalizers, rule.spec.groups.map(({ rules }) => rules.length)],
        [undefined, [17, 5, 7]],
      );
      assert.equal(rule.spec.groups[0].rules[0].labels.service, 'mimir');
      assert.deepEqual(
        ruler.of('monitoring').map((group) => group.source_tenants.join()),
        Array(5).fill('gatekeeper-system,monitoring'),
      );

      await world.delete(first);
      await world.gone(first);
      const again = await world.kubectl(['apply', '-f', '-'], JSON.stringify(first));
      assert.deepEqual([again.code, again.stderr], [0, '']);
      await readyAs(world, first, 'RulesInForce');
    } finally {
      await ruler.stop();
    }
  });
});
