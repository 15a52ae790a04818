// Every reason for which a module does not get the release that the catalogue offers.
import { downgradeRemedy, isDowngrade, isHeldDowngrade, pinCommand } from '../../../catalogue/versions.ts';
import { restrictionOn } from '../../../catalogue/visibility.ts';
import { requirementsGate } from './requirements-gate.ts';
import { rolloutGate, withdrawnGate } from './rollout-gates.ts';
import { runningVersion, type UpgradeGate } from './upgrade-gate.ts';

const visibilityGate: UpgradeGate = (candidate, { kyma, catalogue }) => {
  const { name, offer } = candidate;
  const restriction = offer && restrictionOn(kyma, catalogue.releaseMeta(name), offer.template);
  const running = runningVersion(candidate);
  if (!restriction || running === undefined) return restriction && { ...restriction, state: 'Error' };
  const remedy = `${restriction.remedy} Version ${running} stays installed.`;
  return { ...restriction, state: 'Warning', remedy };
};

/** For a module that has no Manifest. Where it has one, the Manifest reconciler holds it by the same rule. */
const downgradeGate: UpgradeGate = (
  { name, offer, current, pinned, withdrawn, leftRunning: from },
  { kyma },
) => {
  const to = offer?.release.version;
  if (current || !isHeldDowngrade({ from, to, pinned, withdrawn })) return undefined;
  const message = `its channel offers ${to}, which is ignored as a higher version (${from}) was left running, and stays unmanaged.`;
  const remedy = downgradeRemedy(name, to, kyma.metadata.namespace);
  return { reason: 'DowngradeHeld', state: 'Warning', message, ...remedy };
};

const maintenanceGate: UpgradeGate = (candidate, { kyma, window }) => {
  const { name, offer, pinned } = candidate;
  const [from, to] = [runningVersion(candidate), offer?.release.version];
  // A downgrade is not made in any window, and has its own warning.
  const upgrades = !pinned && from !== undefined && from !== to && !isDowngrade(from, to);
  const needsWindow = offer?.template.spec?.requiresDowntime && !kyma.spec?.skipMaintenanceWindows;
  if (!upgrades || !needsWindow || window?.open) return undefined;
  const remedy = 'To upgrade now, set spec.skipMaintenanceWindows, or run';
  const command = pinCommand(name, to, kyma.metadata.namespace);
  if (window?.until) {
    const opens = window.until.toISOString().replace('.000', '');
    const message = `waiting for next maintenance window to update module version to ${to}; it opens at ${opens}.`;
    return { reason: 'WaitingForMaintenance', message, remedy, command };
  }
  const lack = window
    ? 'the maintenance policy has no window left for this Kyma'
    : 'Modwarden runs without --maintenance-policy';
  const message = `version ${to} requires downtime, and ${lack}. Version ${from} stays installed.`;
  return { reason: 'NoMaintenanceWindow', state: 'Error', message, remedy, command };
};

/** The first that holds a module decides. Each sees the other modules as the gates before it have left them. */
export const UPGRADE_GATES: readonly UpgradeGate[] = [
  visibilityGate,
  withdrawnGate,
  downgradeGate,
  maintenanceGate,
  rolloutGate,
  requirementsGate,
];
