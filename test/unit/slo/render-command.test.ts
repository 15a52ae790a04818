import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { crdsOf } from '../../../src/api/crds.ts';
import { sha256 } from '../../../src/base/hash.ts';
import { readYaml } from '../../../src/yaml/read.ts';
import { writeYaml } from '../../../src/yaml/write.ts';
import { checkText, useFolder } from '../../support/checking.ts';
import { corpusFile, corpusOrSkip } from '../../support/optional.ts';
import { modwarden } from '../../support/process.ts';
import { openslo, REQUESTS, slo } from '../../support/slos.ts';

const render = (args, input) => modwarden(['slo', 'render', ...args], { input }).ended;
const documentsIn = (text) =>
  readYaml(text)
    .map(({ value }) => value)
    .filter(Boolean);

const PLAIN = `apiVersion: openslo/v1
kind: DataSource
metadata: { name: Metrics, displayName: Our metrics }
spec: { type: Prometheus, connectionDetails: { url: 'http://prometheus', anything: [1] } }
---
apiVersion: openslo/v1
kind: SLO
metadata:
  name: checkout
  displayName: Checkout
  labels: { team: [a] }
spec:
  service: shop
  indicator:
    metadata: { name: fast, displayName: Fast }
    spec:
      thresholdMetric: { metricSource: { metricSourceRef: Metrics, spec: { query: latency } } }
  objectives: [{ op: lte, value: 0.5, targetPercent: 99.9 }]
  alertPolicies:
`;

describe('slo render', () => {
  const folder = useFolder();

  it('reads plain OpenSLO, and prints a PrometheusRule or a rule file with the same groups', async () => {
    const [objects, file] = await Promise.all([
      render(['-'], PLAIN),
      render(['-', '--format', 'prometheus'], PLAIN),
    ]);
    const [{ kind, metadata, spec }] = documentsIn(objects.stdout);
    assert.deepEqual(
      [objects.code, kind, metadata.namespace, metadata.name],
      [0, 'PrometheusRule', 'default', 'checkout'],
    );
    assert.deepEqual(documentsIn(file.stdout), [spec]);
    assert.match(file.stdout, /vector\(0\.999\)/);
  });

  it('prints nothing where any SLO is refused, and says where', async () => {
    folder.write('good.yaml', [slo('a/b')]);
    folder.write('bad.yaml', PLAIN.replace('99.9', '101'));
    const { code, stdout, stderr } = await render([folder.path]);
    assert.deepEqual([code, stdout], [2, '']);
    assert.match(stderr, /bad.yaml:18:39: SLO default\/checkout gives no rules: .* 101 is outside 0..100/);
    assert.match(
      (await render(['-'], PLAIN.replace('Prometheus', 'Datadog'))).stderr,
      /"Datadog" is not supported/,
    );
    const strayed = writeYaml([slo('a/b', { indicatorRef: 'c' }), openslo('SLI', 'c', REQUESTS)]);
    assert.match((await render(['-'], strayed)).stderr, /:10:3: .* There is one in default/);
    assert.match((await render(['-'], 'a: 1')).stderr, /there is no SLO to render/);
  });

  it('takes any connectionDetails in a plain DataSource', async () => {
    for (const details of ['[{ url: a }]', 'a text', '{ address: { host: a }, secretRef: b }', 'null']) {
      const text = PLAIN.replace(/connectionDetails: .* \}$/m, `connectionDetails: ${details} }`);
      assert.notEqual(text, PLAIN);
      assert.deepEqual((await checkText(text)).findings, [], details);
    }
  });

  it('says which labels the output has no place for', async () => {
    const text = PLAIN.replace('team: [a]', 'team: [a], env: [prod, eu], tier: gold');
    const [objects, file] = await Promise.all([
      render(['-'], text),
      render(['-', '--format', 'prometheus'], text),
    ]);
    assert.deepEqual(documentsIn(objects.stdout)[0].metadata.labels, {
      team: 'a',
      tier: 'gold',
      'modwarden.dev/made-for': 'slo',
    });
    const named = ({ stderr }) =>
      Array.from(stderr.matchAll(/^warning: .*:11:.* metadata.labels.(\w+) /gm), ([, key]) => key);
    assert.deepEqual([named(objects), named(file)], [['env'], ['env', 'tier']]);
    assert.deepEqual(
      (await checkText(text)).findings.map(({ id, line }) => [id, line]),
      [['ignored-field', 11]],
    );
    assert.deepEqual((await checkText(text, undefined, ['ignored-field=off'])).findings, []);
    const remedied = await render(
      ['-', '--format', 'prometheus'],
      PLAIN.replace('team: [a]', 'label.osko.dev/tier: gold'),
    );
    assert.deepEqual(
      [remedied.stderr, documentsIn(remedied.stdout)[0].groups[0].rules.at(-1).labels.tier],
      ['', 'gold'],
    );
  });

  it("gives osko's samples the rules that the release gave them, and their alerts a description", async function () {
    const { stdout } = await render([join(corpusOrSkip(this), 'osko/config/samples')]);
    const objects = documentsIn(stdout);
    const alerts = objects.flatMap(({ spec }) =>
      spec.groups.flatMap(({ rules }) => rules.filter(({ alert }) => alert)),
    );
    assert.deepEqual(
      alerts.map(({ annotations }) => annotations.description.slice(0, 3)),
      Array(5).fill('95%'),
    );
    for (const { annotations } of alerts) delete annotations.description;
    // Of what 0.1.0 prints.
    assert.equal(
      sha256(JSON.stringify(objects)),
      'c4d77f7334061bfc8ecbe3c4ecb137edaf3eb8c7dbb1033e979aa3b286f1b319',
    );
  });

  it("renders osko's samples, and names the cause for each of OpenSLO's examples", async function () {
    const corpus = corpusOrSkip(this);
    const samples = await render([join(corpus, 'osko/config/samples')]);
    assert.deepEqual([samples.stderr, documentsIn(samples.stdout).length], ['', 2]);
    assert.equal((await modwarden(['check', join(corpus, 'osko/config/samples')]).ended).code, 0);
    for (const [file, cause] of Object.entries({
      'openslo/examples/budgeting-method/occurences-slo.yaml': /the type "Any" is not supported/,
      'openslo/examples/budgeting-method/ratio-timeslices.yaml': /the type "Any" is not supported/,
      'openslo/examples/budgeting-method/timeslices-slo.yaml': /calendar windows are not supported/,
      'openslo/examples/treat-low-traffic-as-equally-important/timeslices-slo.yaml':
        /calendar windows are not supported/,
    })) {
      assert.match((await render([join(corpus, file)])).stderr, cause);
      if (cause.source.includes('Any'))
        assert.equal(
          (await render(['-'], corpusFile(file).replaceAll('type: Any', 'type: Prometheus'))).code,
          0,
          file,
        );
    }
  });
});

describe('check, on OpenSLO files', () => {
  it('judges plain ones too', async () => {
    assert.deepEqual((await checkText(PLAIN)).findings, []);
    const [{ id, line }] = (await checkText(PLAIN.replace('query: latency', 'query: rate(latency)')))
      .findings;
    assert.deepEqual([id, line], ['invalid-query', 17]);
  });

  it("passes over Kubernetes' own Service, and other versions of OpenSLO", async () => {
    const others = [
      'apiVersion: v1\nkind: Service',
      'kind: Service',
      'apiVersion: serving.knative.dev/v1\nkind: Service',
      'apiVersion: openslo/v2alpha\nkind: SLO',
    ];
    const { findings, objects } = await checkText([PLAIN, ...others].join('\n---\n'));
    assert.deepEqual([findings, objects], [[], 2]);
  });
});

describe('the OpenSLO CRDs', () => {
  /** What of theirs ours would refuse or drop. */
  function* gaps(theirs, ours = {}, path) {
    const isFree = ours['x-kubernetes-preserve-unknown-fields'];
    if (isFree && !ours.type) return;
    if (ours.type !== theirs.type) yield `${path}: type`;
    for (const limit of ['pattern', 'maxLength', 'maxItems'])
      if (ours[limit] !== undefined && ours[limit] !== theirs[limit]) yield `${path}: ${limit}`;
    if (ours.enum && !theirs.enum?.every((value) => ours.enum.includes(value))) yield `${path}: enum`;
    if (ours.required?.some((name) => !theirs.required?.includes(name))) yield `${path}: required`;
    if (theirs.items) yield* gaps(theirs.items, ours.items, path);
    for (const [name, field] of Object.entries(theirs.properties ?? {}))
      if (ours.properties?.[name] || !isFree) yield* gaps(field, ours.properties?.[name], `${path}.${name}`);
  }

  it("have the names of osko's, and accept all that those do", function () {
    const files = readdirSync(join(corpusOrSkip(this), 'osko/config/crd/bases')).filter((name) =>
      name.startsWith('openslo'),
    );
    assert.equal(files.length, 7);
    for (const file of files) {
      const [{ metadata, spec }] = documentsIn(corpusFile('osko/config/crd/bases', file));
      const ours = crdsOf('slo').find((crd) => crd.metadata.name === metadata.name).spec;
      assert.deepEqual(
        [ours.scope, ours.names.kind, ours.versions[0].name],
        [spec.scope, spec.names.kind, spec.versions[0].name],
      );
      assert.deepEqual(
        [...gaps(...[spec, ours].map(({ versions }) => versions[0].schema.openAPIV3Schema), file)],
        [],
      );
    }
  });
});
