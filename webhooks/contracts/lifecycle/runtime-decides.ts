import { type Kyma, readKyma } from '../../../src/api/kinds.ts';
import { RUNTIME_KYMA } from '../../../src/api/names.ts';
import { KYMAS } from '../../../src/api/resources.ts';
import { sameJson } from '../../../src/base/json.ts';
import type { Contract } from '../../../src/rules/contract.ts';
import { specEdits } from '../../../src/rules/triggers.ts';

function choices(spec: Kyma['spec']): unknown {
  return [spec?.channel, spec?.modules ?? []];
}

/** Only a warning: the edit is stored, and would be used for a runtime that had to start from nothing. */
export const runtimeDecides: Contract = {
  id: 'runtime-decides',
  summary:
    "The channel or modules of a control plane's Kyma are edited, after its runtime's Kyma has taken over",
  severity: 'warn',
  modes: ['control-plane'],
  triggers: [specEdits(KYMAS, ['UPDATE'])],

  async judge({ ref, object, oldObject }) {
    if (!object || !oldObject) return [];
    const [before, after] = [readKyma(oldObject), readKyma(object)];
    const followed = before.status?.runtime?.spec;
    if (!followed || [before.spec, followed].some((spec) => sameJson(choices(spec), choices(after.spec))))
      return [];
    return [
      {
        message: `this edit has no effect, because the runtime follows its own Kyma ${RUNTIME_KYMA.namespace}/${RUNTIME_KYMA.name}.`,
        remedy: `Edit that one, or pass --kyma ${ref.name} to the commands enable and disable.`,
        path: ['spec'],
      },
    ];
  },
};
