// Manifests that Lifecycle Manager wrote. Their spec is the only record of what it installed.
import type { Manifest, ManifestStatus, ModuleTemplate, Release } from '../../../api/kinds.ts';
import {
  defaultCrOf,
  inventoryOf,
  isInherited,
  ownsDefaultCr,
  wantedRelease,
} from '../../../api/manifest.ts';
import { LABEL, MODULE_NAMESPACE } from '../../../api/names.ts';
import { refOf, splitApiVersion } from '../../../api/object.ts';
import { releaseOfTemplate } from '../../../catalogue/resolve.ts';

/** Until this is false, the spec must stay as Lifecycle Manager left it. */
export function awaitsTakeover(manifest: Manifest): boolean {
  return isInherited(manifest) && inventoryOf(manifest).length > 0 && !manifest.status?.installed;
}

function inheritedRelease(manifest: Manifest, template: ModuleTemplate | undefined): Release {
  const own = wantedRelease(manifest);
  return template ? { ...releaseOfTemplate(template), component: own.component } : own;
}

/** `template` is that of the Manifest's version. `namespaced` is the scope of the default CR's kind. */
export function inheritedStatus(
  manifest: Manifest,
  template: ModuleTemplate | undefined,
  namespaced: boolean,
): Partial<ManifestStatus> {
  const { metadata, spec, status } = manifest;
  const installed = {
    ...inheritedRelease(manifest, template),
    digest: '',
    channel: metadata.labels?.[LABEL.channel],
  };
  const defaultCr = ownsDefaultCr(manifest) ? defaultCrOf(wantedRelease(manifest)) : undefined;
  const known = { installed, lastReadyVersion: status?.state === 'Ready' ? spec?.version : undefined };
  if (!defaultCr) return known;

  const namespace = namespaced ? defaultCr.metadata.namespace || MODULE_NAMESPACE : '';
  // One that was made and that a user has deleted since is not made again.
  const made = status?.conditions?.some(
    (condition) => condition.type === 'ModuleCR' && condition.status === 'True',
  );
  const place = { ...refOf(defaultCr), ...splitApiVersion(defaultCr.apiVersion), namespace };
  return { ...known, defaultResource: { ...place, enabling: made ? (spec?.enabling ?? 0) : undefined } };
}
