// All that is said of a valid OpenSLO object. Admission, `check`, `slo render` and status all ask here.
import { describeObject, describePath } from '../../../api/describe.ts';
import { FieldError } from '../../../api/field-error.ts';
import { fieldAt, type FieldPath, type KubeObject } from '../../../api/object.ts';
import { DATASOURCES, SLIS, SLOS } from '../../../api/resources.ts';
import { unknownAnnotations } from '../../../rules/annotations.ts';
import type { Finding } from '../../../rules/contract.ts';
import { checkFit } from '../../spec/fit.ts';
import { readIndicator } from '../../spec/indicator.ts';
import type { SliSpec, Slo } from '../../spec/kinds.ts';
import { readOptions } from '../../spec/metadata.ts';
import { readObjectives } from '../../spec/objectives.ts';
import { alertingOf, BadReference, indicatorOf } from '../../spec/plan.ts';
import type { FindObject } from '../../spec/references.ts';
import { ignoredInDatasource, ignoredInSli, ignoredInSlo } from './ignored-fields.ts';
import { silentAlertsOf } from './silent-alerts.ts';
import { lostGrouping, suspectInSli } from './suspect-queries.ts';

/** Its message names the object. */
export interface Warning extends Finding {
  /** Of the contract that reports it. */
  id: 'ignored-field' | 'suspect-indicator' | 'silent-alert' | 'unknown-annotation';
}

/** Other contracts report what is invalid or missing. */
function ifValid<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof FieldError || error instanceof BadReference) return undefined;
    throw error;
  }
}

function ignored(object: KubeObject, findings: readonly Finding[]): Warning[] {
  return findings.map((finding) => ({
    ...finding,
    id: 'ignored-field',
    message: `${describeObject(object)} has ${describePath(finding.path ?? [])}, which is not read: ${finding.message}`,
  }));
}

function suspect(object: KubeObject, findings: readonly Finding[], where?: string): Warning[] {
  // The whole path of a query is as long as a warning may be.
  const metricAt = (path: FieldPath = []): string => `the query of ${path.at(-4)}`;
  return findings.map((finding) => ({
    ...finding,
    id: 'suspect-indicator',
    message: `${describeObject(object)} may mislead: in ${where ?? metricAt(finding.path)}, ${finding.message}`,
  }));
}

function ofSli(object: KubeObject, path: FieldPath): Warning[] {
  const spec: SliSpec = fieldAt(object, path) ?? {};
  const indicator = ifValid(() => readIndicator(spec, path));
  if (!indicator) return [];
  return [
    ...suspect(object, suspectInSli(indicator)),
    ...ignored(object, ignoredInSli(spec, indicator, path)),
  ];
}

/** What only the SLO and its indicator together show. */
function ofPair(slo: Slo, find: FindObject): Warning[] {
  const { spec = {} } = slo;
  const indicator = ifValid(() => indicatorOf(slo, find));
  const parts = ifValid(() => [readObjectives(spec), readOptions(slo)] as const);
  const unread = ignored(slo, ignoredInSlo(slo, indicator));
  if (!indicator || !parts) return unread;
  const lost = lostGrouping(indicator, parts[1].groupBy);
  if (!spec.indicatorRef) return [...suspect(slo, lost), ...unread];
  const path = ['spec', 'indicatorRef'];
  try {
    checkFit(indicator, ...parts);
  } catch (error) {
    if (!(error instanceof FieldError)) throw error;
    // No contract denies this, since the SLI may be the next thing that is edited.
    const { message, remedy = '' } = error.problem;
    const misfit = `${describeObject(slo)} gives no rules with SLI ${spec.indicatorRef}: ${message}`;
    return [{ id: 'suspect-indicator', message: misfit, remedy, path: error.path }, ...unread];
  }
  const located = lost.map((finding) => ({ ...finding, path }));
  return [...suspect(slo, located, `SLI ${spec.indicatorRef}`), ...unread];
}

export function silentAlertWarnings(slo: Slo, find: FindObject): Warning[] {
  return (ifValid(() => silentAlertsOf(alertingOf(slo, find))) ?? []).map((finding) => ({
    ...finding,
    id: 'silent-alert',
    message: `${describeObject(slo)} has an alert that can never fire: ${finding.message}`,
  }));
}

/** Of other objects, it reads only an SLO's SLI. */
export function fieldWarnings(object: KubeObject, find: FindObject): Warning[] {
  if (object.kind === SLOS.kind)
    return [...ofSli(object, ['spec', 'indicator', 'spec']), ...ofPair(object, find)];
  if (object.kind === SLIS.kind) return ofSli(object, ['spec']);
  return object.kind === DATASOURCES.kind ? ignored(object, ignoredInDatasource(object)) : [];
}

export function warningsOf(object: KubeObject, find: FindObject): Warning[] {
  return [
    ...fieldWarnings(object, find),
    ...(object.kind === SLOS.kind ? silentAlertWarnings(object, find) : []),
    ...unknownAnnotations(object).map((finding) => ({ ...finding, id: 'unknown-annotation' as const })),
  ];
}
