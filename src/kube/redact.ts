import { fieldAt } from '../api/object.ts';
import { isRecord, toJson } from '../base/json.ts';

// Shorter ones give nothing away, and would blot out the message.
const SHORTEST = 4;

function leavesOf(value: unknown): string[] {
  if (Array.isArray(value) || isRecord(value)) return Object.values(value).flatMap(leavesOf);
  return value === undefined ? [] : [typeof value === 'string' ? value : toJson(value)];
}

/** The API server quotes what it refuses, and its messages end up in logs, status and Events. */
export function withoutSecretData(message: string, sent: unknown): string {
  if (fieldAt(sent, ['kind']) !== 'Secret') return message;
  const values = leavesOf([fieldAt(sent, ['data']), fieldAt(sent, ['stringData'])]);
  const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);
  return values
    .flatMap((value) => [
      escaped(escaped(value)),
      escaped(value),
      value,
      Buffer.from(value).toString('base64'),
    ])
    .filter((form) => form.length >= SHORTEST)
    .toSorted((a, b) => b.length - a.length)
    .reduce((text, form) => text.replaceAll(form, '[redacted]'), message);
}
