// Reads an SLO, and the objects that it refers to, into a plan: everything that its rules are generated from.
import { describeObject } from '../../api/describe.ts';
import { FieldError, orFieldError } from '../../api/field-error.ts';
import { SLO_ANNOTATION } from '../../api/names.ts';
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
import { type AlertContext, readAlertContext } from './alert-context.ts';
import { type AlertPolicy, readCondition, readReceiver } from './alerting.ts';
import { readDatasource } from './datasource.ts';
import { checkFit } from './fit.ts';
import { checkOneDatasource, type Indicator, readIndicator } from './indicator.ts';
import { type PolicySpec, type SliSpec, type Slo } from './kinds.ts';
import { readOptions, type SloOptions } from './metadata.ts';
import { type Objective, readObjectives, readPeriod } from './objectives.ts';
import type { FindObject } from './references.ts';
import { atMost, quoted, required, type Window } from './values.ts';

// Of an SLO's policies, and of a policy's targets.
const MAX_LISTED = 20;

export interface SloPlan extends SloOptions, AlertContext {
  namespace: string;
  name: string;
  service: string;
  sliName: string;
  indicator: Indicator;
  period: Window;
  objectives: Objective[];
  policies: AlertPolicy[];
}

export type AlertingPlan = Pick<SloPlan, 'severities' | 'period' | 'objectives' | 'policies'>;

/** The object itself is valid, but one that it refers to is missing or invalid. */
export class BadReference extends ProblemError<'MissingReference' | 'InvalidReference'> {}

export function missingReference({ kind }: Resource, name: string): BadReference {
  const message = `there is no ${kind} ${quoted(name)} in its namespace.`;
  return new BadReference('MissingReference', message, 'Create it, or correct the name.');
}

/** Reports an error in a field of the referenced `object` as a bad reference. */
export function readReferenced<T>(object: KubeObject, read: () => T): T {
  const outcome = orFieldError(read);
  if (!(outcome instanceof FieldError)) return outcome;
  const { message, remedy } = outcome.problem;
  throw new BadReference('InvalidReference', `${describeObject(object)} is invalid: ${message}`, remedy);
}

/** Gives its value once other objects can be looked up. */
type Deferred<T> = (find: FindObject) => T;
type ReadSpec<Spec, T> = (spec: Spec, path: FieldPath, name: string) => Deferred<T>;
type Inline<Spec> = { metadata?: { name?: string }; spec?: Spec };

/** A part that OpenSLO lets one write inline, or as the name of another object. */
interface InlineOrRef<Spec> {
  resource: Resource;
  /** The field that names an object, and its value. */
  ref: [FieldPath, string | undefined];
  inline: [FieldPath, Inline<Spec> | undefined];
  fallbackName: string;
}

/**
 * Reads an inline part at once, and a referenced one only when the result is called. So errors in the object's own
 * fields are found even if one of its references is missing.
 */
function readInlineOrRef<Spec extends object, T>(
  { resource, ref: [refPath, name], inline: [path, inline], fallbackName }: InlineOrRef<Spec>,
  read: ReadSpec<Spec, T>,
): Deferred<T> {
  // osko writes what was left out as an empty object.
  const spec = Object.keys(inline?.spec ?? {}).length > 0 ? inline?.spec : undefined;
  if (name && spec)
    throw new FieldError(refPath, `an ${resource.kind} is written inline too.`, 'Keep one of them.');
  if (spec) return read(spec, [...path, 'spec'], inline?.metadata?.name || fallbackName);
  const wanted = required(name, refPath, `Name an ${resource.kind}, or write one inline.`);
  return (find) => {
    const object = find(resource, wanted);
    if (!object) throw missingReference(resource, wanted);
    return readReferenced(object, () =>
      read((fieldAt(object, ['spec']) ?? {}) as Spec, ['spec'], wanted)(find),
    );
  };
}

/** An inline item with no name is called by `noun` and its position. */
function readList<Ref extends string, Spec extends object, T>(
  items: readonly (Inline<Spec> & Partial<Record<NoInfer<Ref>, string>>)[] | undefined,
  path: FieldPath,
  { resource, refField, noun }: { resource: Resource; refField: Ref; noun: string },
  read: ReadSpec<Spec, T>,
): Deferred<T>[] {
  const written = atMost(items, MAX_LISTED, path);
  const names = written.map((item, index) => item[refField] || item.metadata?.name || `${noun}-${index + 1}`);
  const second = names.findIndex((name, index) => names.indexOf(name) < index);
  if (second >= 0)
    throw new FieldError(
      [...path, second],
      `${quoted(names[second])} is there twice.`,
      'Rename or delete one.',
    );
  return written.map((item, index) => {
    const [at, fallbackName] = [[...path, index], names[index] ?? ''];
    return readInlineOrRef(
      { resource, ref: [[...at, refField], item[refField]], inline: [at, item], fallbackName },
      read,
    );
  });
}

function readPolicy(spec: PolicySpec, path: FieldPath, name: string): Deferred<Omit<AlertPolicy, 'path'>> {
  const [first, at] = [spec.conditions?.[0], [...path, 'conditions', 0]];
  const condition = readInlineOrRef(
    {
      resource: ALERT_CONDITIONS,
      ref: [[...at, 'conditionRef'], first?.conditionRef],
      inline: [at, first],
      fallbackName: '',
    },
    (inner, place) => constant(readCondition(inner, place)),
  );
  const targets = readList(
    spec.notificationTargets,
    [...path, 'notificationTargets'],
    { resource: ALERT_TARGETS, refField: 'targetRef', noun: 'target' },
    (inner, place, target) => constant({ name: target, receiver: readReceiver(inner, place) }),
  );
  const { alertWhenBreaching = false, alertWhenNoData = false, alertWhenResolved = false } = spec;
  return (find) => ({
    name,
    description: spec.description,
    when: { breaching: alertWhenBreaching, noData: alertWhenNoData, resolved: alertWhenResolved },
    condition: condition(find),
    targets: targets.map((target) => target(find)),
  });
}

function constant<T>(value: T): () => T {
  return () => value;
}

function readPolicies({ spec }: Slo): Deferred<AlertPolicy[]> {
  const path = ['spec', 'alertPolicies'];
  const kind = { resource: ALERT_POLICIES, refField: 'alertPolicyRef', noun: 'policy' } as const;
  const policies = readList(spec?.alertPolicies, path, kind, readPolicy);
  return (find) => policies.map((policy, index) => ({ ...policy(find), path: [...path, index] }));
}

function readSli({ metadata, spec = {} }: Slo): Deferred<Pick<SloPlan, 'sliName' | 'indicator'>> {
  return readInlineOrRef(
    {
      resource: SLIS,
      ref: [['spec', 'indicatorRef'], spec.indicatorRef],
      inline: [['spec', 'indicator'], spec.indicator],
      fallbackName: `${metadata.name}-sli`,
    },
    (inner: SliSpec, path, sliName) => {
      const indicator = readIndicator(inner, path);
      if (!metadata.annotations?.[SLO_ANNOTATION.datasource]) checkOneDatasource(inner, path);
      return constant({ sliName, indicator });
    },
  );
}

export function indicatorOf(slo: Slo, find: FindObject): Indicator {
  return readSli(slo)(find).indicator;
}

/** Throws a FieldError if the SLO itself is invalid, and otherwise a BadReference if an object that it needs is. */
export function planOf(slo: Slo, find: FindObject): SloPlan {
  const { metadata, spec = {} } = slo;
  const [period, objectives, options] = [readPeriod(spec), readObjectives(spec), readOptions(slo)];
  const [sli, policies] = [readSli(slo), readPolicies(slo)];
  // Only now are other objects looked up.
  const { sliName, indicator } = sli(find);
  checkFit(indicator, objectives, options);
  const identity = { namespace: metadata.namespace ?? '', name: metadata.name, service: spec.service ?? '' };
  const parts = { sliName, indicator, period, objectives, policies: policies(find) };
  return { ...options, ...readAlertContext(slo), ...identity, ...parts };
}

/** The part of a plan that its alerts depend on. */
export function alertingOf(slo: Slo, find: FindObject): AlertingPlan {
  const { spec = {} } = slo;
  return {
    ...readOptions(slo),
    period: readPeriod(spec),
    objectives: readObjectives(spec),
    policies: readPolicies(slo)(find),
  };
}

/** The first error in an OpenSLO object of any kind that can be found without reading other objects. */
export function fieldErrorOf(object: KubeObject, policy: HostPolicy): FieldError | undefined {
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
