// `slo render`: the rules of the SLOs among some objects, with no cluster.
import { describeObject } from '../../api/describe.ts';
import { FieldError } from '../../api/field-error.ts';
import { type FieldPath, type KubeObject, objectKey, refKey } from '../../api/object.ts';
import { DATASOURCES, SLOS } from '../../api/resources.ts';
import type { Problem } from '../../problems/problem.ts';
import { didYouMean } from '../../text/nearest.ts';
import { datasourceTypeAt } from '../spec/datasource.ts';
import type { Datasource } from '../spec/kinds.ts';
import { BadReference, planOf, readReferenced } from '../spec/plan.ts';
import { datasourceOf, type FindObject, referencesOf } from '../spec/references.ts';
import { groupsOf } from './groups.ts';
import { type GeneratedObject, prometheusRuleOf, routingOf } from './objects.ts';
import type { RuleGroup } from './rule.ts';
import { warningsOf } from './warnings/warnings.ts';

/** A problem with one of the objects. Its message names that object. */
export interface ObjectProblem extends Problem {
  object: KubeObject;
  path: FieldPath;
}

export interface Rendering {
  groups: RuleGroup[];
  objects: GeneratedObject[];
  errors: ObjectProblem[];
  warnings: ObjectProblem[];
}

function renderOne(slo: KubeObject, find: FindObject, into: Rendering): void {
  // The rules do not depend on the Datasource, so it need not be among the files. If it is, it must answer PromQL.
  const reference = datasourceOf(slo, find);
  const datasource: Datasource | undefined = reference && find(reference.resource, reference.name);
  if (datasource)
    readReferenced(datasource, () =>
      datasourceTypeAt(datasource.spec?.type || 'prometheus', ['spec', 'type']),
    );
  const plan = planOf(slo, find);
  const [groups, routing] = [groupsOf(plan), routingOf(slo, plan)];
  into.groups.push(...groups);
  into.objects.push(prometheusRuleOf(slo, groups), ...(routing ? [routing] : []));
}

/** The field that refers to a missing object, and a hint at which object may be meant. */
function locateMissing(
  slo: KubeObject,
  find: FindObject,
  objects: readonly KubeObject[],
): { path: FieldPath; hint: string } {
  const reference = referencesOf(slo, find).find(
    ({ resource, name }) => resource !== DATASOURCES && !find(resource, name),
  );
  if (!reference) return { path: [], hint: '' };
  const others = objects.filter(({ kind }) => kind === reference.resource.kind);
  const names = others.map(({ metadata }) => metadata.name);
  const elsewhere = others[names.indexOf(reference.name)]?.metadata;
  const hint = elsewhere ? ` There is one in ${elsewhere.namespace}.` : didYouMean(reference.name, names);
  return { path: reference.path, hint };
}

/** The objects must fit their schemas. */
export function render(objects: readonly KubeObject[]): Rendering {
  const rendering: Rendering = { groups: [], objects: [], errors: [], warnings: [] };
  const known = new Map<string, KubeObject>();
  for (const object of objects) {
    if (known.has(objectKey(object))) {
      const [message, remedy] = [`${describeObject(object)} is there twice.`, 'Rename or delete one.'];
      rendering.errors.push({ reason: 'Duplicate', message, remedy, object, path: ['metadata', 'name'] });
    } else known.set(objectKey(object), object);
  }
  const beside =
    ({ metadata: { namespace = '' } }: KubeObject): FindObject =>
    (resource, name) =>
      known.get(refKey({ ...resource, namespace, name }));
  for (const object of objects)
    for (const { id, message, remedy, path = [] } of warningsOf(object, beside(object)))
      rendering.warnings.push({ reason: id, message, remedy, object, path });
  for (const slo of objects.filter(({ kind }) => kind === SLOS.kind)) {
    const find = beside(slo);
    try {
      renderOne(slo, find, rendering);
    } catch (error) {
      if (!(error instanceof FieldError || error instanceof BadReference)) throw error;
      const { reason, message: cause, remedy } = error.problem;
      const { path, hint } =
        error instanceof FieldError ? { path: error.path, hint: '' } : locateMissing(slo, find, objects);
      const message = `${describeObject(slo)} gives no rules: ${cause}`;
      rendering.errors.push({ reason, message, remedy: `${remedy}${hint}`, object: slo, path });
    }
  }
  return rendering;
}
