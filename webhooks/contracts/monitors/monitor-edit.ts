// What the monitors' contracts share.
import { MONITORS_GROUP } from '../../../src/api/names.ts';
import { fieldAt, type KubeObject } from '../../../src/api/object.ts';
import { kindsOf } from '../../../src/api/own-kinds.ts';
import { sameJson } from '../../../src/base/json.ts';
import { SPEC_CHANGES } from '../../../src/rules/cel.ts';
import type { ClusterView, Contract, Finding } from '../../../src/rules/contract.ts';

const OPERATIONS = ['CREATE', 'UPDATE'] as const;

interface MonitorContract extends Pick<Contract, 'id' | 'summary' | 'severity'> {
  /** It imports the monitors' code only when it runs, so that `check` on other files does not wait for that. */
  judge(monitor: KubeObject, old: KubeObject | undefined, view: ClusterView): Promise<Finding[]>;
}

export function monitorContract(contract: MonitorContract): Contract {
  return {
    ...contract,
    addOn: 'monitors',
    triggers: kindsOf('monitors').map(({ resource }) => ({
      on: resource,
      operations: OPERATIONS,
      when: SPEC_CHANGES,
    })),
    async judge({ ref, object, oldObject }, view) {
      const isMonitor =
        ref.group === MONITORS_GROUP &&
        kindsOf('monitors').some(({ resource }) => resource.kind === ref.kind);
      if (!isMonitor || !object || sameJson(fieldAt(object, ['spec']), fieldAt(oldObject, ['spec'])))
        return [];
      return contract.judge(object, oldObject, view);
    },
  };
}
