// Going back to an earlier version: the hold on a downgrade, and the advice to roll back.
import type { Manifest, Release } from '../../../api/kinds.ts';
import { isRemoving, moduleOf, releaseOf, wantedRelease } from '../../../api/manifest.ts';
import { LABEL } from '../../../api/names.ts';
import { sameJson } from '../../../base/json.ts';
import { downgradeRemedy, isHeldDowngrade, pinCommand } from '../../../catalogue/versions.ts';
import { mostUrgent, type Report, stateOf } from './report.ts';

// Decided here too, and not only by the upgrade gates, because only this reconciler knows for sure what is installed.
function isHeld({ spec, status }: Manifest): boolean {
  const { version: to, pinned, mandatory } = spec ?? {};
  const from = status?.installed?.version;
  return isHeldDowngrade({
    from,
    to,
    pinned: pinned !== undefined,
    mandatory,
    withdrawn: spec?.withdrawn === from,
  });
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
  const remedy = downgradeRemedy(moduleOf(manifest), offered, manifest.metadata.namespace);
  return { reason: 'DowngradeHeld', message, ...remedy };
}

/** How to go back to the last version that was Ready, where these reports show that another one is in trouble. */
export function rollbackAdvice(reports: readonly Report[], manifest: Manifest): Report | undefined {
  const { metadata, spec, status } = manifest;
  const [good, reason] = [status?.lastReadyVersion, mostUrgent(reports)];
  const inTrouble = stateOf(reason) === 'Error' || reason === 'UpgradeHeld' || reason === 'WaitingForManager';
  if (!inTrouble || good === undefined || isRemoving(manifest) || reports.some(({ command }) => command))
    return undefined;
  // A pin alone would keep the new patches, and with them perhaps the new version's image.
  const message = sameJson(spec?.patches, status?.lastReadyPatches)
    ? ''
    : `Its patches have changed since it was Ready; status.lastReadyPatches of Manifest ${metadata.name} has those to put back.`;
  const advice = { reason: 'Ready', message } as const;
  if (good === spec?.version) return advice;
  const aim = `${good === status?.installed?.version ? 'To stay on' : 'To go back to'} ${good}, which was Ready`;
  return spec?.mandatory
    ? { ...advice, remedy: `${aim}, set it as the ModuleReleaseMeta's mandatory version.` }
    : { ...advice, remedy: `${aim}, run`, command: pinCommand(moduleOf(manifest), good, metadata.namespace) };
}

/** A status message without the remedy that `rollbackAdvice` puts at its end. */
export function withoutRollbackAdvice(message: string | undefined): string | undefined {
  return message?.replace(/ (To stay on|To go back to) \S+, which was Ready, .*$/s, '');
}
