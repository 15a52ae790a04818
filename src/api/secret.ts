import { LABEL } from './names.ts';
import { fieldAt, type KubeObject } from './object.ts';

/** The bytes under one key of a Secret. */
export function secretBytes(secret: unknown, key: string): Buffer | undefined {
  const encoded = fieldAt(secret, ['data', key]);
  return typeof encoded === 'string' ? Buffer.from(encoded, 'base64') : undefined;
}

export function kymaOfSecret({ metadata }: KubeObject): string {
  return metadata.labels?.[LABEL.kymaName] ?? '';
}
