import { createHash } from 'node:crypto';

/** In hex. */
export function sha256(content: Uint8Array | string): string {
  return createHash('sha256').update(content).digest('hex');
}

export function digestOf(content: Uint8Array | string): string {
  return `sha256:${sha256(content)}`;
}

export const DIGEST = /^sha256:[0-9a-f]{64}$/;
