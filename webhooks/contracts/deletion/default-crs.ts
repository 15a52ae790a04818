// Recognises a module's default CR, for the contracts that judge writes to one.
import type { Manifest } from '../../../src/api/kinds.ts';
import { defaultPlace, isAt, moduleOf } from '../../../src/api/manifest.ts';
import type { ObjectRef } from '../../../src/api/object.ts';

export interface DefaultCr {
  at: ObjectRef;
  manifest: Manifest;
  module: string;
  finalizer?: string;
}

/** By its place alone, whoever made it and under either policy: that is all that a manager goes by. */
export function defaultCrs(manifests: readonly Manifest[]): DefaultCr[] {
  return manifests.flatMap((manifest) => {
    const [at, installed] = [defaultPlace(manifest), manifest.status?.installed];
    return at ? [{ at, manifest, module: moduleOf(manifest), finalizer: installed?.managerFinalizer }] : [];
  });
}

export function defaultCrAt(ref: ObjectRef, manifests: readonly Manifest[]): DefaultCr | undefined {
  return defaultCrs(manifests).find(({ at }) => isAt(ref, at));
}
