import { describeObject } from '../../../src/api/describe.ts';
import type { KubeObject } from '../../../src/api/object.ts';
import { kindsOf } from '../../../src/api/own-kinds.ts';
import { groupBy } from '../../../src/base/collections.ts';
import { monitorContract } from './monitor-edit.ts';

// `check` gives the same list for each of a thousand monitors.
const indexes = new WeakMap<readonly KubeObject[], Map<string, KubeObject[]>>();

export const monitorConflict = monitorContract({
  id: 'monitor-conflict',
  summary: 'Two monitors would write the same field',
  severity: 'deny',

  async judge(monitor, old, view) {
    const { claimsOf, describeConflict, includesClaim, targetKey } =
      await import('../../../src/monitors/spec/conflicts.ts');
    const claims = claimsOf(monitor).filter((claim) => !old || !includesClaim(claimsOf(old), claim));
    if (claims.length === 0) return [];
    const { namespace } = monitor.metadata;
    const kinds = kindsOf('monitors').filter(({ resource }) => resource.namespaced === Boolean(namespace));
    const lists = await Promise.all(kinds.map(({ resource }) => view.whole.list(resource, namespace)));
    const others = lists.flatMap((list) => {
      const index = indexes.get(list) ?? groupBy(list, targetKey);
      indexes.set(list, index);
      return index.get(targetKey(monitor)) ?? [];
    });
    const rival = describeConflict(monitor, claims, others);
    if (rival === undefined) return [];
    const message = `${describeObject(monitor)} would undo another's work: ${rival}`;
    return [{ message, remedy: 'Edit that monitor, or delete it first.', path: ['spec'] }];
  },
});
