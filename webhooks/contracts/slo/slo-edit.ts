// What the SLOs' contracts share. They import the generator only when they run, so that `check` on other files does not wait for it.
import { describeObject } from '../../../src/api/describe.ts';
import type { FieldError, FieldReason } from '../../../src/api/field-error.ts';
import { fieldAt, type KubeObject, sameKind } from '../../../src/api/object.ts';
import { kindsOf } from '../../../src/api/own-kinds.ts';
import { type Resource, SLO_SERVICES, SLOS } from '../../../src/api/resources.ts';
import { sameJson } from '../../../src/base/json.ts';
import { METADATA_CHANGES, SPEC_CHANGES } from '../../../src/rules/cel.ts';
import type { ClusterView, Contract, Finding } from '../../../src/rules/contract.ts';
import type { FindObject } from '../../../src/slo/spec/references.ts';

type Header = Pick<Contract, 'id' | 'summary'>;

const OPERATIONS = ['CREATE', 'UPDATE'] as const;
const SLO_CHANGES = `${SPEC_CHANGES} || ${METADATA_CHANGES}`;

interface EditContract extends Header, Pick<Contract, 'severity'> {
  kinds: readonly Resource[];
  /** What is wrong with the object as it stands. */
  findings: (object: KubeObject, view: ClusterView) => Promise<Finding[]>;
}

/** It reports only what the edit brings in. */
export function sloContract({ kinds, findings, ...header }: EditContract): Contract {
  return {
    ...header,
    addOn: 'slo',
    triggers: kinds.map((on) => ({
      on,
      operations: OPERATIONS,
      when: on === SLOS ? SLO_CHANGES : SPEC_CHANGES,
    })),
    async judge({ ref, object, oldObject }, view) {
      if (!object || !kinds.some((kind) => sameKind(kind, ref))) return [];
      const found = await findings(object, view);
      const known = found.length > 0 && oldObject ? await findings(oldObject, view) : [];
      return found.filter(
        ({ message, path = [] }) =>
          !known.some((old) => old.message === message) ||
          !sameJson(fieldAt(object, path), fieldAt(oldObject, path)),
      );
    },
  };
}

export async function referredTo(object: KubeObject, view: ClusterView): Promise<FindObject> {
  const { fetchReferences } = await import('../../../src/slo/spec/references.ts');
  return fetchReferences(object, (resource, name) =>
    view.whole.get(resource, { namespace: object.metadata.namespace, name }),
  );
}

// Three contracts ask of each object.
const faults = new WeakMap<KubeObject, FieldError | undefined>();

/** Denies an object whose first fault is of this sort. It reads no other object, so the order of applying cannot matter. */
export function faultContract(header: Header, sort: FieldReason): Contract {
  return sloContract({
    ...header,
    severity: 'deny',
    kinds: kindsOf('slo')
      .map(({ resource }) => resource)
      .filter((resource) => resource !== SLO_SERVICES),
    async findings(object, view) {
      const { fieldErrorOf } = await import('../../../src/slo/spec/plan.ts');
      if (!faults.has(object)) faults.set(object, fieldErrorOf(object, view));
      const fault = faults.get(object);
      if (fault?.problem.reason !== sort) return [];
      const { message, remedy = '' } = fault.problem;
      return [{ message: `${describeObject(object)} cannot be used: ${message}`, remedy, path: fault.path }];
    },
  });
}
