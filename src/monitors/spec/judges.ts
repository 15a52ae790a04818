// How the contracts in webhooks/contracts/monitors.ts judge a monitor. Each reports only what an edit brings in.
import { describeObject, describeRef } from '../../api/describe.ts';
import { FieldError } from '../../api/field-error.ts';
import { isObjectName } from '../../api/names.ts';
import { fieldAt, type KubeObject } from '../../api/object.ts';
import { MODULE_RELEASE_METAS } from '../../api/resources.ts';
import { groupBy } from '../../base/collections.ts';
import { sameJson } from '../../base/json.ts';
import { remedyText } from '../../problems/problem.ts';
import type { AddOnView, Change, Finding } from '../../rules/contract.ts';
import { worded } from '../../rules/naming.ts';
import { claimsOf, describeConflict, includesClaim, targetKey } from './conflicts.ts';
import { parseMonitor, pollPlanOf, SOURCES } from './parse.ts';

function invalidMonitor({ object, oldObject }: Change, view: AddOnView): Finding[] {
  const error = object && pollPlanOf(object, view);
  if (!object || !(error instanceof FieldError)) return [];
  const { path, problem } = error;
  const earlier = oldObject && pollPlanOf(oldObject, view);
  const isOld = earlier instanceof FieldError && sameJson(earlier.problem, problem);
  if (isOld && sameJson(fieldAt(object, path), fieldAt(oldObject, path))) return [];
  const message = `${describeObject(object)} cannot poll: ${problem.message}`;
  return [{ message, remedy: remedyText(problem), path }];
}

// `check` gives the same list for each of a thousand monitors.
const indexes = new WeakMap<readonly KubeObject[], Map<string, KubeObject[]>>();

async function monitorConflict(change: Change, view: AddOnView): Promise<Finding[]> {
  const { object, oldObject } = change;
  if (!object) return [];
  const earlier = oldObject ? claimsOf(oldObject) : [];
  const claims = claimsOf(object).filter((claim) => !includesClaim(earlier, claim));
  if (claims.length === 0) return [];
  const { namespace } = object.metadata;
  const kinds = SOURCES.filter(({ resource }) => resource.namespaced === Boolean(namespace));
  const lists = await Promise.all(kinds.map(({ resource }) => view.whole.list(resource, namespace)));
  const others = lists.flatMap((list) => {
    const index = indexes.get(list) ?? groupBy(list, targetKey);
    indexes.set(list, index);
    return index.get(targetKey(object)) ?? [];
  });
  if (describeConflict(object, claims, others) === undefined) return [];
  return worded(change, (names) => ({
    message: `${describeObject(object)} would overwrite what another monitor writes: ${describeConflict(object, claims, others, names)}`,
    remedy: 'Edit that monitor, or delete it first.',
    path: ['spec'],
  }));
}

async function missingTarget({ object, oldObject }: Change, view: AddOnView): Promise<Finding[]> {
  if (!object || (oldObject && targetKey(oldObject) === targetKey(object))) return [];
  const parsed = parseMonitor(object);
  if (parsed instanceof FieldError) return [];
  const { resource, name, path } = parsed.target;
  const { namespace = '' } = object.metadata;
  if (resource === MODULE_RELEASE_METAS && namespace !== view.namespace) {
    const message = `${describeObject(object)} has no effect, because the catalogue counts only in the namespace ${view.namespace}.`;
    return [{ message, remedy: 'Create it there.', path: ['metadata', 'namespace'] }];
  }
  if (!isObjectName(name) || (await view.whole.get(resource, { namespace, name }))) return [];
  const message = `${describeObject(object)} waits for ${describeRef({ ...resource, namespace, name })}, which does not exist.`;
  return [{ message, remedy: 'Create it, or correct the name.', path }];
}

export const JUDGES = {
  'invalid-monitor': invalidMonitor,
  'monitor-conflict': monitorConflict,
  'missing-target': missingTarget,
};
