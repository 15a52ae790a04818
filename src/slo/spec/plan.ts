// From an SLO and the objects that it refers to, to all that its rules are made from.
import { describeObject } from '../../api/describe.ts';
import { FieldError, orFieldError } from '../../api/field-error.ts';
import { fieldAt, type FieldPath, type KubeObject } from '../../api/object.ts';
import {
  ALERT_CONDITIONS,
  ALERT_POLICIES,
  ALERT_TARGETS,
  DATASOURCES,
  type Resource,
  SLIS,
} from '../../api/resources.ts';
import type { HostPolicy } from '../../http/addresses/hosts.ts';
import { ProblemError } from '../../problems/errors.ts';
import { type Policy, readCondition, readReceiver } from './alerting.ts';
import { readDatasource } from './datasource.ts';
import { checkOneDatasource, type Indicator, readIndicator } from './indicator.ts';
import { KEY, type PolicySpec, type SliSpec, type Slo } from './kinds.ts';
import { type Options, readOptions } from './metadata.ts';
import { type Objective, readObjectives, readPeriod } from './objectives.ts';
import type { Find } from './references.ts';
import { atMost, quoted, required, type Window } from './values.ts';

const MOST_POLICIES = 20;
const MOST_TARGETS = 20;

export interface Plan extends Options {
  namespace: string;
  name: string;
  service: string;
  sliName: string;
  indicator: Indicator;
  period: Window;
  objectives: Objective[];
  policies: Policy[];
}

export type Alerting = Pick<Plan, 'severities' | 'period' | 'objectives' | 'policies'>;

/** The object itself is valid, but one that it refers to is missing or invalid. */
export class BadReference extends ProblemError<'MissingReference' | 'InvalidReference'> {}

export function missing({ kind }: Resource, name: string): BadReference {
  return new BadReference(
    'MissingReference',
    `there is no ${kind} ${quoted(name)} in its namespace.`,
    'Create it, or correct the name.',
  );
}

export function inOther<T>(object: KubeObject, read: () => T): T {
  const outcome = orFieldError(read);
  if (!(outcome instanceof FieldError)) return outcome;
  const { message, remedy } = outcome.problem;
  throw new BadReference('InvalidReference', `${describeObject(object)} is invalid: ${message}`, remedy);
}

interface Slot<Spec> {
  resource: Resource;
  /** The field that names an object, and its value. */
  ref: [FieldPath, string | undefined];
  inline: [FieldPath, { metadata?: { name?: string }; spec?: Spec } | undefined];
  fallbackName: string;
}

/**
 * Reads what stands in place at once, and what is referred to only when the result is called. So an object's own
 * faults are all found, whichever of its references is missing.
 */
function slot<Spec extends object, T>(
  { resource, ref: [refPath, name], inline: [path, inline], fallbackName }: Slot<Spec>,
  read: (spec: Spec, path: FieldPath, name: string) => (find: Find) => T,
): (find: Find) => T {
  // osko writes what was left out as an empty object.
  const spec = Object.keys(inline?.spec ?? {}).length > 0 ? inline?.spec : undefined;
  if (name && spec)
    throw new FieldError(refPath, `an ${resource.kind} stands in place too.`, 'Keep one of them.');
  if (spec) return read(spec, [...path, 'spec'], inline?.metadata?.name || fallbackName);
  const wanted = required(name, refPath, `Name an ${resource.kind}, or write one in place.`);
  return (find) => {
    const object = find(resource, wanted);
    if (!object) throw missing(resource, wanted);
    return inOther(object, () => read((fieldAt(object, ['spec']) ?? {}) as Spec, ['spec'], wanted)(find));
  };
}

function checkDistinct(names: readonly string[], path: FieldPath): void {
  const second = names.findIndex((name, index) => names.indexOf(name) < index);
  if (second >= 0)
    throw new FieldError(
      [...path, second],
      `${quoted(names[second])} is there twice.`,
      'Rename or delete one.',
    );
}

function readPolicy(spec: PolicySpec, path: FieldPath, name: string): (find: Find) => Omit<Policy, 'path'> {
  const [first, at] = [spec.conditions?.[0], [...path, 'conditions', 0]];
  const condition = slot(
    {
      resource: ALERT_CONDITIONS,
      ref: [[...at, 'conditionRef'], first?.conditionRef],
      inline: [at, first],
      fallbackName: '',
    },
    (inner, place) => constant(readCondition(inner, place)),
  );
  const list = [...path, 'notificationTargets'];
  const written = atMost(spec.notificationTargets, MOST_TARGETS, list);
  const names = written.map((item, index) => item.targetRef || item.metadata?.name || `target-${index + 1}`);
  checkDistinct(names, list);
  const targets = written.map((item, index) =>
    slot(
      {
        resource: ALERT_TARGETS,
        ref: [[...list, index, 'targetRef'], item.targetRef],
        inline: [[...list, index], item],
        fallbackName: names[index] ?? '',
      },
      (inner, place, target) => constant({ name: target, receiver: readReceiver(inner, place) }),
    ),
  );
  const {
    alertWhenBreaching = false,
    alertWhenNoData = false,
    alertWhenResolved = false,
    description,
  } = spec;
  return (find) => ({
    name,
    description,
    when: { breaching: alertWhenBreaching, noData: alertWhenNoData, resolved: alertWhenResolved },
    condition: condition(find),
    targets: targets.map((target) => target(find)),
  });
}

function constant<T>(value: T): () => T {
  return () => value;
}

function readPolicies({ spec }: Slo): (find: Find) => Policy[] {
  const list = ['spec', 'alertPolicies'];
  const written = atMost(spec?.alertPolicies, MOST_POLICIES, list);
  const names = written.map(
    (item, index) => item.alertPolicyRef || item.metadata?.name || `policy-${index + 1}`,
  );
  checkDistinct(names, list);
  const policies = written.map((item, index) =>
    slot(
      {
        resource: ALERT_POLICIES,
        ref: [[...list, index, 'alertPolicyRef'], item.alertPolicyRef],
        inline: [[...list, index], item],
        fallbackName: names[index] ?? '',
      },
      readPolicy,
    ),
  );
  return (find) => policies.map((policy, index) => ({ ...policy(find), path: [...list, index] }));
}

function readSlo(slo: Slo): (find: Find) => Plan {
  const { metadata, spec = {} } = slo;
  const [period, objectives, options] = [readPeriod(spec), readObjectives(spec), readOptions(slo)];
  const sli = slot<SliSpec, Pick<Plan, 'sliName' | 'indicator'>>(
    {
      resource: SLIS,
      ref: [['spec', 'indicatorRef'], spec.indicatorRef],
      inline: [['spec', 'indicator'], spec.indicator],
      fallbackName: `${metadata.name}-sli`,
    },
    (inner, path, sliName) => {
      const indicator = readIndicator(inner, path);
      if (!metadata.annotations?.[KEY.datasource]) checkOneDatasource(inner, path);
      return constant({ sliName, indicator });
    },
  );
  const policies = readPolicies(slo);
  return (find) => {
    const measured = sli(find);
    const untested = objectives.find(({ test }) => measured.indicator.form === 'threshold' && !test);
    if (untested)
      throw new FieldError(
        untested.path,
        'a thresholdMetric has nothing to be compared with.',
        'Give op and value.',
      );
    const { namespace = '', name } = metadata;
    return {
      ...options,
      ...measured,
      namespace,
      name,
      service: spec.service ?? '',
      period,
      objectives,
      policies: policies(find),
    };
  };
}

/** Throws a FieldError of the SLO's own, or else that it is BadReference. */
export function planOf(slo: Slo, find: Find): Plan {
  return readSlo(slo)(find);
}

/** The part of a plan that its alerts turn on. */
export function alertingOf(slo: Slo, find: Find): Alerting {
  const { spec = {} } = slo;
  return {
    ...readOptions(slo),
    period: readPeriod(spec),
    objectives: readObjectives(spec),
    policies: readPolicies(slo)(find),
  };
}

/** What is wrong with an object of any of the kinds, as far as it shows without the others. */
export function faultOf(object: KubeObject, policy: HostPolicy): FieldError | undefined {
  const [spec, path] = [fieldAt(object, ['spec']) ?? {}, ['spec']];
  const readers: Record<string, () => unknown> = {
    SLO: () => planOf(object, () => undefined),
    [SLIS.kind]: () => readIndicator(spec, path),
    [DATASOURCES.kind]: () => readDatasource(object, policy),
    [ALERT_POLICIES.kind]: () => readPolicy(spec, path, ''),
    [ALERT_CONDITIONS.kind]: () => readCondition(spec, path),
    [ALERT_TARGETS.kind]: () => readReceiver(spec, path),
  };
  try {
    readers[object.kind]?.();
  } catch (error) {
    if (error instanceof FieldError) return error;
    if (!(error instanceof BadReference)) throw error;
  }
  return undefined;
}
