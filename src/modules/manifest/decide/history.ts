// A module's history: what was installed when and why, and what was held.

import { timestamp } from '../../../api/conditions.ts';
import type { HistoryEntry, Installed, Manifest, Release, State } from '../../../api/kinds.ts';
import { isRemoving, isUnmanaging, releaseOf, wantedRelease } from '../../../api/manifest.ts';
import { LABEL } from '../../../api/names.ts';
import { sameJson } from '../../../base/json.ts';
import { isDowngrade } from '../../../catalogue/versions.ts';
import { type Problem, problemText } from '../../../problems/problem.ts';
import { oneLine } from '../../../text/wording.ts';

const KEPT = 20;
const MESSAGE_LENGTH = 300;

function causeOf({ metadata, spec, status }: Manifest, next: Release): string {
  const { installed } = status ?? {};
  if (installed && installed.version === next.version) {
    if (!sameJson(installed.patches, next.patches)) return 'its patches changed';
    return sameJson(installed.imageMirrors, next.imageMirrors)
      ? 'its template changed'
      : 'the image mirrors changed';
  }
  if (installed && spec?.withdrawn === installed.version) return `${installed.version} was withdrawn`;
  if (spec?.mandatory) return 'it is mandatory';
  return spec?.pinned === undefined
    ? `channel ${metadata.labels?.[LABEL.channel] ?? spec?.channel ?? ''}`.trim()
    : 'its entry pins it';
}

function actionOf(from: string | undefined, to: string | undefined): string {
  if (from === undefined) return 'install';
  if (from === to) return 'change';
  return isDowngrade(from, to) ? 'rollback' : 'upgrade';
}

function entryFor(manifest: Manifest, next: Release, now: Date): Omit<HistoryEntry, 'result'> {
  const [from, to = ''] = [manifest.status?.installed?.version, next.version];
  return { time: timestamp(now), action: actionOf(from, to), from, to, cause: causeOf(manifest, next) };
}

/** Once this release is recorded as the installed one. Fetching the same one again is no news. */
export function historyAfterRelease(
  manifest: Manifest,
  next: Installed,
  now: Date,
): HistoryEntry[] | undefined {
  const { history, installed } = manifest.status ?? {};
  if (
    installed &&
    (installed.digest === ''
      ? installed.version === next.version
      : installed.digest === next.digest && sameJson(releaseOf(installed), releaseOf(next)))
  )
    return history;
  const earlier = (history ?? []).map((entry) =>
    entry.result === 'Processing' ? { ...entry, result: 'Superseded' } : entry,
  );
  return [...earlier, { ...entryFor(manifest, next, now), result: 'Processing' }].slice(-KEPT);
}

type Said = Problem & { state: State };

const KEEPS_RELEASE_OUT = /Held$|^(ManifestUnavailable|PatchFailed|ApplyFailed)$/;

/** Once these are reported. A release keeps the result Ready, whatever befalls it later. */
export function historyAfterReport(
  manifest: Manifest,
  reports: readonly Said[],
  now: Date,
): HistoryEntry[] | undefined {
  const { history = [], installed } = manifest.status ?? {};
  if (isRemoving(manifest) || isUnmanaging(manifest)) return manifest.status?.history;
  const wanted = wantedRelease(manifest);
  const isWaiting = !installed || !sameJson(releaseOf(installed), wanted);
  const hold = isWaiting ? reports.find(({ reason }) => KEEPS_RELEASE_OUT.test(reason)) : undefined;
  const brief = (report: Said | undefined): string | undefined =>
    report && oneLine(problemText(report), MESSAGE_LENGTH);

  const own = reports.filter((report) => report !== hold);
  const worst = (['Error', 'Processing', 'Warning'] as const)
    .map((state) => own.find((report) => report.state === state))
    .find(Boolean);
  const open = history.findLast(({ action }) => action !== 'hold');
  // While another release is being fetched, the reports are about that one.
  const isSettling = open && open.result !== 'Ready' && (!isWaiting || hold);
  const message = worst?.state === 'Processing' ? undefined : brief(worst);
  const all = history.map((entry) =>
    entry === open && isSettling ? { ...entry, result: worst?.state ?? 'Ready', message } : entry,
  );

  if (hold) {
    const outcome = {
      action: 'hold',
      result: hold.reason.endsWith('Held') ? 'Held' : 'Error',
      message: brief(hold),
    };
    // One entry stands for a hold, however long it lasts and whatever else comes to hold it.
    const last = all.at(-1);
    const same = last?.action === 'hold' && last.to === wanted.version ? all.pop() : undefined;
    all.push({ ...(same ?? entryFor(manifest, wanted, now)), ...outcome });
  }
  return all.length === 0 ? undefined : all.slice(-KEPT);
}
