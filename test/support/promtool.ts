// Runs an SLO's rules in `promtool test rules`, on series that are sampled twice a minute.
import assert from 'node:assert/strict';
import { render } from '../../src/slo/rules/render.ts';
import { writeYaml } from '../../src/yaml/write.ts';
import { skipWithout } from './optional.ts';
import { start } from './process.ts';
import { checkUnlessRecorded } from './recorded.ts';

let version;

function promtoolVersion() {
  version ??= start('promtool', ['--version']).ended.then(
    ({ stdout, stderr }) => /version (\S+)/.exec(stdout + stderr)[1],
  );
  return version;
}

/** `valueIn` gives the value for a minute, counted from 1; undefined is no sample. */
export function gauge(series, minutes, valueIn) {
  const values = Array.from({ length: minutes * 2 + 1 }, (_, index) =>
    valueIn(Math.max(1, Math.ceil(index / 2))),
  );
  return { series, values: values.map((value) => value ?? '_').join(' ') };
}

/** `eventsIn` gives the events of a minute. The process restarts at the start of the minute `resetAt`. */
export function counter(series, minutes, eventsIn, resetAt) {
  let count = 0;
  const values = Array.from({ length: minutes * 2 }, (_, index) => {
    const minute = Math.floor(index / 2) + 1;
    if (minute === resetAt && index % 2 === 0) count = 0;
    const events = eventsIn(minute);
    return events === undefined ? '_' : (count += events / 2);
  });
  return { series, values: [eventsIn(1) === undefined ? '_' : 0, ...values].join(' ') };
}

const yielding = (minute, expr, samples = []) => ({ expr, eval_time: `${minute}m`, exp_samples: samples });

/** The expression gives one series, within `slack` of the value. A miss prints what it gave. */
export function is(minute, expr, value, slack = 1e-6) {
  const misses = `((${expr}) unless abs((${expr}) - ${value}) <= ${slack}) or absent(${expr}) or count(${expr}) > 1`;
  return yielding(minute, misses);
}

export const isAbsent = (minute, expr) => yielding(minute, expr);

/** Just these alerts fire, each given as its name and severity. With `since`, they are all that have fired in that many minutes. */
export function firing(minute, alerts, since) {
  const fired = since
    ? `max_over_time(ALERTS{alertstate="firing"}[${since}m])`
    : 'ALERTS{alertstate="firing"}';
  const samples = Object.entries(alerts)
    .filter(([, severity]) => severity)
    .map(([name, severity]) => ({
      labels: `{alertname="web_alert_${name}", severity="${severity}"}`,
      value: 1,
    }));
  return yielding(minute, `max by (alertname, severity) (${fired})`, samples);
}

/**
 * Each story is its series and what must hold. `in3` is the running test, where that needs Prometheus 3. Few machines have
 * it, so it is asked for only when the rules or the story differ from the record.
 */
export async function assertStories(folder, objects, stories, { alter = (groups) => groups, in3 } = {}) {
  const { groups: rendered, errors } = render(objects);
  const groups = alter(rendered);
  assert.deepEqual(errors, []);
  const tests = Object.entries(stories).map(([name, { series, checks = [], alerts = [] }]) => ({
    name,
    interval: '30s',
    input_series: series,
    promql_expr_test: checks,
    alert_rule_test: alerts,
  }));
  const order = groups.map(({ name }) => name);
  const files = {
    'rules.yaml': writeYaml([{ groups }]),
    'test.json': JSON.stringify({
      rule_files: ['rules.yaml'],
      evaluation_interval: '1m',
      group_eval_order: order,
      tests,
    }),
  };
  const commands = [
    ['check', 'rules', '--lint-fatal', 'rules.yaml'],
    ['test', 'rules', 'test.json'],
  ];
  await checkUnlessRecorded('promtool', [in3 ? '3' : await promtoolVersion(), commands, files], async () => {
    const program = in3 ? process.env.MODWARDEN_PROMTOOL_3 : 'promtool';
    if (!program) skipWithout(in3, 'MODWARDEN_PROMTOOL_3, the path of a promtool of Prometheus 3');
    for (const [name, content] of Object.entries(files)) folder.write(name, content);
    for (const args of commands) {
      const { code, stdout, stderr } = await start(program, args, { cwd: folder.path }).ended;
      assert.equal(code, 0, stdout + stderr);
    }
  });
}
