// The conditions and notification targets of an AlertPolicy, whether they are inline or objects of their own.
import { distance } from 'fastest-levenshtein';
import { FieldError } from '../../api/field-error.ts';
import type { FieldPath } from '../../api/object.ts';
import { isRecord } from '../../base/json.ts';
import type { ConditionSpec, TargetSpec } from './kinds.ts';
import { numberAt, type Operator, OPERATORS, required, type Window, windowAt } from './values.ts';

const INTEGRATIONS =
  'discord email msteams msteamsv2 opsgenie pagerduty pushover slack sns telegram victorops webex webhook wechat'
    .split(' ')
    .map((name) => `${name}Configs`);

export interface AlertCondition {
  severity: string;
  operator: Operator;
  threshold: number;
  window: Window;
  afterSeconds: number;
}

/** The lists of a receiver in an AlertmanagerConfig, such as slackConfigs. */
export type Receiver = Record<string, Record<string, unknown>[]>;

export interface AlertPolicy {
  name: string;
  /** Where the SLO names it. */
  path: FieldPath;
  description?: string;
  when: { breaching: boolean; noData: boolean; resolved: boolean };
  condition: AlertCondition;
  /** A target with no receiver is left to the user's own routes. */
  targets: { name: string; receiver?: Receiver }[];
}

export function readCondition({ severity, condition = {} }: ConditionSpec, path: FieldPath): AlertCondition {
  const at = (field: string): FieldPath => [...path, 'condition', field];
  const { op, threshold, lookbackWindow, alertAfter } = condition;
  return {
    severity: required(severity, [...path, 'severity'], 'Give one, such as page.'),
    operator: OPERATORS[required(op, at('op'), 'Give one, such as gt.')],
    threshold: numberAt(threshold, at('threshold'), '2'),
    window: windowAt(lookbackWindow, at('lookbackWindow')),
    afterSeconds: windowAt(alertAfter || '0m', at('alertAfter'), 0).seconds,
  };
}

export function readReceiver({ target = '', receiver }: TargetSpec, path: FieldPath): Receiver | undefined {
  const entries = Object.entries(receiver ?? {});
  if (entries.length === 0)
    return /^https?:\/\//.test(target) && URL.canParse(target)
      ? { webhookConfigs: [{ url: target }] }
      : undefined;
  // New versions of the Prometheus Operator add integrations, so only a likely typo is refused.
  for (const [key] of entries.filter(([name]) => !INTEGRATIONS.includes(name))) {
    const meant = INTEGRATIONS.find((known) => distance(known, key) <= 2);
    if (meant)
      throw new FieldError([...path, 'receiver', key], 'there is no such integration.', `Name it ${meant}.`);
  }
  for (const [key, list] of entries)
    if (!key.endsWith('Configs') || !Array.isArray(list) || !list.every(isRecord)) {
      const remedy = 'Give lists such as slackConfigs or emailConfigs.';
      throw new FieldError([...path, 'receiver', key], 'this is not a list of integrations.', remedy);
    }
  return receiver as Receiver;
}
