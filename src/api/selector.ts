import { InputError } from '../problems/errors.ts';

export type Selector = (labels?: Record<string, string>) => boolean;

const KEY = String.raw`((?:[a-z0-9.-]+/)?[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)`;
const EXISTS = new RegExp(String.raw`^(!?)\s*${KEY}$`);
const EQUALS = new RegExp(String.raw`^${KEY}\s*(==?|!=)\s*([\w.-]*)$`);
const ONE_OF = new RegExp(String.raw`^${KEY}\s+(in|notin)\s*\(([\w.\s,-]*)\)$`);

interface Requirement {
  key: string;
  operator: 'In' | 'NotIn' | 'Exists' | 'DoesNotExist';
  values?: string[];
}

function parseRequirement(text: string): Requirement | undefined {
  const [, absent, named] = EXISTS.exec(text) ?? [];
  if (named !== undefined) return { key: named, operator: absent === '!' ? 'DoesNotExist' : 'Exists' };

  const [, key, operator, list] = EQUALS.exec(text) ?? ONE_OF.exec(text) ?? [];
  if (key === undefined || list === undefined) return undefined;
  const values = list.split(',').map((value) => value.trim());
  return { key, operator: operator === '!=' || operator === 'notin' ? 'NotIn' : 'In', values };
}

/** Reads a label selector as `kubectl -l` takes it. An empty one is refused: it would match everything. */
export function requirementsOf(text: string): Requirement[] {
  return text.split(/,(?![^(]*\))/).map((part) => {
    const requirement = parseRequirement(part.trim());
    if (requirement) return requirement;
    throw new InputError(
      `${JSON.stringify(text)} is not a label selector. Write it like "app=web,tier in (a,b),!legacy".`,
    );
  });
}

function meets({ key, operator, values }: Requirement, labels: Record<string, string>): boolean {
  const present = Object.hasOwn(labels, key) && (values?.includes(labels[key] ?? '') ?? true);
  return present === (operator === 'In' || operator === 'Exists');
}

export function parseSelector(text: string): Selector {
  const requirements = requirementsOf(text);
  return (labels = {}) => requirements.every((requirement) => meets(requirement, labels));
}

export interface LabelSelector {
  matchLabels?: Record<string, string>;
  matchExpressions?: { key: string; operator: string; values?: string[] }[];
}

/** The selector of an object, as `kubectl -l` and the API take it. */
export function selectorText({ matchLabels = {}, matchExpressions = [] }: LabelSelector): string {
  const expressions = matchExpressions.map(({ key, operator, values = [] }) => {
    if (operator === 'Exists') return key;
    return operator === 'DoesNotExist' ? `!${key}` : `${key} ${operator.toLowerCase()} (${values.join()})`;
  });
  return [...Object.entries(matchLabels).map(([key, value]) => `${key}=${value}`), ...expressions].join();
}

/** An empty selector matches everything. */
export function matchesSelector(selector: LabelSelector, labels: Record<string, string> = {}): boolean {
  const equal = Object.entries(selector.matchLabels ?? {}).map(([key, value]) => ({
    key,
    operator: 'In',
    values: [value],
  }));
  return [...equal, ...(selector.matchExpressions ?? [])].every((requirement) =>
    meets(requirement as Requirement, labels),
  );
}

const VALUE = /^([A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?)?$/;

/** What to correct, where Kubernetes would refuse this selector. */
export function whyInvalidSelector({
  matchLabels = {},
  matchExpressions = [],
}: LabelSelector): string | undefined {
  const equal = Object.entries(matchLabels).map(([key, value]) => ({ key, operator: 'In', values: [value] }));
  for (const { key, operator, values = [] } of [...equal, ...matchExpressions]) {
    if (!new RegExp(`^${KEY}$`).test(key) || !values.every((value) => VALUE.test(value)))
      return 'Use keys and values that a label can have.';
    if (!['In', 'NotIn', 'Exists', 'DoesNotExist'].includes(operator))
      return 'Use the operator In, NotIn, Exists or DoesNotExist.';
    if (operator.endsWith('In') !== values.length > 0)
      return 'Give values for In and NotIn, and none for the others.';
  }
  return undefined;
}
