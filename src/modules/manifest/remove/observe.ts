// Reads what the next step of a removal depends on.
import { isNamespace } from '../../../api/inventory.ts';
import type { Manifest } from '../../../api/kinds.ts';
import { otherModules } from '../../../api/manifest.ts';
import { kindKey, kindOf, type KubeObject, objectKey } from '../../../api/object.ts';
import type { ObjectReader } from '../../../api/reader.ts';
import { findApplied } from '../../../apply/delete.ts';
import { uniqueBy } from '../../../base/collections.ts';
import { memoize } from '../../../base/memoize.ts';
import { dependantsOf } from '../../../catalogue/requirements.ts';
import { dispose } from '../../../protection/disposal.ts';
import { surveyDeletion, surveyOfFile } from '../../../protection/survey.ts';
import { assertInventoriesKnown } from '../decide/backup.ts';
import { goingInRemoval, isAwaited } from '../decide/drops.ts';
import { usageAmong } from '../decide/footprint.ts';
import type { RemovalObservation } from '../decide/lifecycle.ts';

/** Lists each kind once, so that all that is decided from one look sees the same objects. */
export function listingOnce(reader: ObjectReader): ObjectReader {
  const list = memoize<Parameters<ObjectReader['list']>, KubeObject[]>(
    (kind, scope) => reader.list(kind, scope),
    {
      key: (kind, scope) => kindKey(kind) + JSON.stringify(scope),
    },
  );
  return { ...reader, list };
}

export async function observeRemoval(
  manifest: Manifest,
  all: readonly Manifest[],
  source: ObjectReader,
): Promise<RemovalObservation> {
  assertInventoriesKnown([manifest, ...otherModules(manifest, all)]);
  const reader = listingOnce(source);
  const { refs, rules } = goingInRemoval(manifest, all);
  const applied = await findApplied(manifest.status?.teardown === 'Manager' ? refs : [], reader);
  const usage = await usageAmong(all, manifest, reader);
  const dependants = dependantsOf(manifest, all);

  // A Namespace is looked into only at the very end: that takes a list of every kind.
  const namespaces = applied.filter((object) => isNamespace(kindOf(object)));
  const others = applied.filter((object) => !namespaces.includes(object));
  const survey =
    others.length === 0 ? surveyOfFile([]) : await surveyDeletion(others, rules.ownership, reader);
  const staying = new Set([...rules.staying, ...usage.retained.map(({ object }) => objectKey(object))]);
  const disposal = dispose(survey, { ...rules, staying, pastBlockers: true });
  const retained = uniqueBy([...usage.retained, ...disposal.retained], ({ object }) => objectKey(object));
  return { usage, dependants, retained, remaining: [...disposal.deleted.filter(isAwaited), ...namespaces] };
}
