// An older operator may not read what a newer one wrote, so only a pin takes a module back.
import type { Manifest, Release } from '../../../api/kinds.ts';
import { isRemoving, moduleOf, releaseOf, wantedRelease } from '../../../api/manifest.ts';
import { DEFAULT_NAMESPACE, LABEL } from '../../../api/names.ts';
import { sameJson } from '../../../base/json.ts';
import { isDowngrade } from '../../../catalogue/versions.ts';
import type { Report } from './report.ts';

export function pinCommand(
  module: string,
  version: string | undefined,
  namespace: string = DEFAULT_NAMESPACE,
): string {
  return `modwarden enable ${module} --version ${version}${namespace === DEFAULT_NAMESPACE ? '' : ` -n ${namespace}`}`;
}

/** It ends in the command, with nothing after it that could be copied along. */
export function howToPin(module: string, version: string | undefined, namespace?: string): string {
  return `To go back, pin it: ${pinCommand(module, version, namespace)}`;
}

function isHeld({ spec, status }: Manifest): boolean {
  return (
    spec?.pinned === undefined && !spec?.mandatory && isDowngrade(status?.installed?.version, spec?.version)
  );
}

/** The channel that last offered the installed version. */
export function followedChannel({ metadata, spec, status }: Manifest): string | undefined {
  return status?.installed?.version === spec?.version
    ? metadata.labels?.[LABEL.channel]
    : status?.installed?.channel;
}

/** The release to work towards: the wanted one, unless that is a step back. */
export function targetRelease(manifest: Manifest): Release {
  const installed = manifest.status?.installed;
  return installed && isHeld(manifest) ? releaseOf(installed) : wantedRelease(manifest);
}

export function reportDowngrade(manifest: Manifest): Report | undefined {
  if (!isHeld(manifest) || isRemoving(manifest)) return undefined;
  const [offered, installed] = [manifest.spec?.version, manifest.status?.installed?.version];
  const to = manifest.metadata.labels?.[LABEL.channel];
  const waiting = sameJson(manifest.spec?.patches, manifest.status?.installed?.patches)
    ? ''
    : ` Its changed patches wait too, until ${installed} is pinned or the channel moves up.`;
  // Programs written for Lifecycle Manager look for these words.
  const skew = `ignore channel skew (from ${followedChannel(manifest) ?? to} to ${to})`;
  const message = `${skew}, as a higher version (${installed}) than ${offered} is installed, and stays.${waiting}`;
  return {
    reason: 'DowngradeHeld',
    message: `${message} ${howToPin(moduleOf(manifest), offered, manifest.metadata.namespace)}`,
  };
}
