// Numbers, durations and comparisons, as OpenSLO writes them.
import { FieldError } from '../../api/field-error.ts';
import type { FieldPath } from '../../api/object.ts';
import { toJson } from '../../base/json.ts';
import { oneLine } from '../../text/wording.ts';

export const OPERATORS = { lt: '<', lte: '<=', gt: '>', gte: '>=' } as const;
export type Operator = (typeof OPERATORS)[keyof typeof OPERATORS];

export interface Window {
  /** As it was written, which is what dashboards select by. */
  label: string;
  seconds: number;
}

const UNITS: Record<string, number> = { w: 604_800, d: 86_400, h: 3600, m: 60, s: 1 };
const DURATION = /^(?=.)(?:(\d+)w)?(?:(\d+)d)?(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?$/;
const MAX_DAYS = 400;

export function quoted(value: unknown): string {
  return oneLine(toJson(value), 100);
}

export function required<T>(value: T | undefined, path: FieldPath, remedy: string): T {
  if (value === undefined || value === '') throw new FieldError(path, 'a value is missing.', remedy);
  return value;
}

export function numberAt(value: unknown, path: FieldPath, example: string): number {
  const remedy = `Write it like ${example}.`;
  required(value, path, remedy);
  const number =
    typeof value === 'string' && /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(value) ? Number(value) : value;
  if (typeof number === 'number' && Number.isFinite(number)) return number;
  throw new FieldError(path, `${quoted(value)} is not a number.`, remedy);
}

/** Rounds away floating-point error, by which 99.9 / 100 is not 0.999. */
export function decimal(number: number): number {
  return Number(number.toFixed(12));
}

export function secondsIn(text: string): number | undefined {
  const counts = DURATION.exec(text)?.slice(1);
  return (
    counts && Object.values(UNITS).reduce((sum, unit, index) => sum + unit * Number(counts[index] ?? 0), 0)
  );
}

/** In its largest unit up to hours, as the standard windows are written. */
export function windowOf(seconds: number): Window {
  const [name, unit] = Object.entries(UNITS)
    .slice(2)
    .find(([, length]) => seconds % length === 0) ?? ['s', 1];
  return { label: `${seconds / unit}${name}`, seconds };
}

export function windowAt(value: unknown, path: FieldPath, shortest: number = 60): Window {
  const remedy = 'Write it like 5m, 1h, 28d or 4w.';
  required(value, path, remedy);
  const label = typeof value === 'string' ? value : '';
  if (/^\d+[MQY]$/.test(label)) {
    const message = 'months, quarters and years are not supported, since their lengths vary.';
    throw new FieldError(path, message, 'Give days or weeks.', 'unsupported');
  }
  const seconds = secondsIn(label);
  if (seconds === undefined) throw new FieldError(path, `${quoted(value)} is not a duration.`, remedy);
  if (seconds >= shortest && seconds <= MAX_DAYS * 86_400) return { label, seconds };
  const message = `${quoted(value)} is out of range.`;
  throw new FieldError(path, message, `Give from ${shortest / 60}m to ${MAX_DAYS}d.`);
}

export function atMost<T>(items: readonly T[] | undefined, limit: number, path: FieldPath): readonly T[] {
  if ((items?.length ?? 0) <= limit) return items ?? [];
  throw new FieldError(path, `there are more than the limit of ${limit}.`, 'Split it.');
}
