// OpenSLO objects, and the kinds that they become.
import { readYaml } from '../../src/yaml/read.ts';
import { crd, object } from './objects.ts';
import { CORPUS, corpusFile } from './optional.ts';

export const MAGIC = { 'osko.dev/magicAlerting': 'true' };
export const from = (name) => ({ 'osko.dev/datasourceRef': name });

export const openslo = (kind, path, spec, metadata) =>
  object('openslo.com/v1', kind, path, { spec, metadata });
export const metric = (query) => ({ metricSource: { spec: { query } } });
export const inline = (spec) => ({ metadata: { name: 'requests' }, spec });

export function ratio(queries, more = {}) {
  const metrics = Object.entries(queries).map(([name, query]) => [name, metric(query)]);
  return { ratioMetric: { ...Object.fromEntries(metrics), ...more } };
}

export const REQUESTS = ratio({ good: 'good', total: 'total' });

export function slo(path, spec = {}, annotations, labels) {
  const usual = {
    service: 'web',
    ...(!spec.indicatorRef && { indicator: inline(REQUESTS) }),
    objectives: [{ target: '0.99' }],
  };
  return openslo(
    'SLO',
    path,
    { ...usual, ...spec },
    { ...(annotations && { annotations }), ...(labels && { labels }) },
  );
}

export const datasource = (path, type = 'prometheus', connectionDetails = {}) =>
  openslo('Datasource', path, { type, connectionDetails });

export const burnCondition = (condition = {}) => ({
  severity: 'warning',
  condition: { kind: 'Burnrate', op: 'gt', threshold: '2', lookbackWindow: '1h', ...condition },
});

export const policy = (name, spec = {}, condition) => ({
  metadata: { name },
  spec: { alertWhenBreaching: true, conditions: [{ spec: burnCondition(condition) }], ...spec },
});

export const ruleOf = ({ metadata: { namespace, name } }) =>
  object('monitoring.coreos.com/v1', 'PrometheusRule', `${namespace}/${name}`);

/** The Prometheus Operator's own where the corpus has it, and otherwise a stand-in with no schema. */
export function operatorCrd(kind) {
  const standIn = crd('monitoring.coreos.com', kind);
  if (kind === 'AlertmanagerConfig') standIn.spec.versions[0].name = 'v1alpha1';
  if (!CORPUS) return standIn;
  const { name } = standIn.metadata;
  const documents = corpusFile('modules/kube-prometheus/0.16.0/manifest.yaml').split(/^---$/m);
  return readYaml(documents.find((text) => text.includes(`\n  name: ${name}\n`)))[0].value;
}
