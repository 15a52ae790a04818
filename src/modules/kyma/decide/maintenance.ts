// Maintenance windows, in the policy format of Lifecycle Manager.
import { RE2JS } from 're2js';
import { LABEL } from '../../../api/names.ts';
import { checker } from '../../../api/validation/validate.ts';
import { isRecord } from '../../../base/json.ts';
import { InputError, messageOf } from '../../../problems/errors.ts';

const DAY_MS = 86_400_000;
const DAYS = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];
const LABELS = {
  globalAccountID: LABEL.globalAccount,
  plan: LABEL.plan,
  region: LABEL.region,
  platformRegion: LABEL.platformRegion,
};

interface WrittenWindow {
  days?: string[] | null;
  begin: string;
  end: string;
}

interface WrittenPolicy {
  rules?: { match?: Partial<Record<keyof typeof LABELS, string>>; windows: WrittenWindow[] }[] | null;
  default?: WrittenWindow;
}

const text = { type: 'string' };
const closed = (properties: object, required: string[] = []): object => ({
  type: 'object',
  additionalProperties: false,
  properties,
  required,
});
const windowSchema = closed(
  { days: { type: 'array', nullable: true, items: { enum: DAYS } }, begin: text, end: text },
  ['begin', 'end'],
);
const matchSchema = closed(Object.fromEntries(Object.keys(LABELS).map((key) => [key, text])));
const ruleSchema = closed({ match: matchSchema, windows: { type: 'array', items: windowSchema } }, [
  'windows',
]);
// Closed, because a misspelt key would silently move downtime to another hour.
const checkPolicy = checker(
  closed({ rules: { type: 'array', nullable: true, items: ruleSchema }, default: windowSchema }),
);

interface Span {
  begin: number;
  end: number;
}

/** Gives its occurrences around a time. */
type Window = (now: number) => Span[];

export interface MaintenancePolicy {
  rules: { matches(labels: Record<string, string>): boolean; windows: Window[] }[];
  fallback: Window[];
}

export interface Maintenance {
  policy: MaintenancePolicy;
  /** An upgrade starts only with more than this left of the window. */
  minimumMs: number;
}

/** `until` is when that changes. A closed window without it never opens. */
export interface WindowState {
  open: boolean;
  until?: Date;
}

const TIME = /^(\d{4}-\d\d-\d\dT)?((?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?)(Z|[+-]\d\d:\d\d)$/;

function readTime(written: string, field: string, recurring: boolean): { at: number; offset: number } {
  const [, date, time, zone] = TIME.exec(written) ?? [];
  const day = recurring ? '1970-01-01T' : date;
  const [at, local] = [Date.parse(`${day}${time}${zone}`), Date.parse(`${day}${time}Z`)];
  // JavaScript takes February 30 for a day in March.
  if (!Number.isNaN(at) && new Date(local).toISOString().startsWith(day ?? ''))
    return { at, offset: local - at };
  const form = recurring ? '22:00:00+01:00' : '2027-03-01T08:00:00Z, or add days';
  throw new InputError(`${field} is ${JSON.stringify(written)}; write it like ${form}`);
}

function readWindow({ days, ...written }: WrittenWindow, field: string): Window {
  const recurring = (days?.length ?? 0) > 0;
  const { at: begin, offset } = readTime(written.begin, `${field}.begin`, recurring);
  const { at: end } = readTime(written.end, `${field}.end`, recurring);
  if (!recurring && end <= begin) throw new InputError(`${field} ends before it begins`);
  if (!recurring) return () => [{ begin, end }];

  const length = end > begin ? end - begin : end + DAY_MS - begin;
  // From yesterday on, whose window may reach past midnight.
  return (now) =>
    Array.from({ length: 10 }, (_, index) => (Math.floor((now + offset) / DAY_MS) + index - 1) * DAY_MS)
      .filter((day) => days?.includes(DAYS[new Date(day).getUTCDay()] ?? ''))
      .map((day) => ({ begin: day + begin, end: day + begin + length }));
}

function readMatch(
  match: Record<string, string>,
  field: string,
): MaintenancePolicy['rules'][number]['matches'] {
  const tests = Object.entries(LABELS).flatMap(([key, label]) => {
    const pattern = match[key];
    try {
      return pattern ? [{ label, pattern: RE2JS.compile(pattern) }] : [];
    } catch (error) {
      throw new InputError(`${field}.${key}: ${messageOf(error)}`, { cause: error });
    }
  });
  return (labels) =>
    tests.some(({ label, pattern }) => Boolean(labels[label]) && pattern.matcher(labels[label] ?? '').find());
}

const KEYS = ['rules', 'default', 'match', 'windows', 'days', 'begin', 'end', ...Object.keys(LABELS)];

// Go reads JSON keys in any letter case, so policies that work with Lifecycle Manager may spell them so.
function withProperKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withProperKeys);
  if (!isRecord(value)) return value;
  const proper = (key: string): string =>
    KEYS.find((known) => known.toLowerCase() === key.toLowerCase()) ?? key;
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [proper(key), withProperKeys(field)]),
  );
}

export function readPolicy(written: unknown): MaintenancePolicy {
  const value = withProperKeys(written);
  const error = checkPolicy(value);
  if (error !== undefined) throw new InputError(error);
  const { rules, default: fallback } = value as WrittenPolicy;
  if (!fallback && !rules?.some(({ windows }) => windows.length > 0))
    throw new InputError('it has no window');
  return {
    rules: (rules ?? []).map(({ match = {}, windows }, at) => ({
      matches: readMatch(match, `rules.${at}.match`),
      windows: windows.map((window, index) => readWindow(window, `rules.${at}.windows.${index}`)),
    })),
    fallback: fallback ? [readWindow(fallback, 'default')] : [],
  };
}

/** The windows are those of the first rule that matches the Kyma's labels, and the default once those are over. */
export function windowAt(
  { policy, minimumMs }: Maintenance,
  labels: Record<string, string>,
  time: Date,
): WindowState {
  const now = time.getTime();
  const usable = (windows: readonly Window[]): Span[] =>
    windows
      .flatMap((window) => window(now))
      .map(({ begin, end }) => ({ begin, end: end - minimumMs }))
      .filter(({ begin, end }) => end > Math.max(now, begin));
  const own = usable(policy.rules.find((rule) => rule.matches(labels))?.windows ?? []);
  const [next] = (own.length > 0 ? own : usable(policy.fallback)).toSorted((a, b) => a.begin - b.begin);
  if (!next) return { open: false };
  return next.begin <= now
    ? { open: true, until: new Date(next.end) }
    : { open: false, until: new Date(next.begin) };
}
