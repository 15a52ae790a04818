// Why a module does not get the release that the catalogue offers.
import type { Kyma, Manifest, ModuleReleaseMeta, State } from '../../../api/kinds.ts';
import type { Resolved } from '../../../catalogue/resolve.ts';
import { isDowngrade } from '../../../catalogue/versions.ts';
import { barrierOf } from '../../../catalogue/visibility.ts';
import { howToPin, pinCommand } from '../../manifest/decide/downgrade.ts';
import type { WindowState } from './maintenance.ts';

export interface Hold {
  /** Missing where the module keeps the state that it has. */
  state?: State;
  message: string;
  maintenance?: boolean;
}

export interface Candidate {
  kyma: Kyma;
  module: string;
  meta?: ModuleReleaseMeta;
  offer: Resolved;
  current?: Manifest;
  pinned: boolean;
  /** Undefined where there is no maintenance policy. */
  window?: WindowState;
}

/** The version that a module had when it was let go of. Only the Kyma's status remembers it. */
export function unmanagedVersion(kyma: Kyma, module: string): string | undefined {
  const reported = kyma.status?.modules?.find(({ name }) => name === module);
  return reported?.manifest ? undefined : reported?.version;
}

function awaitWindow({ kyma, module, offer, window }: Candidate, installed: string): Hold | undefined {
  if (window?.open) return undefined;
  const { version } = offer.release;
  const now = `To upgrade now, set spec.skipMaintenanceWindows, or run: ${pinCommand(module, version, kyma.metadata.namespace)}`;
  if (window?.until) {
    const opens = window.until.toISOString().replace('.000', '');
    const message = `waiting for next maintenance window to update module version to ${version}; it opens at ${opens}. ${now}`;
    return { maintenance: true, message };
  }
  const lack = window
    ? 'the maintenance policy has no window left for this Kyma'
    : 'Modwarden runs without --maintenance-policy';
  return {
    state: 'Error',
    message: `version ${version} requires downtime, and ${lack}. Version ${installed} stays installed. ${now}`,
  };
}

export function holdOf(candidate: Candidate): Hold | undefined {
  const { kyma, module, meta, offer, current, pinned } = candidate;
  const left = current ? undefined : unmanagedVersion(kyma, module);
  const installed = current?.status?.installed?.version ?? left;
  const barrier = barrierOf(kyma, meta, offer.template);
  if (barrier) {
    const message = `${barrier.fact}. ${barrier.remedy}.`;
    return installed === undefined
      ? { state: 'Error', message }
      : { state: 'Warning', message: `${message} Version ${installed} stays installed.` };
  }
  if (pinned) return undefined;

  const { version } = offer.release;
  if (isDowngrade(left, version)) {
    const fact = `its channel offers ${version}, which is ignored as a higher version (${left}) was left running, and stays unmanaged.`;
    return { state: 'Warning', message: `${fact} ${howToPin(module, version, kyma.metadata.namespace)}` };
  }
  // A step back is not taken in any window, and has its own warning.
  const upgrades = installed !== undefined && installed !== version && !isDowngrade(installed, version);
  const waits = upgrades && offer.template.spec?.requiresDowntime && !kyma.spec?.skipMaintenanceWindows;
  return waits ? awaitWindow(candidate, installed) : undefined;
}

/** Nobody asked for the removal of a module whose ModuleReleaseMeta just vanished or changed its form. */
export function orphanHold(module: string): Hold {
  return {
    state: 'Warning',
    message: `it is no longer mandatory, and keeps running as it is. To keep it, run: modwarden enable ${module}. To remove it, do that and then disable it.`,
  };
}
