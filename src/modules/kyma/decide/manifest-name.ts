import { defaultComponent } from '../../../api/names.ts';

const MAX_LENGTH = 62;

function fnv1(text: string): number {
  return Buffer.from(text).reduce((hash, byte) => (Math.imul(hash, 0x01000193) ^ byte) >>> 0, 0x811c9dc5);
}

/** Lifecycle Manager's name for a Manifest, except that a long one keeps its hash and so stays unique. */
export function manifestName(
  kyma: string,
  module: string,
  component: string = defaultComponent(module),
): string {
  const stem = `${kyma}-${component.split('/').at(-1)}`.toLowerCase().replaceAll(/[^a-z0-9.-]/g, '-');
  const whole = `${stem}-${fnv1(component + module)}`;
  if (whole.length <= MAX_LENGTH) return whole;
  const suffix = `-${fnv1(kyma + component + module)}`;
  return stem.slice(0, MAX_LENGTH - suffix.length).replace(/[.-]+$/, '') + suffix;
}
