// The way back from a version that does not work.
import type { Manifest } from '../../../api/kinds.ts';
import { isRemoving, moduleOf } from '../../../api/manifest.ts';
import { sameJson } from '../../../base/json.ts';
import { pinCommand } from './downgrade.ts';
import { type Report, stateOf } from './report.ts';

/** Adds the command that pins the last version that was Ready, where another one is in trouble. */
export function withWayBack(report: Report, manifest: Manifest): Report {
  const { metadata, spec, status } = manifest;
  const good = status?.lastReadyVersion;
  const inTrouble =
    stateOf(report) === 'Error' || report.reason === 'UpgradeHeld' || report.reason === 'WaitingForManager';
  if (!inTrouble || good === undefined || isRemoving(manifest) || report.message.includes(' --version '))
    return report;
  // A pin alone would keep them, and with them perhaps the new version's image.
  const patches = sameJson(spec?.patches, status?.lastReadyPatches)
    ? ''
    : ` Its patches have changed since it was Ready; status.lastReadyPatches of Manifest ${metadata.name} has those to put back.`;
  if (good === spec?.version) return { ...report, message: report.message + patches };
  const aim = good === status?.installed?.version ? 'To stay on' : 'To go back to';
  const how = spec?.mandatory
    ? "set it as the ModuleReleaseMeta's mandatory version."
    : `run: ${pinCommand(moduleOf(manifest), good, metadata.namespace)}`;
  return { ...report, message: `${report.message}${patches} ${aim} ${good}, which was Ready, ${how}` };
}
