import { describeObject, describeRef } from '../../../src/api/describe.ts';
import { FieldError } from '../../../src/api/field-error.ts';
import { isObjectName } from '../../../src/api/names.ts';
import { MODULE_RELEASE_METAS } from '../../../src/api/resources.ts';
import { monitorContract } from './monitor-edit.ts';

/** Only a warning, because the monitor waits for it, and GitOps tools apply objects in any order. */
export const missingTarget = monitorContract({
  id: 'missing-target',
  summary: 'The object that a monitor would write to does not exist',
  severity: 'warn',

  async judge(monitor, old, view) {
    const [{ parseMonitor }, { targetKey }] = await Promise.all([
      import('../../../src/monitors/spec/parse.ts'),
      import('../../../src/monitors/spec/conflicts.ts'),
    ]);
    const watch = parseMonitor(monitor);
    if (watch instanceof FieldError || (old && targetKey(old) === targetKey(monitor))) return [];
    const { resource, name, path } = watch.target;
    const { namespace = '' } = monitor.metadata;
    if (resource === MODULE_RELEASE_METAS && namespace !== view.namespace) {
      const message = `${describeObject(monitor)} has no effect, because the catalogue counts only in the namespace ${view.namespace}.`;
      return [{ message, remedy: 'Create it there.', path: ['metadata', 'namespace'] }];
    }
    if (!isObjectName(name) || (await view.whole.get(resource, { namespace, name }))) return [];
    const message = `${describeObject(monitor)} waits for ${describeRef({ ...resource, namespace, name })}, which does not exist.`;
    return [{ message, remedy: 'Create it, or correct the name.', path }];
  },
});
