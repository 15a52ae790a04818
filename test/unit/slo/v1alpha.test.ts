import assert from 'node:assert/strict';
import { join } from 'node:path';
import { readContents } from '../../../src/check/documents.ts';
import { render } from '../../../src/slo/rules/render.ts';
import { checkText } from '../../support/checking.ts';
import { corpusOrSkip } from '../../support/optional.ts';
import { modwarden } from '../../support/process.ts';
import { metric, ratio, slo } from '../../support/slos.ts';

const RATIOS = `apiVersion: openslo/v1alpha
kind: SLO
metadata: { name: web, displayName: Web }
spec:
  service: web
  objectives:
    - target: 0.9
      value: 1
      ratioMetrics:
        incremental: true
        good: { source: prometheus, queryType: promql, query: fast }
        total: { source: prometheus, queryType: promql, query: all }
    - target: 0.99
      ratioMetrics:
        incremental: false
        good:
          source: prometheus
          query: ready
        total: { source: prometheus, query: wanted }
  timeWindows:
    - { count: 2, unit: Week, isRolling: true }
`;

const THRESHOLD = `apiVersion: openslo/v1alpha
kind: SLO
metadata: { name: web }
spec:
  service: web
  budgetingMethod: Timeslices
  indicator: { thresholdMetric: { source: Prometheus, queryType: promql, query: latency } }
  objectives:
    - { displayName: fast, op: lt, value: 1, target: 0.9, timeSliceTarget: 0.8 }
    - { displayName: ok, op: lt, value: 2, target: 0.99, timeSliceTarget: 0.8 }
---
apiVersion: openslo/v1alpha
kind: Service
metadata: { name: web }
spec: { description: The shop. }
`;

function groupsIn(text) {
  const { documents } = readContents([{ name: 'a', bytes: Buffer.from(text) }], 'shop');
  return render(documents.map(({ object }) => object)).groups;
}

describe('a file of openslo/v1alpha', () => {
  it('gives the rules of one SLO for each ratio', async () => {
    const same = (name, target, spec) =>
      slo(`shop/${name}`, {
        indicator: { spec },
        objectives: [{ target }],
        timeWindow: [{ duration: '2w' }],
      });
    const expected = render([
      same('web-0', 0.9, ratio({ good: 'fast', total: 'all' })),
      same('web-1', 0.99, ratio({ good: 'ready', total: 'wanted' }, { counter: false })),
    ]);
    assert.deepEqual([groupsIn(RATIOS), expected.groups.length], [expected.groups, 4]);
    assert.deepEqual((await checkText(RATIOS)).findings, []);
  });

  it('keeps the objectives of a threshold together, with slices of a minute over 30 days', async () => {
    const objective = (displayName, value, target) => ({
      displayName,
      op: 'lt',
      value,
      target,
      timeSliceTarget: 0.8,
      timeSliceWindow: '1m',
    });
    const same = slo('shop/web', {
      indicator: { spec: { thresholdMetric: metric('latency') } },
      budgetingMethod: 'Timeslices',
      objectives: [objective('fast', 1, 0.9), objective('ok', 2, 0.99)],
      timeWindow: [{ duration: '30d' }],
    });
    assert.deepEqual(groupsIn(THRESHOLD), render([same]).groups);
    const { findings, objects } = await checkText(THRESHOLD);
    assert.deepEqual([findings, objects], [[], 2]);
  });

  it('has each fault reported at its own line', async () => {
    for (const [old, changed, id, line] of [
      ['query: ready', 'query: rate(ready)', 'invalid-query', 18],
      ['query: ready', 'query: ready_total', 'suspect-indicator', 18],
      ['   source: prometheus\n', '   source: datadog\n', 'unsupported-feature', 17],
      ['target: 0.99', 'target: 99', 'invalid-slo', 13],
      ['unit: Week', 'unit: Month', 'unsupported-feature', 21],
      ['unit: Week', 'unit: constructor', 'schema', 21],
      ['incremental: false', 'incrementl: false', 'schema', 15],
      ['timeWindows:', 'timeWindow:', 'schema', 20],
      ['service: web', 'indicator: { thresholdMetric: { query: a } }', 'schema', 9],
    ]) {
      const [first] = (await checkText(RATIOS.replace(old, changed))).findings;
      assert.deepEqual([first?.id, first?.line], [id, line], changed);
    }
  });

  it("is read as Sloth's examples have it", async function () {
    const files = ['getting-started', 'kubernetes-apiserver'].map((name) =>
      join(corpusOrSkip(this), `sloth/examples/openslo-${name}.yml`),
    );
    const { code, stdout, stderr } = await modwarden(['slo', 'render', ...files]).ended;
    assert.deepEqual(
      [code, stderr, stdout.match(/(?<=vector\()0\.\d+/g)],
      [0, '', ['0.999', '0.999', '0.99', '0.999']],
    );
  });
});
