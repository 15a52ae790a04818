import { InputError } from './errors.ts';

export type Selector = (labels?: Record<string, string>) => boolean;

const KEY = String.raw`((?:[a-z0-9.-]+/)?[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)`;
const EXISTS = new RegExp(String.raw`^(!?)\s*${KEY}$`);
const EQUALS = new RegExp(String.raw`^${KEY}\s*(==?|!=)\s*([\w.-]*)$`);
const ONE_OF = new RegExp(String.raw`^${KEY}\s+(in|notin)\s*\(([\w.\s,-]*)\)$`);

function parseRequirement(text: string): Selector | undefined {
  const [, absent, named] = EXISTS.exec(text) ?? [];
  if (named !== undefined) return (labels = {}) => Object.hasOwn(labels, named) !== (absent === '!');

  const [, key, operator, list] = EQUALS.exec(text) ?? ONE_OF.exec(text) ?? [];
  if (key === undefined || list === undefined) return undefined;
  const values = new Set<string | undefined>(list.split(',').map((value) => value.trim()));
  const negated = operator === '!=' || operator === 'notin';
  return (labels = {}) => values.has(labels[key]) !== negated;
}

/** Reads a label selector as `kubectl -l` takes it. An empty one is refused: it would match everything. */
export function parseSelector(text: string): Selector {
  const requirements = text.split(/,(?![^(]*\))/).map((part) => {
    const requirement = parseRequirement(part.trim());
    if (requirement) return requirement;
    throw new InputError(
      `${JSON.stringify(text)} is not a label selector. Write it like "app=web,tier in (a,b),!legacy".`,
    );
  });
  return (labels) => requirements.every((matches) => matches(labels));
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
