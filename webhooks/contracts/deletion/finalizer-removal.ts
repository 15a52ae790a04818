import { describeRef, summarise } from '../../../src/api/describe.ts';
import { hasFinalizer } from '../../../src/api/object.ts';
import { isLifecycleKind } from '../../../src/api/resources.ts';
import { findUsage } from '../../../src/protection/usage.ts';
import { holdsFinalizer } from '../../../src/rules/cel.ts';
import type { Contract } from '../../../src/rules/contract.ts';
import { them } from '../../../src/text/wording.ts';
import { defaultCrAt, defaultCrs } from './default-crs.ts';

/** Only a warning: this is the way to keep the objects, and the choice is the user's. */
export const finalizerRemoval: Contract = {
  id: 'finalizer-removal',
  summary: 'The manager finalizer is taken off while associated resources exist',
  modes: ['single-cluster', 'runtime'],
  severity: 'warn',
  operations: ['UPDATE'],
  reads: 'cached',
  triggers: (manifests) =>
    defaultCrs(manifests).flatMap(({ at, finalizer }) => {
      if (finalizer === undefined) return [];
      const when = `${holdsFinalizer('oldObject', finalizer)} && !(${holdsFinalizer('object', finalizer)})`;
      return [{ on: at, operations: ['UPDATE'], when }];
    }),

  async judge({ ref, object, oldObject }, view) {
    if (!object || !oldObject?.metadata.finalizers?.length || isLifecycleKind(ref)) return [];
    const { finalizer, manifest } = defaultCrAt(ref, await view.manifests()) ?? {};
    if (!manifest || finalizer === undefined) return [];
    if (!hasFinalizer(oldObject, finalizer) || hasFinalizer(object, finalizer)) return [];
    const { associated } = await findUsage(manifest, new Set(), view);
    if (associated.length === 0) return [];
    return [
      {
        message: `without its finalizer, ${describeRef(ref)} no longer waits for ${summarise(associated)}.`,
        remedy: `To keep ${them(associated)} working, have the module enabled, with a default CR.`,
        path: ['metadata', 'finalizers'],
      },
    ];
  },
};
