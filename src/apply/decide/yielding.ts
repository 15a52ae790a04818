// Fields that the manifest sets, and that are rightly someone else's just now. Applying them would start a fight.
import { isWebhookConfiguration, isWorkload } from '../../api/inventory.ts';
import {
  fieldAt,
  type FieldPath,
  kindOf,
  type KubeObject,
  listAt,
  sameKind,
  type Unstructured,
  withField,
} from '../../api/object.ts';
import { quantityOf } from '../../api/quantity.ts';
import { CLAIMS } from '../../api/resources.ts';
import { isRecord, sameJson } from '../../base/json.ts';
import { deletesClaimsWhenScaled } from '../../protection/survey.ts';
import { othersFields, ownFields } from './field-owners.ts';
import { childSet, type FieldSet, isSameItem, isWholeValue, samePathIn, setAt } from './field-sets.ts';
import { withMovedStorage } from './migration.ts';
import { hasPlaceholders, keepingValuesOf } from './placeholders.ts';
import type { Target } from './plan.ts';

const STORAGE = ['spec', 'resources', 'requests', 'storage'];
const REPLICAS = ['spec', 'replicas'];

function isOurs(live: KubeObject, path: FieldPath): boolean {
  return setAt(ownFields(live), live, path) !== undefined;
}

/** The live values of the fields in this set. */
function partIn(value: unknown, set: FieldSet | undefined): unknown {
  if (!set || !isRecord(value) || isWholeValue(set)) return set && value;
  const owned = Object.entries(value).map(([key, field]) => [key, partIn(field, childSet(set, key, field))]);
  return Object.fromEntries(owned.filter(([, field]) => field !== undefined));
}

/** Without the field, and without the maps that this leaves empty. */
function omitted(object: Unstructured, path: FieldPath): Unstructured {
  const [rest, parent] = [withField(object, path, undefined), path.slice(0, -1)];
  return typeof parent.at(-1) === 'string' && sameJson(fieldAt(rest, parent), {})
    ? omitted(rest, parent)
    : rest;
}

/**
 * Leaves a field as it is live. What others own is left out. What we own is sent with its live value, because leaving it
 * out would delete it, and so is a part of an atomic value.
 */
function leaveAlone(object: Unstructured, live: KubeObject, path: FieldPath): Unstructured {
  const at = samePathIn(live, object, path);
  // Its list item is being created.
  if (!at || fieldAt(object, path.slice(0, -1)) === undefined) return object;
  const sets = (live.metadata.managedFields ?? []).map(({ fieldsV1 }) => fieldsV1);
  const isInAtomic = at.some(
    (_, depth) => depth > 0 && sets.some((set) => isWholeValue(setAt(set, live, at.slice(0, depth)))),
  );
  const now = fieldAt(live, at);
  const value =
    isInAtomic || typeof path.at(-1) === 'number' ? now : partIn(now, setAt(ownFields(live), live, at));
  if (value === undefined) return isInAtomic ? withField(object, path, undefined) : omitted(object, path);
  // No newer value may be undone.
  return withField(
    withField(object, path, value),
    ['metadata', 'resourceVersion'],
    live.metadata.resourceVersion,
  );
}

/** A claim cannot shrink, so someone's expansion stays until a release asks for more. */
function grownClaim(object: Unstructured, live: KubeObject): FieldPath[] {
  const [wanted = 0, now = 0] = [object, live].map((claim) => quantityOf(fieldAt(claim, STORAGE)));
  return sameKind(kindOf(object), CLAIMS) && now > wanted && !isOurs(live, STORAGE) ? [STORAGE] : [];
}

/** Scaling it down again would delete the claims of the replicas that someone has added. */
function grownSet(object: Unstructured, live: KubeObject): FieldPath[] {
  const hasGrown =
    Number(fieldAt(live, REPLICAS)) > Number(fieldAt(object, REPLICAS)) && !isOurs(live, REPLICAS);
  return hasGrown && deletesClaimsWhenScaled(live) ? [REPLICAS] : [];
}

function webhookPaths(object: KubeObject, ...field: string[]): FieldPath[] {
  return isWebhookConfiguration(kindOf(object))
    ? listAt(object, ['webhooks']).map((_, at) => ['webhooks', at, ...field])
    : [];
}

/** Operators ship `Ignore`, so that they can start, and raise it once they answer. */
function raisedPolicies(object: Unstructured, live: KubeObject): FieldPath[] {
  // `Fail` is also the default, which nobody has set.
  const isRaised = (at: FieldPath): boolean =>
    !isOurs(live, at) && othersFields(live).some((set) => setAt(set, live, at) !== undefined);
  return webhookPaths(object, 'failurePolicy').filter((path) => {
    const at = samePathIn(live, object, path);
    return fieldAt(object, path) === 'Ignore' && at && fieldAt(live, at) === 'Fail' && isRaised(at);
  });
}

/**
 * Keeps the expressions that someone has added to a webhook's selectors, as some cloud providers do to every webhook. A
 * selector is atomic, so they are sent along. Those of the `previous` release are not someone else's.
 */
export function withAddedExpressions(
  object: Unstructured,
  live: KubeObject | undefined,
  previous?: KubeObject,
): Unstructured {
  const selectors = ['namespaceSelector', 'objectSelector'].flatMap((field) => webhookPaths(object, field));
  return selectors.reduce((result, path) => {
    const [wanted = [], now = [], old = []] = [object, live, previous].map((version) => {
      const at = samePathIn(version, object, path);
      return at ? listAt(version, [...at, 'matchExpressions']) : [];
    });
    const among = (list: unknown[], item: unknown): boolean => list.some((other) => sameJson(other, item));
    const replaced = wanted.filter((own) => !among(now, own) && (!previous || among(old, own)));
    // With the key and the operator of one of ours that is missing, it is an edit of that one.
    const isEdit = (item: unknown): boolean =>
      replaced.some((own) => isSameItem(own, item, ['key', 'operator']));
    const added = now.filter((item) => !among([...wanted, ...old], item) && !isEdit(item));
    const selector =
      fieldAt(object, path) ??
      (live && isOurs(live, samePathIn(live, object, path) ?? path) ? {} : undefined);
    if (added.length === 0 || !isRecord(selector)) return result;
    return withField(result, path, { ...selector, matchExpressions: [...wanted, ...added] });
  }, object);
}

/** Whether the number of replicas would change, so that it matters whether an autoscaler decides it. */
export function wouldScale(object: Unstructured, live: KubeObject): boolean {
  const [wanted, now] = [fieldAt(object, REPLICAS), fieldAt(live, REPLICAS)];
  return typeof now === 'number' && wanted !== now && (wanted !== undefined || isOurs(live, REPLICAS));
}

/** An ordinary autoscaler never scales to zero, or up from it. A manager that someone has stopped is started again. */
function autoscaled(live: KubeObject, autoscalers: readonly KubeObject[]): FieldPath[] {
  const mayStop = (autoscaler: KubeObject): boolean =>
    fieldAt(autoscaler, ['spec', 'minReplicas']) === 0 ||
    [autoscaler, ...(autoscaler.metadata.ownerReferences ?? [])].some(({ kind }) => kind === 'ScaledObject');
  return autoscalers.some((autoscaler) => fieldAt(live, REPLICAS) !== 0 || mayStop(autoscaler))
    ? [REPLICAS]
    : [];
}

/** Whether what is sent may depend on the live object. */
export function mayYield({ ref, object, ignored, autoscalers }: Target): boolean {
  const isScalable = isWorkload(ref) || fieldAt(object, REPLICAS) !== undefined || autoscalers !== undefined;
  return (
    isScalable ||
    ignored !== undefined ||
    isWebhookConfiguration(ref) ||
    sameKind(ref, CLAIMS) ||
    hasPlaceholders(object)
  );
}

/** The object as it is to be applied over the live one. It is the target's own where nothing is yielded. */
export function yielding(
  { object, ignored = [], previous }: Target,
  live: KubeObject,
  autoscalers: readonly KubeObject[],
): Unstructured {
  const paths = [
    ...ignored,
    ...grownClaim(object, live),
    ...grownSet(object, live),
    ...raisedPolicies(object, live),
    ...autoscaled(live, autoscalers),
  ];
  const base = withAddedExpressions(keepingValuesOf(live, withMovedStorage(object, live)), live, previous);
  return paths.reduce((rest, path) => leaveAlone(rest, live, path), base);
}
