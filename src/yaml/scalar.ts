// How kubectl's YAML reader types a scalar that has no quotes. It is neither YAML 1.1 nor 1.2:
// `0644` and `0o644` are both octal, `on` is true, and `1:30` and dates stay strings.
import { toNumber } from '../base/json.ts';

const NULL = /^(~|null|Null|NULL|)$/;
const TRUE = /^(y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/;
const FALSE = /^(n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/;
const NOT_FINITE = /^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/;
const INTEGER = /^([-+]?)(0x[\da-f]+|0b[01]+|0o?[0-7]+|0|[1-9]\d*)$/i;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;

const LAST_DIGIT = '9'.charCodeAt(0);

export type Scalar = string | number | bigint | boolean | null;

function readInteger(text: string): number | bigint | undefined {
  const [, sign, digits] = INTEGER.exec(text) ?? [];
  if (digits === undefined) return undefined;
  const size = BigInt(/^0\d/.test(digits) ? `0o${digits}` : digits);
  const value = sign === '-' ? -size : size;
  return BigInt.asIntN(64, value) === value ? toNumber(value) : Number(value);
}

function readNumber(text: string): number | bigint | undefined {
  const bare = text.startsWith('.') ? text : text.replaceAll('_', '');
  const value = readInteger(bare) ?? (FLOAT.test(bare) ? Number(bare) : undefined);
  return typeof value === 'number' && !Number.isFinite(value) ? undefined : value;
}

/** Gives NaN for `.inf` and `.nan`, which JSON cannot hold. */
export function readPlainScalar(text: string): Scalar {
  // Most are words, and no keyword is longer than `false`.
  const isWord = text.charCodeAt(0) > LAST_DIGIT;
  if (text.length > 'false'.length) return isWord ? text : (readNumber(text) ?? text);
  if (isWord && !'~nNyYoOtTfF'.includes(text.charAt(0))) return text;
  if (NULL.test(text)) return null;
  if (TRUE.test(text)) return true;
  if (FALSE.test(text)) return false;
  if (NOT_FINITE.test(text)) return Number.NaN;
  return readNumber(text) ?? text;
}
