// What `list` and `history` show. Their keys are those of `-o json`.

import type { HistoryEntry, Kyma, Manifest, ModuleReleaseMeta } from '../api/kinds.ts';
import { moduleOf } from '../api/manifest.ts';
import { table } from '../text/table.ts';

export interface ListedModule {
  name: string;
  /** Null where it is not installed. */
  installed: string | null;
  state: string | null;
  /** The version that each channel offers. */
  channels: Record<string, string>;
  mandatory?: string;
}

/** `manifests` is missing for those who cannot read them. The Kyma's status then says what is installed. */
export function listModules(
  metas: readonly ModuleReleaseMeta[],
  kyma: Kyma | undefined,
  manifests?: readonly Manifest[],
): ListedModule[] {
  const reported = kyma?.status?.modules ?? [];
  const names = new Set([
    ...metas.map(({ metadata }) => metadata.name),
    ...reported.map(({ name }) => name),
    ...(manifests ?? []).map(moduleOf),
  ]);
  return [...names].toSorted().map((name) => {
    const { spec } = metas.find(({ metadata }) => metadata.name === name) ?? {};
    const [status, manifest] = [
      reported.find((module) => module.name === name),
      manifests?.find((one) => moduleOf(one) === name),
    ];
    return {
      name,
      installed: (manifest ? manifest.status?.installed?.version : status?.version) ?? null,
      state: (status?.state ?? manifest?.status?.state) || null,
      channels: Object.fromEntries((spec?.channels ?? []).map(({ channel, version }) => [channel, version])),
      mandatory: spec?.mandatory?.version,
    };
  });
}

export function listLines(modules: readonly ListedModule[]): string[] {
  if (modules.length === 0) return ['The catalogue has no modules. See modwarden publish --help.'];
  const rows = modules.map(({ name, installed, state, channels, mandatory }) => {
    const offers = Object.entries({ ...channels, ...(mandatory && { '(mandatory)': mandatory }) });
    return [name, installed ?? '-', state ?? '-', offers.map((offer) => offer.join(' ')).join(', ') || '-'];
  });
  return table([['MODULE', 'INSTALLED', 'STATE', 'CHANNELS'], ...rows]);
}

export function historyLines(history: readonly HistoryEntry[]): string[] {
  if (history.length === 0) return ['Nothing has been recorded for it yet.'];
  const rows = history.map(({ time, action, from = '-', to, cause, result, message }) => [
    time,
    action,
    from,
    to,
    cause,
    message ? `${result}: ${message}` : result,
  ]);
  return table([['TIME', 'ACTION', 'FROM', 'TO', 'CAUSE', 'RESULT'], ...rows]);
}
