// A release, read and made ready to apply.
import { isWebhookConfiguration } from '../../../api/inventory.ts';
import type { Installed, Manifest } from '../../../api/kinds.ts';
import { isDefaultPlace, releaseOf, targetNamespaceOf } from '../../../api/manifest.ts';
import { refKey, type Unstructured } from '../../../api/object.ts';
import { localiseImages } from '../../../apply/decide/images.ts';
import { mirrorImages } from '../../../apply/decide/mirrors.ts';
import { explainMisplaced } from '../../../apply/decide/misplaced.ts';
import { type Plan, planApply, type Target } from '../../../apply/decide/plan.ts';
import { applyPatches } from '../../../apply/patches/apply.ts';
import { type Ignoring, withIgnored } from '../../../apply/patches/ignore.ts';
import { sameJson } from '../../../base/json.ts';
import type { Cluster } from '../../../kube/cluster.ts';
import { InputError } from '../../../problems/errors.ts';
import type { ManifestFetcher } from '../../../sources/fetcher.ts';
import type { Report } from '../decide/report.ts';

export interface LoadedRelease {
  installed: Installed;
  objects: readonly Unstructured[];
  plan: Plan;
  /** Set where it lands in another namespace than its makers intend. */
  misplaced?: Report;
}

export async function load(
  installed: Installed,
  objects: readonly Unstructured[],
  { discovery }: Cluster,
): Promise<LoadedRelease> {
  const targetNamespace = targetNamespaceOf(installed);
  const patched = applyPatches(localiseImages(objects, installed.images), installed.patches, targetNamespace);
  const { manager } = installed;
  const isManager = ({ kind, metadata }: Unstructured): boolean =>
    kind === manager?.kind && metadata.name === manager.name;
  if (objects.some(isManager) && !patched.some(isManager)) {
    throw new InputError(
      `its patches rename or delete the manager, ${manager?.kind} ${manager?.name}. Take that out of them.`,
    );
  }
  const plan = await planApply(
    mirrorImages(patched, installed.imageMirrors),
    (type) => discovery.served(type),
    targetNamespace,
  );
  const astray = explainMisplaced(patched, targetNamespace);
  return { installed, objects, plan, misplaced: astray && { ...astray, reason: 'WrongNamespace' } };
}

function contentOf(installed: Installed): unknown {
  return [installed.digest, installed.images, releaseOf(installed)];
}

export function isLoaded(
  loaded: LoadedRelease | undefined,
  installed: Installed | undefined,
): loaded is LoadedRelease {
  return Boolean(loaded && installed && sameJson(contentOf(loaded.installed), contentOf(installed)));
}

/** A manifest may ship the default CR as well. Applying it would update it, and bring it back once deleted. */
export function ignoringIn({ installed, plan }: LoadedRelease, manifest: Manifest): Ignoring {
  const withIt = { ...manifest, status: { state: '' as const, ...manifest.status, installed } };
  return withIgnored(
    plan.targets.filter(({ ref }) => !isDefaultPlace(withIt, ref)),
    manifest.spec?.ignore,
  );
}

export function targetsOf(loaded: LoadedRelease, manifest: Manifest): Target[] {
  return ignoringIn(loaded, manifest).targets;
}

/** Tells the webhook configurations of a release what they were in the one before. */
export function following(previous: LoadedRelease | undefined, next: LoadedRelease): LoadedRelease {
  const old = new Map(
    previous?.plan.targets
      .filter(({ ref }) => isWebhookConfiguration(ref))
      .map(({ ref, object }) => [refKey(ref), object]),
  );
  const targets = next.plan.targets.map((target) =>
    old.has(refKey(target.ref)) ? { ...target, previous: old.get(refKey(target.ref)) } : target,
  );
  return { ...next, plan: { ...next.plan, targets } };
}

/** The installed release: `known` where that is still it, and otherwise from the manifest store. */
export async function loadInstalled(
  { cluster, fetcher }: { cluster: Cluster; fetcher: Pick<ManifestFetcher, 'stored'> },
  installed: Installed | undefined,
  known?: LoadedRelease,
): Promise<LoadedRelease | undefined> {
  const same = isLoaded(known, installed) ? known : undefined;
  if (!installed?.digest || (same && same.plan.waitingFor === undefined)) return same;
  const objects = same?.objects ?? (await fetcher.stored(installed.digest));
  // A kind that the API server no longer has makes this release unusable, but must not keep the next one out.
  return objects && load(installed, objects, cluster).catch(() => undefined);
}
