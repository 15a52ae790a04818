import { describeObject } from '../../../src/api/describe.ts';
import { FieldError } from '../../../src/api/field-error.ts';
import { fieldAt } from '../../../src/api/object.ts';
import { sameJson } from '../../../src/base/json.ts';
import { monitorContract } from './monitor-edit.ts';

export const invalidMonitor = monitorContract({
  id: 'invalid-monitor',
  summary: 'A monitor has a bad reference, range or interval, or a host that may not be asked',
  severity: 'deny',

  async judge(monitor, old, view) {
    const { pollPlanOf } = await import('../../../src/monitors/spec/parse.ts');
    const [fault, earlier] = [pollPlanOf(monitor, view), old && pollPlanOf(old, view)];
    if (!(fault instanceof FieldError)) return [];
    const { path } = fault;
    if (
      earlier instanceof FieldError &&
      earlier.message === fault.message &&
      sameJson(fieldAt(monitor, path), fieldAt(old, path))
    )
      return [];
    const { message, remedy = '' } = fault.problem;
    return [{ message: `${describeObject(monitor)} cannot poll: ${message}`, remedy, path }];
  },
});
