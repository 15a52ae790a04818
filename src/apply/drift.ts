// Finds drift: an edit of a field that the manifest sets. Edits of other fields are left alone, unless they make the object invalid.
import { describePath, describeRef } from '../api/describe.ts';
import { FIELD_MANAGER, LABEL } from '../api/names.ts';
import { fieldAt, type FieldPath, type KubeObject, type ObjectRef, withField } from '../api/object.ts';
import { sameJson } from '../base/json.ts';
import { KubeClient } from '../kube/client.ts';
import { attempt } from '../problems/errors.ts';
import { isCreateOnce } from '../protection/retention.ts';
import { firstFew } from '../text/wording.ts';
import { objectOver } from './apply-object.ts';
import { withoutConflictingFields } from './conflicting-fields.ts';
import { differingFields } from './decide/difference.ts';
import { managersLosingFields, ownFields, settledOwners } from './decide/field-owners.ts';
import { samePathIn } from './decide/field-sets.ts';
import { filledPlaceholders } from './decide/placeholders.ts';
import type { Target } from './decide/plan.ts';
import { isInvalidChange } from './failure.ts';
import { hasSuspended } from './own-hooks.ts';

export interface Drift {
  ref: ObjectRef;
  deleted?: boolean;
  /** Empty where there is nothing to report: only the ownership of fields is off, or the dry run failed. */
  fields: FieldPath[];
  /** Those of them that the manifest has, at their places in it. */
  shipped?: FieldPath[];
  by: string[];
}

/** What the live object would be after a repair, and whether anything of the manifest is left to others. */
async function tryRepair(
  client: KubeClient,
  target: Target,
  live: KubeObject,
): Promise<{ repaired: KubeObject; yields: boolean }> {
  const wanted = await objectOver(client, target, live);
  const unconditional = withField(wanted, ['metadata', 'resourceVersion'], undefined);
  const repaired = await client
    .apply(target.resource, unconditional, { dryRun: true, fieldManager: FIELD_MANAGER.applier })
    .catch(async (error: unknown) => {
      const found = isInvalidChange(error)
        ? await withoutConflictingFields(client, target.resource, wanted, live)
        : undefined;
      return found?.result ?? Promise.reject(error);
    });
  return { repaired, yields: wanted !== target.object };
}

/** Asks, by a dry run, whether applying the object would change it. Undefined where it would not. */
export async function driftOf(
  client: KubeClient,
  target: Target,
  live: KubeObject,
  retries: number = 3,
): Promise<Drift | undefined> {
  const { resource, ref, object } = target;
  const unreported = { ref, fields: [], by: [] };
  if (isCreateOnce(object)) return live.metadata.labels?.[LABEL.managedBy] ? undefined : unreported;
  const dryRun = hasSuspended(live) ? undefined : await attempt(() => tryRepair(client, target, live));
  if (!dryRun) return unreported;
  const isCurrent = ({ metadata }: KubeObject): boolean =>
    metadata.resourceVersion === live.metadata.resourceVersion;
  // Where someone wrote between the two requests, that may be why the dry run failed, or be part of the difference.
  if (!(dryRun.known && isCurrent(dryRun.value.repaired)) && retries > 0) {
    const now = await attempt(() => client.get(resource, ref));
    if (!now.known || !now.value) return { ...unreported, deleted: now.known };
    if (!isCurrent(now.value)) return driftOf(client, target, now.value, retries - 1);
  }
  if (!dryRun.known) return unreported;
  const { repaired, yields } = dryRun.value;
  const fields = differingFields(live, repaired);
  const shipped = fields
    .flatMap((path) => [samePathIn(object, repaired, path) ?? []])
    .filter((path) => path.length > 0 && fieldAt(object, path) !== undefined);
  if (fields.length > 0) return { ref, fields, shipped, by: managersLosingFields(live, repaired) };
  // What is sent along with its live value may have another owner.
  const owned =
    (yields || sameJson(ownFields(live), ownFields(repaired))) &&
    !settledOwners(repaired, filledPlaceholders(repaired, object));
  return owned ? undefined : unreported;
}

/** Names fields and never their values, which may be a Secret's. */
export function explainRepair({ ref, deleted, fields, by }: Drift): string {
  if (deleted) return `restored ${describeRef(ref)}, which was deleted`;
  const who = by.length === 0 ? '' : `, as changed by ${firstFew(by)}`;
  return `reverted ${firstFew(fields.map(describePath))} of ${describeRef(ref)}${who}`;
}
