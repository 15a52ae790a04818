import { parse, stringify } from 'lossless-json';

// Kubernetes integers have 64 bits and JavaScript numbers 53, so larger ones travel as bigint.
const MAY_HOLD_LARGE_INTEGER = /[:,[]\s*-?\d{16,}\s*[,}\]]/;

export function toNumber(integer: bigint): number | bigint {
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
}

export function parseJson(text: string): unknown {
  if (!MAY_HOLD_LARGE_INTEGER.test(text)) return JSON.parse(text);
  return parse(text, null, (digits) => (/^-?\d+$/.test(digits) ? toNumber(BigInt(digits)) : Number(digits)));
}

export function toJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    // The built-in is several times faster, and refuses only what holds a bigint.
    return stringify(value) ?? 'null';
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Whether two values would be stored alike: the order of keys and fields left undefined do not count. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => sameJson(item, b[index]));
  }
  if (isRecord(a) && isRecord(b)) {
    return [...new Set([...Object.keys(a), ...Object.keys(b)])].every((key) => sameJson(a[key], b[key]));
  }
  return false;
}

/** Indented, and with the characters escaped that JSON allows but a terminal or a CI runner would act on. */
export function printableJson(value: unknown): string {
  const escape = (text: string): string =>
    text
      .split('')
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      .join('');
  return `${JSON.stringify(value, null, 2).replaceAll(/[\u007F-\u009F\p{Cf}\p{Zl}\p{Zp}]|#(?=#(vso)?\[)/gu, escape)}\n`;
}
