import { describeRef, summarise } from '../../../src/api/describe.ts';
import { hasFinalizer } from '../../../src/api/object.ts';
import { isLifecycleKind } from '../../../src/api/resources.ts';
import { findUsage } from '../../../src/protection/usage.ts';
import { named } from '../../../src/rules/cel.ts';
import { them } from '../../../src/text/wording.ts';
import { defaultCrAt, defaultCrs } from './default-crs.ts';
import { deletionGuard, guarded, orAnnotate } from './guard.ts';

/** Many operators take the deletion of their CR as the order to delete everything that they made. */
export const defaultCrInUse = deletionGuard({
  id: 'default-cr-in-use',
  summary: 'The default CR is deleted while associated resources exist',
  modes: ['single-cluster', 'runtime'],
  triggers: (manifests) =>
    defaultCrs(guarded(manifests)).map(({ at }) => ({
      on: at,
      operations: ['DELETE'],
      when: named('oldObject', [at.name]),
    })),

  async judge(object, { ref }, view) {
    const found = isLifecycleKind(ref) ? undefined : defaultCrAt(ref, guarded(await view.manifests()));
    if (!found) return [];
    const { associated } = await findUsage(found.manifest, new Set(), view);
    if (associated.length === 0) return [];

    const [cr, users] = [describeRef(ref), summarise(associated)];
    if (found.finalizer !== undefined && hasFinalizer(object, found.finalizer)) {
      const message = `${cr} will stay terminating for as long as there ${associated.length === 1 ? 'is' : 'are'} ${users}.`;
      return [
        {
          message,
          remedy: `Delete ${associated.length === 1 ? 'that' : 'those'} to let it go.`,
          severity: 'warn',
        },
      ];
    }
    const message = `${cr} is the default CR of module "${found.module}", which is needed by ${users}.`;
    return [{ message, remedy: `Delete ${them(associated)} first, ${orAnnotate(ref.kind)}.` }];
  },
});
