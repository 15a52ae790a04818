import { sha256 } from '../api/hash.ts';

export function digestOf(content: Uint8Array | string): string {
  return `sha256:${sha256(content)}`;
}
