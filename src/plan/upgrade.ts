// What installing a release, or upgrading to it, would do.
import { isCrd, keysOf } from '../api/inventory.ts';
import type { Installed, Manifest, ManifestStatus } from '../api/kinds.ts';
import { defaultCrOf, moduleOf } from '../api/manifest.ts';
import { FIELD_MANAGER } from '../api/names.ts';
import {
  fieldAt,
  type KubeObject,
  objectKey,
  type ObjectRef,
  refKey,
  refOf,
  type Unstructured,
  withField,
} from '../api/object.ts';
import { objectToSend } from '../apply/apply-object.ts';
import {
  type FieldChange,
  fieldChanges,
  highlightsOf,
  inReviewOrder,
} from '../apply/decide/field-changes.ts';
import { crdsAmong, planApply, type Target } from '../apply/decide/plan.ts';
import { findApplied } from '../apply/delete.ts';
import { type Failure, isForbiddenUser } from '../apply/failure.ts';
import { isRecord, sameJson } from '../base/json.ts';
import { mapParallel } from '../base/map-parallel.ts';
import { unless } from '../kube/api-error.ts';
import { Cluster } from '../kube/cluster.ts';
import { goingInPrune, inventoryWith, replacementRules } from '../modules/manifest/decide/drops.ts';
import { isDefaultCrDue } from '../modules/manifest/decide/lifecycle.ts';
import { readFormerInventory } from '../modules/manifest/former-inventory.ts';
import { ClaimRegistry } from '../modules/manifest/install/claims.ts';
import { isReplaced } from '../modules/manifest/install/holds.ts';
import {
  following,
  load,
  type LoadedRelease,
  loadInstalled,
  targetsOf,
} from '../modules/manifest/install/loaded.ts';
import { explainMisfits } from '../modules/manifest/install/misfits.ts';
import { reviewRelease } from '../modules/manifest/install/review-release.ts';
import { attempt } from '../problems/errors.ts';
import { problemText } from '../problems/problem.ts';
import type { RawManifest } from '../sources/fetch-manifest.ts';
import type { ManifestFetcher } from '../sources/fetcher.ts';
import { counted, sentence, them } from '../text/wording.ts';
import type { Offer } from './candidate.ts';
import { foresee } from './foresee.ts';
import { blockerReason, type Forecast, forecast, listsOf, type PlanReport, reportOfPlan } from './report.ts';
import { manifestOf, type Setting, standstills } from './setting.ts';

/** The live values of the fields that `wanted` sets. */
function within(live: unknown, wanted: unknown): unknown {
  if (Array.isArray(live) && Array.isArray(wanted))
    return live.map((item, index) => within(item, wanted[index] ?? item));
  if (!isRecord(live) || !isRecord(wanted)) return live;
  return Object.fromEntries(
    Object.keys(wanted).map((key) => [key, within(fieldAt(live, [key]), wanted[key])]),
  );
}

/** A dry run shows the change exactly. Where it is refused, the two manifests are compared. */
async function writeOf(
  { client }: Cluster,
  target: Target,
  old: Target | undefined,
): Promise<{ isNew: boolean; fields: FieldChange[] }> {
  const { resource, ref, object } = target;
  const live = await unless([404], client.get(resource, ref));
  if (!live) return { isNew: true, fields: highlightsOf(object) };
  const sent = await objectToSend(client, target);
  if (!sent) return { isNew: false, fields: [] };
  const tried = await attempt(() =>
    client.apply(resource, withField(sent, ['metadata', 'resourceVersion'], undefined), {
      dryRun: true,
      fieldManager: FIELD_MANAGER.applier,
    }),
  );
  if (tried.known) return { isNew: false, fields: fieldChanges(live, tried.value) };
  return {
    isNew: false,
    fields: old ? fieldChanges(old.object, object) : fieldChanges(within(live, sent) as KubeObject, sent),
  };
}

function withoutVersion({ group, kind, namespace, name }: ObjectRef): ObjectRef {
  return { group, kind, namespace, name };
}

async function newDefaultCr(
  cluster: Cluster,
  manifest: Manifest,
  targets: readonly Target[],
): Promise<ObjectRef[]> {
  const template = isDefaultCrDue(manifest) ? defaultCrOf(manifest.status?.installed) : undefined;
  if (!template) return [];
  const shipped = [...crdsAmong(targets.map(({ object }) => object)), template] as Unstructured[];
  const { targets: placed } = await planApply(shipped, (type) => cluster.discovery.served(type));
  const at = placed.find(({ ref }) => !isCrd(ref))?.ref;
  return at && !(await cluster.live.get(at)) ? [withoutVersion(at)] : [];
}

async function forecastWrites(
  cluster: Cluster,
  changed: readonly Target[],
  old: ReadonlyMap<string, Target>,
  replaced: ReadonlySet<string>,
): Promise<Pick<Forecast, 'add' | 'change'>> {
  const writes = await mapParallel(changed, async (target) => {
    const key = refKey(target.ref);
    const { isNew, fields } = await writeOf(cluster, target, old.get(key));
    return {
      isNew,
      write: { ...withoutVersion(target.ref), fields, replace: replaced.has(key) || undefined },
    };
  });
  return {
    add: inReviewOrder(writes.filter(({ isNew }) => isNew).map(({ write }) => write)),
    change: inReviewOrder(
      writes.filter(({ isNew, write }) => !isNew && write.fields.length > 0).map(({ write }) => write),
    ),
  };
}

async function forecastDeletions(
  { cluster, manifests, write }: Setting,
  upgraded: Manifest,
  targets: readonly Target[],
  replaced: readonly ObjectRef[],
): Promise<Pick<Forecast, 'delete' | 'retain' | 'blockers' | 'notes'>> {
  const { refs, rules } = goingInPrune(
    upgraded,
    targets.map(({ ref }) => ref),
    manifests,
  );
  const dropped = (await findApplied(refs, cluster.live)).filter(
    (object) => !rules.staying.has(objectKey(object)),
  );
  const pruning = await foresee(cluster, dropped, rules);
  const old = (await mapParallel(replaced, (ref) => cluster.live.get(ref))).filter(
    (object) => object !== undefined,
  );
  const replacing = await foresee(cluster, old, replacementRules(upgraded));
  const [pruned, again] = [listsOf(pruning.disposal, write), listsOf(replacing.disposal, write)];
  return {
    delete: [
      ...pruned.delete,
      ...again.delete.map((item) => ({ ...item, replace: !item.collectedAfter || undefined })),
    ],
    retain: [...pruned.retain, ...again.retain],
    blockers: pruning.disposal.blockers.map((blocker) => ({
      ...refOf(blocker.object),
      reason: blockerReason(blocker),
    })),
    notes: [...new Set([...pruning.notes, ...replacing.notes])],
  };
}

function withStatus(manifest: Manifest, change: Partial<ManifestStatus>): Manifest {
  return { ...manifest, status: { state: '', ...manifest.status, ...change } };
}

type Fetcher = Pick<ManifestFetcher, 'stored'>;

async function forecastUpgrade(
  setting: Setting,
  offer: Offer,
  next: LoadedRelease,
  fetcher: Fetcher,
): Promise<Forecast> {
  const { cluster, manifests } = setting;
  const stored = (installed: Installed | undefined): Promise<LoadedRelease | undefined> =>
    loadInstalled({ cluster, fetcher }, installed);
  const previous = await stored(offer.manifest.status?.installed);
  const before = previous ? targetsOf(previous, offer.manifest) : [];
  const former = await readFormerInventory(setting.home, offer.manifest, cluster.live);
  const manifest = previous
    ? withStatus(offer.manifest, inventoryWith(offer.manifest, before))
    : (former ?? offer).manifest;
  const old = new Map(before.map((target) => [refKey(target.ref), target]));
  const changed = (all: readonly Target[]): Target[] =>
    all.filter(({ ref, object }) => !sameJson(object, old.get(refKey(ref))?.object));

  const untried: ObjectRef[] = [];
  // A dry run needs the right to write.
  const isForbidden = ({ ref, error }: Failure): boolean => isForbiddenUser(error) && untried.push(ref) > 0;
  const review = { next: following(previous, next), previous, changed, claims: new ClaimRegistry(stored) };
  const { targets, found, rejection, migrations } = await reviewRelease(
    cluster,
    manifest,
    manifests,
    review,
    isForbidden,
  );
  const replaced = found.blockedUpdates
    .filter((update) => isReplaced(update, offer.release))
    .map(({ ref }) => ref);
  const upgraded = withStatus(manifest, { installed: next.installed, ...inventoryWith(manifest, targets) });
  const { add, change } = await forecastWrites(cluster, changed(targets), old, keysOf(replaced));
  const deletions = await forecastDeletions(setting, upgraded, targets, replaced);
  return {
    holds: rejection ? [problemText(rejection.report)] : [],
    add: [...add, ...(await newDefaultCr(cluster, upgraded, targets))],
    change,
    ...deletions,
    notes: [
      ...(found.misfits.length > 0 ? [explainMisfits(found.misfits)] : []),
      ...found.doubts,
      ...migrations.map(
        ({ live, to }) =>
          `the objects of ${live.metadata.name} are first migrated to ${to}, unless one would lose a field.`,
      ),
      ...(untried.length === 0
        ? []
        : [
            `you may not make dry runs of ${counted(untried.length, 'object')}, so the API server has not judged ${them(untried)}.`,
          ]),
      ...deletions.notes,
    ],
  };
}

export async function planUpgrade(
  setting: Setting,
  offer: Offer,
  { digest, images, objects }: Pick<RawManifest, 'digest' | 'images' | 'objects'>,
  fetcher: Fetcher,
): Promise<PlanReport> {
  const { manifest, release } = offer;
  const from = manifest.status?.installed?.version;
  const isUndone = manifestOf(setting, moduleOf(manifest))?.spec?.removing;
  const found = await attempt(async () =>
    forecastUpgrade(
      setting,
      offer,
      await load({ ...release, digest, images }, objects, setting.cluster),
      fetcher,
    ),
  );
  const { holds, notes, ...lists } = found.known
    ? found.value
    : forecast({ holds: [sentence(found.reason)] });
  return reportOfPlan(
    {
      module: moduleOf(manifest),
      action: from === undefined ? 'install' : 'upgrade',
      from,
      to: release.version,
    },
    {
      holds: [...standstills(setting, manifest), ...offer.holds, ...holds],
      ...lists,
      notes: [
        ...(isUndone ? ['it is being removed, and this is what enabling it again would do.'] : []),
        ...offer.notes,
        ...notes,
      ],
    },
  );
}
