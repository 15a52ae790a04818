import { describeObject } from '../../../src/api/describe.ts';
import { Fault } from '../../../src/api/field-error.ts';
import { fieldAt } from '../../../src/api/object.ts';
import { sameJson } from '../../../src/base/json.ts';
import { monitorContract } from './monitor-edit.ts';

export const invalidMonitor = monitorContract({
  id: 'invalid-monitor',
  summary: 'A monitor has a bad reference, range or interval, or a host that may not be asked',
  severity: 'deny',

  async judge(monitor, old, view) {
    const { ordersOf } = await import('../../../src/monitors/spec/faults.ts');
    const [fault, earlier] = [ordersOf(monitor, view), old && ordersOf(old, view)];
    if (!(fault instanceof Fault)) return [];
    const { path } = fault;
    if (
      earlier instanceof Fault &&
      earlier.message === fault.message &&
      sameJson(fieldAt(monitor, path), fieldAt(old, path))
    )
      return [];
    const { cause, remedy } = fault.parts;
    return [{ message: `${describeObject(monitor)} cannot poll: ${cause}`, remedy, path }];
  },
});
