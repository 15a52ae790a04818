import { sha256 } from '../base/hash.ts';

export function digestOf(content: Uint8Array | string): string {
  return `sha256:${sha256(content)}`;
}
