// The lifecycle of one module. Each step follows from the record and from what was just observed, so the
// work resumes wherever it was interrupted. Nothing here reads or writes a cluster.
import { isNamespace, removalRank } from '../../../api/inventory.ts';
import type { InventoryEntry, Manifest, ManifestStatus } from '../../../api/kinds.ts';
import { defaultCrOf, isForced, isRemoving, ownsDefaultCr } from '../../../api/manifest.ts';
import { hasFinalizer, isTerminating, kindOf, type KubeObject } from '../../../api/object.ts';
import { sameJson } from '../../../base/json.ts';
import type { Known } from '../../../problems/errors.ts';
import type { Retained } from '../../../protection/disposal.ts';
import { asForced, blockersIn, type Usage } from '../../../protection/usage.ts';

export type LifecycleProgress = Pick<ManifestStatus, 'defaultResource' | 'teardown'>;

export type Wait =
  | { for: 'dependants'; manifests: Manifest[] }
  | { for: 'users'; blockers: KubeObject[]; usage: Usage }
  | { for: 'default-cr'; defaultCr: KubeObject; blockers: KubeObject[]; usage: Usage }
  | { for: 'deletions'; objects: KubeObject[] };

type RecordOrHold =
  | { do: 'record'; progress: LifecycleProgress }
  | { do: 'hold'; reason: string; cause?: unknown };

export type InstallStep =
  | RecordOrHold
  | { do: 'nothing' }
  | { do: 'await-old-default-cr'; defaultCr: KubeObject }
  | { do: 'create-default-cr'; at: InventoryEntry };

export type RemovalStep =
  | RecordOrHold
  | { do: 'wait'; wait: Wait }
  /** Objects that are deleted for what they were seen to be, and so only while they are unchanged. */
  | { do: 'delete-unchanged'; objects: KubeObject[] }
  | { do: 'delete-shipped'; objects: KubeObject[] }
  | { do: 'finish'; namespaces: KubeObject[]; retained: Retained[] };

export interface InstallObservation {
  /** The whole manifest is in the cluster. */
  applied: boolean;
  managerAvailable: boolean;
  /** Where the template's default CR goes; undefined while nothing serves its kind. */
  place?: InventoryEntry;
  /** The object at the recorded place, or else at the template's. */
  live?: KubeObject;
}

export interface RemovalObservation {
  usage: Usage;
  /** What is left of the inventory, except what stays. Read only once the manager's teardown has begun. */
  remaining: KubeObject[];
  retained: Retained[];
  /** Set where the operator keeps making its objects again: those of its CRDs that have such objects, and may go. */
  refilledCrds?: KubeObject[];
  /** The modules that require this one. */
  dependants?: Manifest[];
}

/** What is kept applied and upgraded. Only teardown narrows it. A blocker or a failed list does not. */
export function repairScope(manifest: Manifest): 'everything' | 'manager' | 'nothing' {
  if (!isRemoving(manifest)) return 'everything';
  const { installed, teardown } = manifest.status ?? {};
  if (!installed || teardown === 'Manager') return 'nothing';
  return teardown === 'Objects' ? 'manager' : 'everything';
}

/** Whether its webhooks are still repaired, and may refuse what the removal does. */
export function keepsItsHooks(manifest: Manifest): boolean {
  return manifest.status?.teardown === undefined && !isForced(manifest);
}

export function isDefaultCrDue(manifest: Manifest): boolean {
  const { installed, defaultResource } = manifest.status ?? {};
  const made =
    defaultResource?.enabling !== undefined && defaultResource.enabling === manifest.spec?.enabling;
  return ownsDefaultCr(manifest) && defaultCrOf(installed) !== undefined && !made;
}

export function madeDefaultCr(
  manifest: Manifest,
  { group, version, kind, namespace, name }: InventoryEntry,
): LifecycleProgress {
  return { defaultResource: { group, version, kind, namespace, name, enabling: manifest.spec?.enabling } };
}

function record(progress: LifecycleProgress): RecordOrHold {
  return { do: 'record', progress };
}

export function nextInstallStep(manifest: Manifest, observed: Known<InstallObservation>): InstallStep {
  const { teardown, defaultResource: recorded, installed } = manifest.status ?? {};
  if (teardown) return record({ teardown: undefined });
  if (!isDefaultCrDue(manifest)) return { do: 'nothing' };
  if (!observed.known) return { do: 'hold', reason: observed.reason, cause: observed.cause };

  const { applied, managerAvailable, place, live } = observed.value;
  const at = recorded ?? place;
  if (live && isTerminating(live)) return { do: 'await-old-default-cr', defaultCr: live };
  if (live && at) return record(madeDefaultCr(manifest, at));
  if (!applied || !place) return { do: 'nothing' };
  // A finalizer that no running manager could release must not be put on.
  if (installed?.managerFinalizer !== undefined && !managerAvailable) return { do: 'nothing' };
  // The place is recorded first, so that a crash after the create cannot leave a CR that nobody knows of.
  return sameJson(recorded, place)
    ? { do: 'create-default-cr', at: place }
    : record({ defaultResource: place });
}

/** The default CR goes once no user's object needs it, and its finalizer is the manager's to release. */
function removeDefaultCr({ status }: Manifest, defaultCr: KubeObject, usage: Usage): RemovalStep {
  const { moduleCrs, associated, referrers, volumes } = usage;
  if (isTerminating(defaultCr)) {
    return {
      do: 'wait',
      wait: { for: 'default-cr', defaultCr, blockers: [...moduleCrs, ...associated], usage },
    };
  }
  const finalizer = status?.installed?.managerFinalizer;
  const guarded = finalizer !== undefined && hasFinalizer(defaultCr, finalizer);
  const holding = [moduleCrs, guarded ? [] : associated, referrers, volumes].some(
    (objects) => objects.length > 0,
  );
  if (holding) return { do: 'wait', wait: { for: 'users', blockers: blockersIn(usage), usage } };

  const recorded = status?.defaultResource;
  if (recorded && recorded.deletedUid === undefined) {
    return record({ defaultResource: { ...recorded, deletedUid: defaultCr.metadata.uid } });
  }
  return { do: 'delete-unchanged', objects: [defaultCr] };
}

/**
 * A manager's finalizer cannot tell the module's own associated resources from its users'. Where only those
 * are left, teardown begins with them while the default CR is still terminating, or each would wait for the other.
 */
function unblockDefaultCr({ status }: Manifest, usage: Usage): RemovalStep | undefined {
  const { defaultCr, ownAssociated } = usage;
  const begun = status?.teardown === 'Objects';
  if (!defaultCr || !isTerminating(defaultCr) || (!begun && ownAssociated.length === 0)) return undefined;
  if (!begun) return record({ teardown: 'Objects' });
  const objects = ownAssociated.filter((object) => !isTerminating(object));
  if (objects.length > 0) return { do: 'delete-unchanged', objects };
  return { do: 'wait', wait: { for: 'default-cr', defaultCr, blockers: [], usage } };
}

/** First go the operator's own objects, while the manager still runs, and then the inventory, rank by rank. */
function tearDown(
  { status }: Manifest,
  { usage, remaining, retained, refilledCrds }: RemovalObservation,
): RemovalStep {
  // A terminating CRD takes no new objects, and the manager is still there to release the old ones.
  const crds = refilledCrds?.filter((crd) => !isTerminating(crd)) ?? [];
  if (crds.length > 0 && status?.teardown) return { do: 'delete-shipped', objects: crds };
  const own = refilledCrds ? usage.operatorOwned.filter(isTerminating) : usage.operatorOwned;
  const needManager = [
    ...own,
    ...usage.lingering.filter((object) => !refilledCrds || isTerminating(object)),
    ...(refilledCrds ?? []),
  ];
  const phase = needManager.length > 0 ? 'Objects' : 'Manager';
  if (status?.teardown !== phase) return record({ teardown: phase });

  const first = Math.min(...new Set(remaining.map(removalRank)));
  const batch =
    phase === 'Objects' ? needManager : remaining.filter((object) => removalRank(object) === first);
  // Namespaces are not waited for: nothing comes after them, and their deletion needs nothing from us.
  if (batch.every((object) => isNamespace(kindOf(object))))
    return { do: 'finish', namespaces: batch, retained };

  const objects = (phase === 'Objects' ? own : batch).filter((object) => !isTerminating(object));
  if (objects.length === 0) return { do: 'wait', wait: { for: 'deletions', objects: batch } };
  return { do: phase === 'Objects' ? 'delete-unchanged' : 'delete-shipped', objects };
}

/** Force skips the waits for users' objects. The default CR's finalizer is still the manager's to release. */
export function skipsWaits(manifest: Manifest, { defaultCr }: Usage): boolean {
  return isForced(manifest) && !(defaultCr && isTerminating(defaultCr));
}

export function nextRemovalStep(manifest: Manifest, observed: Known<RemovalObservation>): RemovalStep {
  if (!manifest.status?.installed) return { do: 'finish', namespaces: [], retained: [] };
  if (!observed.known) return { do: 'hold', reason: observed.reason, cause: observed.cause };

  const { dependants = [] } = observed.value;
  if (dependants.length > 0) {
    return manifest.status.teardown
      ? record({ teardown: undefined })
      : { do: 'wait', wait: { for: 'dependants', manifests: dependants } };
  }
  const counted = observed.value.usage;
  const usage = skipsWaits(manifest, counted) ? asForced(counted) : counted;
  const blockers = blockersIn(usage);
  if (!usage.defaultCr && blockers.length === 0) return tearDown(manifest, { ...observed.value, usage });
  const ownDeletion = blockers.length === 0 ? unblockDefaultCr(manifest, usage) : undefined;
  if (ownDeletion) return ownDeletion;
  // Someone needs the manager again, so repair resumes.
  if (manifest.status.teardown) return record({ teardown: undefined });
  if (usage.defaultCr) return removeDefaultCr(manifest, usage.defaultCr, usage);
  return { do: 'wait', wait: { for: 'users', blockers, usage } };
}
