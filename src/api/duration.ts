const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const PART = /(\d+(?:\.\d+)?)(ms|[hms])/g;

/** Milliseconds of a duration as Kubernetes objects write them, such as 90s or 1h30m. Undefined for anything else. */
export function durationMs(text: string): number | undefined {
  if (text === '' || text.length > 64 || text.replaceAll(PART, '') !== '') return undefined;
  return [...text.matchAll(PART)].reduce(
    (ms, [, count, unit = '']) => ms + Number(count) * (UNIT_MS[unit] ?? 0),
    0,
  );
}
