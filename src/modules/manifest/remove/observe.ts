// Reads what the next step of a removal depends on.
import { isCrd, isNamespace } from '../../../api/inventory.ts';
import type { Manifest } from '../../../api/kinds.ts';
import { isForced, otherModules } from '../../../api/manifest.ts';
import {
  foreignFinalizers,
  isTerminating,
  kindKey,
  kindOf,
  type KubeObject,
  objectKey,
} from '../../../api/object.ts';
import type { ObjectReader } from '../../../api/reader.ts';
import { findApplied, isAppliedByUs } from '../../../apply/delete.ts';
import { uniqueBy } from '../../../base/collections.ts';
import { memoize } from '../../../base/memoize.ts';
import { dependantsOf } from '../../../catalogue/requirements.ts';
import { dispose } from '../../../protection/disposal.ts';
import { surveyDeletion, surveyOfFile } from '../../../protection/survey.ts';
import type { Usage } from '../../../protection/usage.ts';
import { assertInventoriesKnown } from '../decide/backup.ts';
import { goingInRemoval, isAwaited } from '../decide/drops.ts';
import { usageAmong } from '../decide/footprint.ts';
import type { RemovalObservation } from '../decide/lifecycle.ts';

/** Lists each kind once, so that all that is decided from one look sees the same objects. */
function listingOnce(reader: ObjectReader): ObjectReader {
  const list = memoize<Parameters<ObjectReader['list']>, KubeObject[]>(
    (kind, scope) => reader.list(kind, scope),
    {
      key: (kind, scope) => kindKey(kind) + JSON.stringify(scope),
    },
  );
  // A list that is narrowed as it arrives is of no use to another caller.
  return {
    ...reader,
    list: (kind, scope, keeps) => (keeps ? reader.list(kind, scope, keeps) : list(kind, scope)),
  };
}

/** The keys of the users' objects that a forced removal takes, and that so keep no CRD. */
export function clearedByForce(manifest: Manifest, usage: Usage | undefined): Set<string> {
  return new Set(isForced(manifest) ? usage?.deletedWithCrds.map(objectKey) : []);
}

/** `isRefilled` says that the operator makes its objects again as they are deleted. */
export async function observeRemoval(
  manifest: Manifest,
  all: readonly Manifest[],
  source: ObjectReader,
  isRefilled: boolean = false,
): Promise<RemovalObservation> {
  assertInventoriesKnown([manifest, ...otherModules(manifest, all)]);
  const reader = listingOnce(source);
  const { refs, rules } = goingInRemoval(manifest, all);
  const applied = await findApplied(
    manifest.status?.teardown === 'Manager' ? refs : refs.filter((ref) => isRefilled && isCrd(ref)),
    reader,
  );
  const usage = await usageAmong(all, manifest, reader);
  const dependants = dependantsOf(manifest, all);

  // A Namespace is looked into only at the very end: that takes a list of every kind.
  const namespaces = applied.filter((object) => isNamespace(kindOf(object)));
  // One that the operator has made again, finalizer and label included, would be made again each time.
  const isRemade = (o: KubeObject): boolean =>
    !isAppliedByUs(o) && !isTerminating(o) && !isCrd(kindOf(o)) && foreignFinalizers(o).length > 0;
  const others = applied.filter((object) => !namespaces.includes(object) && !isRemade(object));
  const survey =
    others.length === 0 ? surveyOfFile([]) : await surveyDeletion(others, rules.ownership, reader);
  const staying = new Set([...rules.staying, ...usage.retained.map(({ object }) => objectKey(object))]);
  const disposal = dispose(survey, {
    ...rules,
    staying,
    cleared: clearedByForce(manifest, usage),
    pastBlockers: true,
  });
  const retained = uniqueBy([...usage.retained, ...disposal.retained], ({ object }) => objectKey(object));
  const hasObjects = (crd: KubeObject): boolean => {
    const contents = survey.contents.get(objectKey(crd));
    return (
      isCrd(kindOf(crd)) &&
      contents?.known === true &&
      contents.value.own.length + contents.value.users.length > 0
    );
  };
  const refilledCrds = isRefilled ? disposal.deleted.filter(hasObjects) : undefined;
  return {
    usage,
    dependants,
    retained,
    refilledCrds,
    remaining: [...disposal.deleted.filter(isAwaited), ...namespaces],
  };
}
