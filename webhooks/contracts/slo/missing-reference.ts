import { describeObject, describeRef } from '../../../src/api/describe.ts';
import { ALERT_POLICIES, SLOS } from '../../../src/api/resources.ts';
import { uniqueBy } from '../../../src/base/collections.ts';
import { referredTo, sloContract } from './slo-edit.ts';

/** Only a warning, because the SLO waits for it, and GitOps tools apply objects in any order. */
export const missingReference = sloContract({
  id: 'missing-reference',
  summary: 'An SLO or an AlertPolicy refers to an object that does not exist',
  severity: 'warn',
  kinds: [SLOS, ALERT_POLICIES],

  async findings(object, view) {
    const [{ referencesOf }, find] = await Promise.all([
      import('../../../src/slo/spec/references.ts'),
      referredTo(object, view),
    ]);
    const { namespace = '' } = object.metadata;
    const findings = referencesOf(object, find)
      .filter(({ resource, name }) => !find(resource, name))
      .map(({ resource, name, path }) => ({
        message: `${describeObject(object)} waits for ${describeRef({ ...resource, namespace, name })}, which does not exist.`,
        remedy: 'Create it, or correct the name.',
        path,
      }));
    return uniqueBy(findings, ({ message }) => message);
  },
});
