// Finds the SLOs of a cluster, and asks the Datasource of each.
import { describeObject } from '../../api/describe.ts';
import { type KubeObject, objectKey, refKey } from '../../api/object.ts';
import { DATASOURCES, SLIS, SLOS } from '../../api/resources.ts';
import { groupBy } from '../../base/collections.ts';
import { mapParallel } from '../../base/map-parallel.ts';
import { readyOf } from '../../controller/add-on-status.ts';
import { checkWebLink } from '../../http/addresses/web-address.ts';
import type { EgressClient } from '../../http/egress.ts';
import { hasStatus } from '../../kube/api-error.ts';
import type { KubeClient } from '../../kube/client.ts';
import { type ClusterChoice, commandText } from '../../problems/command.ts';
import { attempt, InputError, messageOf } from '../../problems/errors.ts';
import { authorizationOf, readLogin } from '../../sources/login.ts';
import { didYouMean } from '../../text/nearest.ts';
import { firstFew, sentence } from '../../text/wording.ts';
import { datasourceClient } from '../rulers/datasource-client.ts';
import { DATASOURCE_TYPES } from '../spec/datasource-types.ts';
import { readDatasource, typeOf } from '../spec/datasource.ts';
import type { Datasource } from '../spec/kinds.ts';
import { datasourceOf, type FindObject } from '../spec/references.ts';
import type { ObjectiveStatus, Scope, SloReport } from './decide/report.ts';
import { readObjectives } from './query.ts';

export interface StatusContext {
  client: KubeClient;
  egress: EgressClient;
  choice: ClusterChoice;
  /** Whether a Datasource's credentials may be sent over plain HTTP. */
  allowHttp: boolean;
}

const GIVE_ADDRESS = 'Pass --prometheus URL.';

function withoutData({ metadata: { namespace = '', name } }: KubeObject): ObjectiveStatus {
  return { namespace, slo: name, group: {}, burnRate: {}, alerts: [] };
}

/** The name of a Service is known only inside the cluster. */
function wayThere({ spec }: Datasource, choice: ClusterChoice): string {
  const url = URL.parse(spec?.connectionDetails?.address ?? '');
  const [, service, namespace] = /^([^.]+)\.([^.]+)\.svc(\.|$)/.exec(url?.hostname ?? '') ?? [];
  if (!url || !service || !namespace) return '';
  const port = url.port || (url.protocol === 'https:' ? 443 : 80);
  const forward = commandText(
    ['kubectl', 'port-forward', '-n', namespace, `service/${service}`, `9090:${port}`],
    choice,
  );
  const { targetTenant } = spec?.connectionDetails ?? {};
  const base = DATASOURCE_TYPES.get(typeOf({ spec }))?.query.replace(/api\/v1\/query$/, '') ?? '';
  const local = `${url.protocol}//localhost:9090${url.pathname.replace(/\/*$/, '/')}${base}`.replace(
    /\/$/,
    '',
  );
  return ` From outside the cluster, run ${forward} and pass --prometheus ${local}${targetTenant ? ` --tenant ${targetTenant}` : ''}`;
}

async function ask(context: StatusContext, datasource: Datasource, name?: string): Promise<SloReport> {
  const { namespace = '' } = datasource.metadata;
  const endpoint = readDatasource(datasource, { allowHttp: true });
  if (!endpoint) throw new Error(`it has no address. ${GIVE_ADDRESS}`);
  const login =
    endpoint.secret === undefined ? {} : await readLogin(context.client, namespace, endpoint.secret);
  if (authorizationOf(login) !== undefined) checkWebLink(new URL(endpoint.address), context.allowHttp);
  const client = datasourceClient(context.egress, endpoint, login, { lane: 'healthy' });
  return readObjectives(client, DATASOURCE_TYPES.get(endpoint.type)?.query ?? '', { namespace, name });
}

/** An SLO with no series is listed too, so that it cannot be overlooked. */
async function reportOn(
  context: StatusContext,
  slos: readonly KubeObject[],
  datasource: KubeObject | undefined,
): Promise<SloReport> {
  const names = firstFew(slos.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`));
  const unread = (problem: string): SloReport => ({ objectives: slos.map(withoutData), problems: [problem] });
  if (!datasource) return unread(`There is no Datasource to ask for ${names}. ${GIVE_ADDRESS}`);
  const read = await attempt(() =>
    ask(context, datasource, slos.length === 1 ? slos[0]?.metadata.name : undefined),
  );
  if (!read.known)
    return unread(
      `${describeObject(datasource)}: ${sentence(read.reason)}${wayThere(datasource, context.choice)}`,
    );
  const found = groupBy(read.value.objectives, ({ slo }) => slo);
  const problems = slos.flatMap((slo) => {
    const ready = readyOf(slo);
    if (ready?.status === 'False') return [`${describeObject(slo)} is not Ready: ${ready.message}`];
    const remedy =
      "If it is not new, see that your Prometheus selects the labels of the SLO's PrometheusRule.";
    return found.has(slo.metadata.name)
      ? []
      : [`${describeObject(slo)} has no series in ${describeObject(datasource)}. ${remedy}`];
  });
  return {
    objectives: slos.flatMap((slo) => found.get(slo.metadata.name) ?? [withoutData(slo)]),
    problems: [...read.value.problems, ...problems],
  };
}

export async function statusFromCluster(
  context: StatusContext,
  { namespace, name }: Scope,
): Promise<SloReport> {
  const lists = [SLOS, SLIS, DATASOURCES].map((resource) => context.client.list(resource, { namespace }));
  const [all = [], ...others] = (
    await Promise.all(lists).catch((error: unknown) => {
      if (hasStatus(error, 404)) throw new Error(`this cluster lacks the SLO add-on's CRDs. ${GIVE_ADDRESS}`);
      throw hasStatus(error, 403) && !namespace
        ? new Error(`${sentence(messageOf(error))} Pass --namespace.`)
        : error;
    })
  ).map(({ items }) => items);
  const slos = all.filter(({ metadata }) => (name ?? metadata.name) === metadata.name);
  if (name !== undefined && slos.length === 0)
    throw new InputError(
      `there is no SLO "${name}".${didYouMean(
        name,
        all.map(({ metadata }) => metadata.name),
      )}`,
    );
  const known = new Map(others.flat().map((object) => [objectKey(object), object]));
  const sourceOf = (slo: KubeObject): KubeObject | undefined => {
    const find: FindObject = (resource, wanted) =>
      known.get(refKey({ ...resource, namespace: slo.metadata.namespace ?? '', name: wanted }));
    const reference = datasourceOf(slo, find);
    return reference && find(reference.resource, reference.name);
  };
  const groups = groupBy(slos, (slo) => sourceOf(slo)?.metadata.uid ?? '');
  const reports = await mapParallel([...groups.values()], (group) =>
    reportOn(context, group, sourceOf(group[0])),
  );
  return {
    objectives: reports.flatMap(({ objectives }) => objectives),
    problems: reports.flatMap(({ problems }) => problems),
  };
}
