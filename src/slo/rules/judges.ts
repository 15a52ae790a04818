// How the contracts in webhooks/contracts/slo.ts judge OpenSLO objects.
import { describeObject, describeRef } from '../../api/describe.ts';
import type { FieldError, FieldReason } from '../../api/field-error.ts';
import { fieldAt, isTerminating, type KubeObject, sameKind } from '../../api/object.ts';
import { ALERT_POLICIES, SLIS, SLOS } from '../../api/resources.ts';
import { uniqueBy } from '../../base/collections.ts';
import { sameJson } from '../../base/json.ts';
import { remedyText } from '../../problems/problem.ts';
import type { AddOnView, Change, Contract, Finding } from '../../rules/contract.ts';
import { worded } from '../../rules/naming.ts';
import { fieldErrorOf } from '../spec/plan.ts';
import { type FindObject, referenceKey, referencesOf } from '../spec/references.ts';
import { fieldWarnings, silentAlertWarnings, type Warning } from './warnings/warnings.ts';

/** What is wrong with an object as it stands. */
type Inspect = (object: KubeObject, view: AddOnView) => Finding[] | Promise<Finding[]>;

/** Leaves out what the old object had too, so that an old mistake does not block an unrelated edit. */
function onlyNew(inspect: Inspect): Contract<AddOnView>['judge'] {
  return async ({ object, oldObject }, view) => {
    const findings = object ? await inspect(object, view) : [];
    const earlier = findings.length > 0 && oldObject ? await inspect(oldObject, view) : [];
    return findings.filter(
      ({ message, path = [] }) =>
        !earlier.some((old) => old.message === message) ||
        !sameJson(fieldAt(object, path), fieldAt(oldObject, path)),
    );
  };
}

// Three contracts ask this about each object.
const fieldErrors = new WeakMap<KubeObject, FieldError | undefined>();

/** The object's first error, if it has this reason. No other object is read, so the order of applying cannot matter. */
function fieldError(reason: FieldReason): Inspect {
  return (object, view) => {
    if (!fieldErrors.has(object)) fieldErrors.set(object, fieldErrorOf(object, view));
    const error = fieldErrors.get(object);
    if (error?.problem.reason !== reason) return [];
    const message = `${describeObject(object)} cannot be used: ${error.problem.message}`;
    return [{ message, remedy: remedyText(error.problem), path: error.path }];
  };
}

/** Fetches everything that `object` refers to, directly or not. */
async function fetchReferences(object: KubeObject, { whole }: AddOnView): Promise<FindObject> {
  const { namespace } = object.metadata;
  const fetched = new Map<string, KubeObject | undefined>();
  const find: FindObject = (resource, name) => fetched.get(referenceKey({ resource, name }));
  for (;;) {
    const unfetched = referencesOf(object, find).filter((reference) => !fetched.has(referenceKey(reference)));
    if (unfetched.length === 0) return find;
    await Promise.all(
      unfetched.map(async ({ resource, name }) =>
        fetched.set(referenceKey({ resource, name }), await whole.get(resource, { namespace, name })),
      ),
    );
  }
}

async function missingReferences(object: KubeObject, view: AddOnView): Promise<Finding[]> {
  const { namespace = '' } = object.metadata;
  const find = await fetchReferences(object, view);
  const missing = referencesOf(object, find).filter(({ resource, name }) => !find(resource, name));
  return uniqueBy(missing, referenceKey).map(({ resource, name, path }) => ({
    message: `${describeObject(object)} waits for ${describeRef({ ...resource, namespace, name })}, which does not exist.`,
    remedy: 'Create it, or correct the name.',
    path,
  }));
}

/** Fetches only what this field of the spec refers to. */
function fetchFor(object: KubeObject, field: string, view: AddOnView): Promise<FindObject> {
  const metadata = { name: '', namespace: object.metadata.namespace };
  const part = { ...object, metadata, spec: { [field]: fieldAt(object, ['spec', field]) } };
  return fetchReferences(part, view);
}

async function silentAlerts(slo: KubeObject, view: AddOnView): Promise<Finding[]> {
  return silentAlertWarnings(slo, await fetchFor(slo, 'alertPolicies', view));
}

function fieldWarning(id: Warning['id']): Inspect {
  return async (object, view) =>
    fieldWarnings(object, await fetchFor(object, 'indicatorRef', view)).filter(
      (warning) => warning.id === id,
    );
}

async function referenceInUse(change: Change, { whole }: AddOnView): Promise<Finding[]> {
  const { ref } = change;
  const [slos = [], ...others] = await Promise.all(
    [SLOS, SLIS, ALERT_POLICIES].map((kind) => whole.list(kind, ref.namespace)),
  );
  const known = new Map(
    others.flat().map((object) => [referenceKey({ resource: object, name: object.metadata.name }), object]),
  );
  const find: FindObject = (resource, name) => known.get(referenceKey({ resource, name }));
  const users = slos.filter(
    (slo) =>
      !isTerminating(slo) &&
      referencesOf(slo, find).some(({ resource, name }) => sameKind(resource, ref) && name === ref.name),
  );
  if (users.length === 0) return [];
  return worded(change, ({ summarise }) => ({
    message: `${describeRef(ref)} is used by ${summarise(users)}, whose rules cannot be updated without it.`,
    remedy: 'Create it again, or make the SLOs refer to another one.',
  }));
}

export const JUDGES = {
  'invalid-query': onlyNew(fieldError('query')),
  'invalid-slo': onlyNew(fieldError('value')),
  'unsupported-feature': onlyNew(fieldError('unsupported')),
  'missing-reference': onlyNew(missingReferences),
  'reference-in-use': referenceInUse,
  'ignored-field': onlyNew(fieldWarning('ignored-field')),
  'suspect-indicator': onlyNew(fieldWarning('suspect-indicator')),
  'silent-alert': onlyNew(silentAlerts),
};
