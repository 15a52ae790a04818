// `slo status` and the SLO dashboard, on a real Prometheus that runs the rules over a known past.
import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { close, listen } from '../../src/controller/listen.ts';
import { render } from '../../src/slo/rules/render.ts';
import { installAddOn, secret } from '../support/add-on.ts';
import { useFolder } from '../support/checking.ts';
import { readDashboard, viewDashboard } from '../support/dashboard.ts';
import { eventually } from '../support/eventually.ts';
import { naming } from '../support/messages.ts';
import { needsProgram } from '../support/optional.ts';
import { modwarden } from '../support/process.ts';
import { backfill, startPrometheus } from '../support/prometheus.ts';
import { datasource, from, inline, MAGIC, ratio, slo } from '../support/slos.ts';
import { useWorld } from '../support/world.ts';

/** The requests and the errors of 3 hours ago, of 30 minutes ago, and of the last minute. */
const PAST = {
  'job="steady"': [
    [90_000, 198],
    [9000, 50],
    [1000, 2],
  ],
  'job="routed",route="home"': [
    [1000, 0],
    [1000, 0],
    [1000, 0],
  ],
  'job="routed",route="pay"': [
    [800, 0],
    [100, 50],
    [100, 100],
  ],
  'job="idle"': [
    [0, 0],
    [0, 0],
    [0, 0],
  ],
};

function pastOf(part) {
  return Object.entries(PAST).map(([labels, bursts]) => {
    const until = (count) => 1e6 + bursts.slice(0, count).reduce((sum, burst) => sum + burst[part], 0);
    // In pairs of seconds ago and value.
    const samples = [
      [10_900, until(0)],
      [10_800, until(1)],
      [1900, until(1)],
      [1800, until(2)],
      [20, until(2)],
      [5, until(3)],
    ];
    return [`${part === 0 ? 'requests' : 'errors'}_total{${labels}}`, samples];
  });
}

const of = (path, job, annotations, spec) =>
  slo(
    path,
    {
      indicator: inline(ratio({ bad: `errors_total{job="${job}"}`, total: `requests_total{job="${job}"}` })),
      ...spec,
    },
    { ...MAGIC, ...from('metrics'), ...annotations },
  );
const ODD = 'a\u001B[31m "b"';
const SLOS = [
  of(
    'shop/steady',
    'steady',
    {},
    {
      objectives: [
        { displayName: 'loose', target: 0.99 },
        { displayName: ODD, target: 0.996 },
      ],
    },
  ),
  of('shop/routed', 'routed', { 'modwarden.dev/group-by': 'route' }),
  of('back/idle', 'idle', {}, { timeWindow: [{ duration: '30d' }] }),
  of('back/vanished', 'none'),
];

// SLO, objective or route, target, SLI, budget left, burn rates over 5m and 1h, and the number of alerts.
const EXPECTED = [
  ['idle', '', 0.99, 1, 1, 0, 0, 0],
  ['vanished', '', 0.99, undefined, undefined, undefined, undefined, 1],
  ['routed', 'home', 0.99, 1, 1, 0, 0, 0],
  // 150 of 1,000, 100 of 100, and 150 of 200.
  ['routed', 'pay', 0.99, 0.85, -14, 100, 75, 4],
  // 250 of 100,000, 2 of 1,000, and 52 of 10,000.
  ['steady', ODD, 0.996, 0.9975, 0.375, 0.5, 1.3, 0],
  ['steady', 'loose', 0.99, 0.9975, 0.75, 0.2, 0.52, 0],
];

const rounded = (value) => (value === undefined ? value : Number(value.toFixed(6)) + 0);
const rowsIn = ({ stdout }) =>
  JSON.parse(stdout).objectives.map((row) => [
    row.slo,
    row.objective ?? row.group.route ?? '',
    ...[row.target, row.sli, row.budgetRemaining, row.burnRate['5m'], row.burnRate['1h']].map(rounded),
    row.alerts.length,
  ]);

describe('on a real Prometheus with a known past,', () => {
  const world = useWorld({
    serve: false,
    plane: { bare: true },
    when: (context) => needsProgram(context, 'prometheus'),
  });
  const folder = useFolder('suite');
  let prometheus;
  const status = (...args) => modwarden(['slo', 'status', '--prometheus', prometheus.url, ...args]).ended;
  const fromCluster = (...args) => world.run(['slo', 'status', ...args]).ended;

  before(async () => {
    await installAddOn(world, 'slo');
    await backfill(folder, [...pastOf(0), ...pastOf(1)]);
    // The rules are the real ones, but for how often they run and how long an alert waits.
    const groups = render(SLOS).groups.map(({ name, rules }) => ({
      name,
      rules: rules.map((rule) => (rule.for ? { ...rule, for: '6s' } : rule)),
    }));
    folder.write('rules.yaml', [{ groups }]);
    prometheus = await startPrometheus(folder, {}, ['rules.yaml']);
    await eventually(
      async () => assert.deepEqual(await prometheus.values('count(ALERTS{alertstate="firing"})'), [5]),
      60_000,
    );
  });
  after(() => prometheus?.stop());

  it('slo status shows each objective and group, with the numbers that were worked out by hand', async () => {
    assert.deepEqual(rowsIn(await status('-o', 'json')), EXPECTED);
    const { code, stdout } = await status();
    const cells = stdout
      .trimEnd()
      .split('\n')
      .map((line) => line.split(/ {3,}/));
    assert.deepEqual(
      [code, ...cells.slice(1)],
      [
        0,
        ['back/idle', '-', '99%', '30d', 'no traffic', '██████████ 100%', '0.0', '0.0', '-'],
        ['back/vanished', '-', '99%', '-', 'no data', 'no data', 'no data', 'no data', 'no_data'],
        ['shop/routed', 'route=home', '99%', '28d', '100%', '██████████ 100%', '0.0', '0.0', '-'],
        [
          'shop/routed',
          'route=pay',
          '99%',
          '28d',
          '85%',
          '░░░░░░░░░░ -1400%',
          '100.0',
          '75.0',
          'page_critical, page_high, ticket_high, ticket_medium',
        ],
        ['shop/steady', 'a [31m "b"', '99.6%', '28d', '99.75%', '████░░░░░░ 37%', '0.5', '1.3', '-'],
        ['shop/steady', 'loose', '99%', '28d', '99.75%', '████████░░ 75%', '0.2', '0.5', '-'],
      ],
    );
    assert.deepEqual(rowsIn(await status('-o', 'json', '-n', 'back')), EXPECTED.slice(0, 2));
    assert.deepEqual(rowsIn(await status('routed', '-o', 'json')), EXPECTED.slice(2, 4));
  });

  it('slo status fails where the server has no such SLO, or is no Prometheus', async () => {
    for (const [args, fact] of [
      [['missing', '--prometheus', prometheus.url], '"missing"'],
      [['--prometheus', `${prometheus.url}/wrong`], '--prometheus'],
    ]) {
      const { code, stdout, stderr } = await modwarden(['slo', 'status', ...args]).ended;
      assert.deepEqual([code, stdout, stderr.includes(fact)], [1, '', true], stderr);
    }
  });

  it("slo status asks each SLO's Datasource, as its tenant, and lists those that it has no numbers for", async () => {
    // It stands in for Mimir's gateway, which cannot run here.
    const forward = async ({ url, headers }, response) => {
      if (headers.authorization !== 'Bearer open-sesame' || headers['x-scope-orgid'] !== 'back')
        return response.writeHead(401).end();
      const answer = await fetch(
        prometheus.url + url.replace(/^\/prometheus(?=\/)|^/, (prefix) => (prefix ? '' : '/wrong')),
      );
      return response.writeHead(answer.status).end(await answer.text());
    };
    const gateway = createServer((request, response) => void forward(request, response));
    const address = `http://127.0.0.1:${await listen(gateway, { host: '127.0.0.1', port: 0 })}`;
    try {
      await world.apply(
        ...SLOS,
        datasource('shop/metrics', 'prometheus', { address: prometheus.url }),
        datasource('back/metrics', 'mimir', { address, targetTenant: 'back', secretRef: { name: 'mimir' } }),
        secret('back/mimir', { token: 'open-sesame' }),
      );
      const all = await fromCluster('-o', 'json');
      assert.deepEqual([all.code, rowsIn(all)], [0, EXPECTED]);

      folder.write('token', 'open-sesame\n');
      const direct = [
        '--prometheus',
        `${address}/prometheus`,
        '--tenant',
        'back',
        '--token-file',
        join(folder.path, 'token'),
      ];
      assert.deepEqual(rowsIn(await modwarden(['slo', 'status', ...direct, '-o', 'json']).ended), EXPECTED);
    } finally {
      await close(gateway, 0);
    }

    await world.apply(of('shop/unloaded', 'steady'), slo('shop/sourceless'));
    const some = await fromCluster('-o', 'json');
    const withoutTarget = rowsIn(some).filter(([, , target]) => target === undefined);
    assert.deepEqual(
      [some.code, withoutTarget.map(([name]) => name)],
      [1, ['idle', 'vanished', 'sourceless', 'unloaded']],
    );
    for (const fact of ['Datasource back/metrics', 'shop/unloaded', 'shop/sourceless'])
      assert.match(some.stderr, naming(fact));
    assert.deepEqual([(await fromCluster('routed')).code, (await fromCluster('rooted')).code], [0, 2]);
  });

  it('each query of the dashboard gives those numbers', async () => {
    const dashboard = readDashboard('slos.json');
    const nameOf = (labels) => `${labels.slo_name} ${labels.objective ?? labels.route ?? ''}`;
    const view = await viewDashboard(
      prometheus,
      dashboard,
      {},
      (labels) => nameOf(labels) + (labels.alertname ?? ''),
    );
    const column = (index, leftOut = '') =>
      Object.fromEntries(
        EXPECTED.filter((row) => row[index] !== undefined && row[0] !== leftOut).map((row) => [
          `${row[0]} ${row[1]}`,
          row[index],
        ]),
      );
    const numbers = (series) =>
      Object.fromEntries(Object.entries(series).map(([name, value]) => [name, rounded(value)]));
    assert.deepEqual([view.empty, view.variables.namespace], [[], ['back', 'shop']]);
    assert.deepEqual(view.queries.Objectives.map(numbers), [
      column(2),
      column(3, 'idle'),
      column(4),
      column(5),
      column(6),
    ]);
    assert.deepEqual(numbers(view.panels['Budget left over time']), column(4));
    assert.deepEqual(numbers(view.panels['Burn rate over 1h']), column(6));
    assert.deepEqual(numbers(view.panels['SLI over 1h']), {
      ...column(3),
      'routed pay': 0.25,
      'steady loose': 0.9948,
      [`steady ${ODD}`]: 0.9948,
    });
    assert.equal(Object.keys(view.panels['Firing alerts']).length, 5);

    // Grafana joins the columns of the table by all their labels.
    const joined = await viewDashboard(prometheus, dashboard, { namespace: 'shop' }, (labels) =>
      JSON.stringify(labels),
    );
    assert.equal(Object.keys(joined.panels.Objectives).length, 4);
  });
});
