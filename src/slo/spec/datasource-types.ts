// The values of a Datasource's `spec.type`. Another ruler that has Cortex's API needs only an entry here.

export interface DatasourceType {
  /** The path of its query API, under its address. */
  query: string;
  /** The path of its ruler's API. Undefined if it reads PrometheusRules. */
  rules?: string;
  /** Whether a group can read from other tenants. */
  federates?: boolean;
}

const PROMETHEUS = { query: 'api/v1/query' };

export const DATASOURCE_TYPES: ReadonlyMap<string, DatasourceType> = new Map<string, DatasourceType>([
  ['prometheus', PROMETHEUS],
  ['mimir', { query: 'prometheus/api/v1/query', rules: 'prometheus/config/v1/rules/', federates: true }],
  ['cortex', { query: 'prometheus/api/v1/query', rules: 'api/v1/rules/' }],
  ['thanos', PROMETHEUS],
  ['victoriametrics', PROMETHEUS],
]);
