import { FieldError, inField } from '../../api/field-error.ts';
import { isObjectName } from '../../api/names.ts';
import type { FieldPath } from '../../api/object.ts';
import { checkAddress, type HostPolicy } from '../../http/addresses/hosts.ts';
import { parseBaseUrl } from '../../http/addresses/web-address.ts';
import { DATASOURCE_TYPES, type DatasourceType } from './datasource-types.ts';
import type { Datasource, DatasourceEndpoint } from './kinds.ts';
import { quoted, required } from './values.ts';

const DETAILS = ['spec', 'connectionDetails'];

export function datasourceTypeAt(type: string, path: FieldPath): DatasourceType {
  const system = DATASOURCE_TYPES.get(type.toLowerCase());
  if (system) return system;
  throw new FieldError(
    path,
    `the type ${quoted(type)} is not supported.`,
    `Use one that answers PromQL: ${[...DATASOURCE_TYPES.keys()].join(', ')}.`,
    'unsupported',
  );
}

// It is sent as X-Scope-OrgID, where a `|` would name several tenants.
function checkTenant(tenant: string, path: FieldPath): void {
  if (!/^[\w!.*'()-]{1,150}$/.test(tenant)) {
    const message = `${quoted(tenant)} is not a valid tenant name.`;
    throw new FieldError(path, message, 'Use letters, digits, dots and dashes.');
  }
}

/** osko treats every Datasource as Mimir, so those written for it may have a tenant and no type. */
export function typeOf({ spec }: Pick<Datasource, 'spec'>): string {
  return spec?.type?.toLowerCase() || (spec?.connectionDetails?.targetTenant ? 'mimir' : 'prometheus');
}

/** Undefined if it has no address, which a system that reads PrometheusRules does not need. */
export function readDatasource(
  { spec = {} }: Datasource,
  policy: HostPolicy,
): DatasourceEndpoint | undefined {
  const type = typeOf({ spec });
  const system = datasourceTypeAt(spec.type || type, ['spec', 'type']);
  const { address, targetTenant, sourceTenants = [], secretRef } = spec.connectionDetails ?? {};
  if (targetTenant) checkTenant(targetTenant, [...DETAILS, 'targetTenant']);
  const sourcesPath = [...DETAILS, 'sourceTenants'];
  for (const [index, tenant] of sourceTenants.entries()) checkTenant(tenant, [...sourcesPath, index]);
  if (sourceTenants.length > 0 && !system.federates) {
    const message = 'only Mimir reads from other tenants.';
    throw new FieldError(sourcesPath, message, 'Take them out.', 'unsupported');
  }
  if (targetTenant && sourceTenants.length > 0 && !sourceTenants.includes(targetTenant)) {
    const message = `the rules could not read their own series, which go to ${targetTenant}.`;
    throw new FieldError(sourcesPath, message, 'Add that tenant.');
  }
  if (secretRef && !isObjectName(secretRef.name)) {
    const message = `${quoted(secretRef.name)} is not a valid object name.`;
    throw new FieldError([...DETAILS, 'secretRef', 'name'], message, 'Give the name alone.');
  }
  if (!address) return undefined;
  const url = inField([...DETAILS, 'address'], () => {
    const parsed = parseBaseUrl(address);
    checkAddress(parsed, policy);
    return parsed;
  });
  return {
    type,
    address: url.href,
    ...(targetTenant && { tenant: targetTenant }),
    ...(sourceTenants.length > 0 && { sourceTenants }),
    ...(secretRef && { secret: secretRef.name }),
  };
}

/** Undefined if its system reads PrometheusRules, so that there is no ruler to send them to. */
export function rulerOf(datasource: Datasource, policy: HostPolicy): DatasourceEndpoint | undefined {
  const endpoint = readDatasource(datasource, policy);
  if (DATASOURCE_TYPES.get(typeOf(datasource))?.rules === undefined) return undefined;
  return required(endpoint, [...DETAILS, 'address'], 'Give the URL of its ruler.');
}
