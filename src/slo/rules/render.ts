// `slo render`: the rules of the SLOs among some objects, with no cluster.
import { describeObject } from '../../api/describe.ts';
import { FieldError } from '../../api/field-error.ts';
import { type FieldPath, type KubeObject, objectKey, refKey } from '../../api/object.ts';
import { DATASOURCES, SLOS } from '../../api/resources.ts';
import { ProblemError } from '../../problems/errors.ts';
import { didYouMean } from '../../text/nearest.ts';
import { systemAt } from '../spec/datasource.ts';
import type { Datasource } from '../spec/kinds.ts';
import { inOther, planOf } from '../spec/plan.ts';
import { datasourceOf, type Find, referencesOf } from '../spec/references.ts';
import { groupsOf } from './groups.ts';
import { type Made, prometheusRuleOf, routingOf } from './objects.ts';
import type { RuleGroup } from './rule.ts';
import { silencesOf } from './silence.ts';

export interface Remark {
  about: KubeObject;
  path: FieldPath;
  message: string;
}

export interface Rendering {
  groups: RuleGroup[];
  objects: Made[];
  refusals: Remark[];
  warnings: Remark[];
}

function renderOne(slo: KubeObject, find: Find, into: Rendering): void {
  // The rules do not turn on the Datasource, so it need not be among the files. One that is must answer PromQL.
  const reference = datasourceOf(slo, find);
  const datasource: Datasource | undefined = reference && find(reference.resource, reference.name);
  if (datasource)
    inOther(datasource, () => systemAt(datasource.spec?.type || 'prometheus', ['spec', 'type']));
  const plan = planOf(slo, find);
  const [groups, routing] = [groupsOf(plan), routingOf(slo, plan)];
  into.groups.push(...groups);
  into.objects.push(prometheusRuleOf(slo, groups), ...(routing ? [routing] : []));
  for (const { cause, remedy, path } of silencesOf(plan))
    into.warnings.push({
      about: slo,
      path,
      message: `${describeObject(slo)} has an alert that can never fire: ${cause} ${remedy}`,
    });
}

/** Where an SLO refers to what is not there, and what it may have meant. */
function lost(
  slo: KubeObject,
  find: Find,
  objects: readonly KubeObject[],
): { path: FieldPath; hint: string } {
  const reference = referencesOf(slo, find).find(
    ({ resource, name }) => resource !== DATASOURCES && !find(resource, name),
  );
  if (!reference) return { path: [], hint: '' };
  const others = objects
    .filter(({ kind }) => kind === reference.resource.kind)
    .map(({ metadata }) => metadata);
  const namesake = others.find(({ name }) => name === reference.name);
  const hint = namesake
    ? ` There is one in ${namesake.namespace}.`
    : didYouMean(
        reference.name,
        others.map(({ name }) => name),
      );
  return { path: reference.path, hint };
}

/** Takes objects that fit their schemas. */
export function render(objects: readonly KubeObject[]): Rendering {
  const rendering: Rendering = { groups: [], objects: [], refusals: [], warnings: [] };
  const known = new Map<string, KubeObject>();
  for (const about of objects) {
    if (known.has(objectKey(about)))
      rendering.refusals.push({
        about,
        path: ['metadata', 'name'],
        message: `${describeObject(about)} is there twice. Rename or delete one.`,
      });
    else known.set(objectKey(about), about);
  }
  for (const slo of objects.filter(({ kind }) => kind === SLOS.kind)) {
    const { namespace = '' } = slo.metadata;
    const find: Find = (resource, name) => known.get(refKey({ ...resource, namespace, name }));
    try {
      renderOne(slo, find, rendering);
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      const { path, hint } =
        error instanceof FieldError ? { path: error.path, hint: '' } : lost(slo, find, objects);
      rendering.refusals.push({
        about: slo,
        path,
        message: `${describeObject(slo)} gives no rules: ${error.message}${hint}`,
      });
    }
  }
  return rendering;
}
