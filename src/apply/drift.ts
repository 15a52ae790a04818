// Finds drift: an edit of a field that the manifest sets. Edits of other fields are left alone.
import { describePath, describeRef } from '../api/describe.ts';
import { FIELD_MANAGER, LABEL } from '../api/names.ts';
import type { FieldPath, KubeObject, ObjectRef } from '../api/object.ts';
import { sameJson } from '../base/json.ts';
import type { KubeClient } from '../kube/client.ts';
import { attempt } from '../problems/errors.ts';
import { isCreateOnce } from '../protection/retention.ts';
import { firstFew } from '../text/wording.ts';
import { differingFields } from './decide/difference.ts';
import { managersLosingFields, ownFields, settledOwners } from './decide/field-owners.ts';
import { filledPlaceholders, hasPlaceholders, keepingValuesOf } from './decide/placeholders.ts';
import type { Target } from './decide/plan.ts';

export interface Drift {
  ref: ObjectRef;
  deleted?: boolean;
  /** Empty where there is nothing to report: only the ownership of fields is off, or the dry run failed. */
  fields: FieldPath[];
  by: string[];
}

/** Asks, by a dry run, whether applying the object would change it. Undefined where it would not. */
export async function driftOf(
  client: KubeClient,
  target: Target,
  live: KubeObject,
  retries: number = 3,
): Promise<Drift | undefined> {
  const { resource, ref, object } = target;
  if (isCreateOnce(object))
    return live.metadata.labels?.[LABEL.managedBy] ? undefined : { ref, fields: [], by: [] };
  const options = { dryRun: true, fieldManager: FIELD_MANAGER.applier };
  const dryRun = await attempt(() => client.apply(resource, keepingValuesOf(live, object), options));
  if (!dryRun.known) return { ref, fields: [], by: [] };
  const repaired = dryRun.value;
  // Someone wrote between the two requests, so part of the difference is not drift.
  if (repaired.metadata.resourceVersion !== live.metadata.resourceVersion && retries > 0) {
    const now = await attempt(() => client.get(resource, ref));
    if (now.known && now.value) return driftOf(client, target, now.value, retries - 1);
    return { ref, deleted: now.known, fields: [], by: [] };
  }
  const fields = differingFields(live, repaired);
  if (fields.length > 0) return { ref, fields, by: managersLosingFields(live, repaired) };
  // Another field manager may own the Secret keys that the manifest leaves empty.
  const owned =
    (hasPlaceholders(object) || sameJson(ownFields(live), ownFields(repaired))) &&
    !settledOwners(repaired, filledPlaceholders(repaired, object));
  return owned ? undefined : { ref, fields, by: [] };
}

/** Names fields and never their values, which may be a Secret's. */
export function explainRepair({ ref, deleted, fields, by }: Drift): string {
  if (deleted) return `restored ${describeRef(ref)}, which was deleted`;
  const who = by.length === 0 ? '' : `, as changed by ${firstFew(by)}`;
  return `reverted ${firstFew(fields.map(describePath))} of ${describeRef(ref)}${who}`;
}
