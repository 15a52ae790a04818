import { fieldAt } from './object.ts';

/** The bytes under one key of a Secret. */
export function secretBytes(secret: unknown, key: string): Buffer | undefined {
  const encoded = fieldAt(secret, ['data', key]);
  return typeof encoded === 'string' ? Buffer.from(encoded, 'base64') : undefined;
}
