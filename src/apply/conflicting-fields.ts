// Someone else's field can make the merged object invalid, as a `value` does beside our `valueFrom`. Server-side apply
// cannot remove it, so such an object is updated as a whole.
import { FIELD_MANAGER } from '../api/names.ts';
import type { FieldPath, KubeObject, Unstructured } from '../api/object.ts';
import type { Resource } from '../api/resources.ts';
import { KubeClient } from '../kube/client.ts';
import { withoutFields } from './decide/field-sets.ts';
import { mergeWithLive, nearestTo } from './decide/merge.ts';
import { isInvalidChange } from './failure.ts';

// Each is a dry run.
const MOST_ROUNDS = 6;
const MOST_SPARED = 20;

export interface Resolution {
  /** Valid as an update of the live object. */
  object: Unstructured;
  /** As the API server would store it. */
  result: KubeObject;
}

/** Undefined where no foreign field is the cause, and so the change itself is refused. */
export async function withoutConflictingFields(
  client: KubeClient,
  resource: Resource,
  wanted: Unstructured,
  live: KubeObject,
): Promise<Resolution | undefined> {
  const merged = mergeWithLive(wanted, live);
  const tryWithout = async (paths: readonly FieldPath[]): Promise<Resolution | string[]> => {
    const object = withoutFields(merged.object, paths);
    try {
      return {
        object,
        result: await client.update(resource, object, { dryRun: true, fieldManager: FIELD_MANAGER.repair }),
      };
    } catch (error) {
      if (isInvalidChange(error)) return error.fields;
      throw error;
    }
  };

  let dropped: FieldPath[] = [];
  let tried = await tryWithout(dropped);
  for (let round = 0; Array.isArray(tried); round++) {
    const more = nearestTo(
      tried,
      merged.foreign.filter((path) => !dropped.includes(path)),
    );
    if (more.length === 0 || round === MOST_ROUNDS) return undefined;
    dropped = [...dropped, ...more];
    tried = await tryWithout(dropped);
  }
  // Whatever was only near the cause stays.
  let found = tried;
  for (const path of dropped.length > 1 ? dropped.slice(0, MOST_SPARED) : []) {
    const fewer = dropped.filter((other) => other !== path);
    const again = await tryWithout(fewer);
    if (!Array.isArray(again)) [dropped, found] = [fewer, again];
  }
  return found;
}
