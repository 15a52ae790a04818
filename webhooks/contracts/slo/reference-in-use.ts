import { describeRef, summarise } from '../../../src/api/describe.ts';
import { isTerminating, sameKind } from '../../../src/api/object.ts';
import {
  ALERT_CONDITIONS,
  ALERT_POLICIES,
  ALERT_TARGETS,
  DATASOURCES,
  SLIS,
  SLOS,
} from '../../../src/api/resources.ts';
import type { Contract } from '../../../src/rules/contract.ts';
import type { FindObject } from '../../../src/slo/spec/references.ts';

const KINDS = [DATASOURCES, SLIS, ALERT_POLICIES, ALERT_CONDITIONS, ALERT_TARGETS];
const OPERATIONS = ['DELETE'] as const;

/** Only a warning, because the SLOs keep their rules. */
export const referenceInUse: Contract = {
  id: 'reference-in-use',
  summary: 'An SLI, Datasource or alert object that an SLO uses is deleted',
  severity: 'warn',
  addOn: 'slo',
  triggers: KINDS.map((on) => ({ on, operations: OPERATIONS })),

  async judge({ ref }, view) {
    if (!KINDS.some((kind) => sameKind(kind, ref))) return [];
    const { referencesOf } = await import('../../../src/slo/spec/references.ts');
    const [slos = [], ...others] = await Promise.all(
      [SLOS, SLIS, ALERT_POLICIES].map((kind) => view.whole.list(kind, ref.namespace)),
    );
    const known = new Map(others.flat().map((object) => [`${object.kind}/${object.metadata.name}`, object]));
    const find: FindObject = ({ kind }, name) => known.get(`${kind}/${name}`);
    const users = slos.filter(
      (slo) =>
        !isTerminating(slo) &&
        referencesOf(slo, find).some(({ resource, name }) => sameKind(resource, ref) && name === ref.name),
    );
    if (users.length === 0) return [];
    const message = `${describeRef(ref)} is used by ${summarise(users)}, whose rules will stay as they are and follow no edit.`;
    return [{ message, remedy: 'Put it back, or refer to another.' }];
  },
};
