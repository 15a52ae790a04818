import { describeObject } from '../../../src/api/describe.ts';
import { fieldAt, listAt } from '../../../src/api/object.ts';
import { SLOS } from '../../../src/api/resources.ts';
import { ProblemError } from '../../../src/problems/errors.ts';
import { KEY } from '../../../src/slo/spec/kinds.ts';
import { referredTo, sloContract } from './slo-edit.ts';

export const silentAlert = sloContract({
  id: 'silent-alert',
  summary: 'An SLO has an alert that can never fire',
  severity: 'warn',
  kinds: [SLOS],

  async findings(slo, view) {
    const standard = fieldAt(slo, ['metadata', 'annotations', KEY.magicAlerting]) === 'true';
    if (!standard && listAt(slo, ['spec', 'alertPolicies']).length === 0) return [];
    const [{ alertingOf }, { silentAlertsOf }] = await Promise.all([
      import('../../../src/slo/spec/plan.ts'),
      import('../../../src/slo/rules/silent-alerts.ts'),
    ]);
    // Alerts turn on the objectives and the policies, so the SLI and the Datasource need not be there.
    const alerting = {
      ...slo,
      metadata: { name: '', namespace: slo.metadata.namespace },
      spec: { alertPolicies: listAt(slo, ['spec', 'alertPolicies']) },
    };
    const find = await referredTo(alerting, view);
    try {
      return silentAlertsOf(alertingOf(slo, find)).map(({ message, remedy, path }) => ({
        message: `${describeObject(slo)} has an alert that can never fire: ${message}`,
        remedy,
        path,
      }));
    } catch (error) {
      // Another contract reports that.
      if (error instanceof ProblemError) return [];
      throw error;
    }
  },
});
