// Asks a Prometheus for all that a Grafana dashboard would show, with its variables filled in as Grafana fills them.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './process.ts';

const RANGE_SECONDS = 300;
const BUILT_IN = { __range: `${RANGE_SECONDS}s`, __rate_interval: '15s', __interval: '1s' };

export function readDashboard(name) {
  return JSON.parse(readFileSync(join(ROOT, 'manifests/examples/dashboards', name), 'utf8'));
}

function filled(text, values) {
  return text.replaceAll(/\$\{(\w+)\}|\$(\w+)/g, (found, braced, bare) => {
    return values[braced ?? bare] ?? assert.fail(`${found} is not a variable, in ${text}`);
  });
}

/** It is regex-escaped, and then escaped again for a PromQL string. */
const anyOf = (options) =>
  `(${options.map((option) => option.replaceAll(/[$()*+.?[\]^{|}]/g, '\\\\$&')).join('|')})`;

async function readVariables(prometheus, variables, chosen) {
  const [options, values] = [{}, { ...BUILT_IN }];
  for (const { name, query, allValue } of variables) {
    const [, selector, label] =
      /^label_values\((.+), (\w+)\)$/.exec(query) ?? assert.fail(`cannot ask for ${query}`);
    options[name] = await prometheus.ask(`label/${label}/values`, { 'match[]': filled(selector, values) });
    values[name] = chosen[name] ?? allValue ?? anyOf(options[name]);
  }
  return { options, values };
}

function nameOf(labels, legend) {
  return (
    legend?.replaceAll(
      /\{\{(\w+)\}\}/g,
      (_, label) => labels[label] ?? assert.fail(`${legend} has no ${label}`),
    ) ?? Object.values(labels).join(' ')
  );
}

/** The latest number of each series. NaN is a gap in Grafana, and so is no data here. */
async function readTarget(prometheus, { expr, instant, legendFormat }, values, name) {
  const [query, end] = [filled(expr, values), Date.now() / 1000];
  const { result } = await (instant
    ? prometheus.ask('query', { query })
    : prometheus.ask('query_range', { query, start: end - RANGE_SECONDS, end, step: 1 }));
  const series = result.flatMap(({ metric, value, values: points = [value] }) => {
    const latest = points.map(([, text]) => Number(text)).findLast((number) => !Number.isNaN(number));
    return latest === undefined ? [] : [[name(metric, legendFormat), latest]];
  });
  assert.equal(
    new Set(series.map(([legend]) => legend)).size,
    series.length,
    `two series of ${expr} look alike`,
  );
  return series;
}

/**
 * `variables` has the options of each variable, and `panels` the numbers under each title, by legend or else by label values.
 * `queries` has them apart for each query. `empty` has each query that gave nothing. A variable that is not in `chosen` is at All.
 */
export async function viewDashboard(
  prometheus,
  { templating, panels: top },
  chosen = {},
  nameSeries = nameOf,
) {
  const source = templating.list.find(({ type }) => type === 'datasource');
  const variables = templating.list.filter((variable) => variable !== source);
  // A collapsed row holds its panels itself.
  const panels = top.flatMap((panel) => (panel.type === 'row' ? panel.panels : [panel]));
  for (const { title, name, datasource } of [...variables, ...panels])
    assert.equal(datasource.uid, `\${${source.name}}`, `${title ?? name} does not follow the data source`);

  const { options, values } = await readVariables(prometheus, variables, chosen);
  const empty = variables.filter(({ name }) => options[name].length === 0).map(({ query }) => query);
  const view = { variables: options, panels: {}, queries: {}, empty };
  for (const { title, targets } of panels) {
    const answers = await Promise.all(
      targets.map((target) => readTarget(prometheus, target, values, nameSeries)),
    );
    empty.push(...targets.filter((_, at) => answers[at].length === 0).map(({ expr }) => expr));
    view.queries[title] = answers.map((answer) => Object.fromEntries(answer));
    view.panels[title] = Object.fromEntries(answers.flat());
  }
  return view;
}
