// The systems that a Datasource may be. Mimir's and Cortex's rulers have one API at two paths, so each is one entry.

export interface System {
  /** Under its address. */
  query: string;
  /** Its ruler's API, where it does not read PrometheusRules. */
  rules?: string;
  /** Whether a group can read from other tenants. */
  federates?: boolean;
}

const PROMETHEUS = { query: 'api/v1/query' };

export const SYSTEMS: ReadonlyMap<string, System> = new Map<string, System>([
  ['prometheus', PROMETHEUS],
  ['mimir', { query: 'prometheus/api/v1/query', rules: 'prometheus/config/v1/rules/', federates: true }],
  ['cortex', { query: 'prometheus/api/v1/query', rules: 'api/v1/rules/' }],
  ['thanos', PROMETHEUS],
  ['victoriametrics', PROMETHEUS],
]);
