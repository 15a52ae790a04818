// From a Kyma and the catalogue to what should become of each module.
import { faultOf } from '../../../api/invalid.ts';
import type { Kyma, Manifest, ModuleEntry, ModuleReleaseMeta, Release } from '../../../api/kinds.ts';
import { entryOf, governs, type Intent, intentFor, splitEntries } from '../../../api/kyma.ts';
import {
  isInherited,
  isMandatory,
  isRemoving,
  isUnmanaging,
  moduleOf,
  recordedMirrors,
  releaseOf,
  wantedRelease,
} from '../../../api/manifest.ts';
import { LABEL } from '../../../api/names.ts';
import { isTerminating } from '../../../api/object.ts';
import { sameJson } from '../../../base/json.ts';
import { type Catalogue, type Resolution, resolve, versionOn } from '../../../catalogue/resolve.ts';
import { isWithdrawn } from '../../../catalogue/rollout.ts';
import { awaitsRestore } from '../../manifest/decide/backup.ts';
import { awaitsTakeover } from '../../manifest/decide/inherited.ts';
import type { Turn } from '../../rollout/decide/survey.ts';
import { desiredManifest, type ModuleRequest } from './desired.ts';
import { UPGRADE_GATES } from './gates.ts';
import { sizeHold } from './limits.ts';
import type { WindowState } from './maintenance.ts';
import {
  type Candidate,
  type GateContext,
  type Hold,
  runningVersion,
  type UpgradeGate,
} from './upgrade-gate.ts';

export type SeenEntry = Pick<ModuleEntry, 'managed' | 'customResourcePolicy'>;

/** What decides besides the Kyma and the catalogue's channels. */
export interface PlanInputs {
  /** Modules that every Kyma gets, whether it lists them or not. */
  mandatory?: ReadonlySet<string>;
  /** Mandatory modules whose ModuleReleaseMeta someone has deleted. */
  withdrawn?: ReadonlySet<string>;
  /** Each module's entry as it was last seen, however briefly. */
  lastSeen?: ReadonlyMap<string, SeenEntry>;
  window?: WindowState;
  /** Only in a control plane: whether this runtime may take that version of a module that has a rollout. */
  turnOf?: (meta: ModuleReleaseMeta, target: string) => Turn;
  /** The server's. A command does not know them, and goes by those that the Manifests have. */
  imageMirrors?: string[];
  gates?: readonly UpgradeGate[];
}

export interface ModulePlan extends ModuleRequest {
  resolution: Resolution;
  hold?: Hold;
  /** Shown in its status. It holds nothing back. */
  advice?: Hold;
  /** It belongs in the Kyma's list of modules. */
  listed: boolean;
  /** The version that it was left running with, where it has no Manifest. */
  leftRunning?: string;
  turn?: Turn;
  /** Missing where there is to be no Manifest, or none can be made yet. */
  desired?: Manifest;
}

function intentOf(kyma: Kyma, name: string, current: Manifest | undefined, inputs: PlanInputs): Intent {
  const live = !isTerminating(kyma);
  if (live && inputs.mandatory?.has(name)) return 'enabled';
  if (entryOf(kyma, name) || !current) return intentFor(kyma, name);
  if (isUnmanaging(current) || inputs.lastSeen?.get(name)?.managed === false) return 'unmanaged';
  const orphaned = isMandatory(current) && !isRemoving(current) && !inputs.withdrawn?.has(name);
  return live && orphaned ? 'enabled' : 'removed';
}

// Lifecycle Manager keeps the channel only in a label.
function settingsOf(kyma: Kyma, manifest: Manifest | undefined): ModuleRequest['settings'] {
  if (!manifest || !isInherited(manifest)) return manifest?.spec ?? {};
  const channel = manifest.metadata.labels?.[LABEL.channel];
  return { ...manifest.spec, channel: channel === kyma.spec?.channel ? undefined : channel };
}

/** The entry that a Manifest was made from. */
export function recordedEntry(kyma: Kyma, manifest: Manifest): ModuleEntry {
  const { channel, pinned: version, customResourcePolicy, ignore } = settingsOf(kyma, manifest);
  return {
    name: moduleOf(manifest),
    channel,
    version,
    customResourcePolicy,
    patches: manifest.spec?.patches,
    ignore,
  };
}

function requestFor(
  kyma: Kyma,
  name: string,
  current: Manifest | undefined,
  inputs: PlanInputs,
): ModuleRequest {
  const entry = entryOf(kyma, name);
  const intent = intentOf(kyma, name, current, inputs);
  const wasMandatory = current !== undefined && isMandatory(current) && (!entry || isTerminating(kyma));
  const mandatory = (inputs.mandatory?.has(name) ?? false) || wasMandatory;
  // A module that is no longer listed keeps the channel, pin and policy that it had when it was disabled.
  const { channel, pinned, customResourcePolicy, ignore } = entry
    ? { ...entry, pinned: entry.version }
    : { ...settingsOf(kyma, current), ...inputs.lastSeen?.get(name) };
  if (mandatory) return { name, intent, mandatory, current, settings: { customResourcePolicy } };
  const settings = { channel, pinned, customResourcePolicy, ignore };
  const { patches } = entry ?? current?.spec ?? {};
  const request = {
    name,
    intent,
    mandatory,
    current,
    settings,
    channel: channel ?? kyma.spec?.channel ?? '',
  };
  return { ...request, patches: patches?.length ? patches : undefined };
}

/**
 * Where the catalogue has no answer, the Manifest keeps its spec. Under a hold the installed release stays,
 * patches included: new ones may be meant for the version that is held, as that of an image is.
 */
function releaseFor({
  intent,
  current,
  patches,
  imageMirrors,
  resolution,
  hold,
}: ModulePlan): Release | undefined {
  if (resolution.resolved && !hold && intent !== 'unmanaged')
    return { ...resolution.release, patches, imageMirrors };
  const installed = hold && current?.status?.installed;
  return installed ? releaseOf(installed) : current && wantedRelease(current);
}

const ENTRY_IS_IGNORED = { reason: 'Mandatory', message: 'it is mandatory, so its entry steers nothing.' };

/** Nobody asked for the removal of a module whose ModuleReleaseMeta just vanished or changed its form. */
function noLongerMandatory(module: string): Hold {
  const message = 'it is no longer mandatory, and keeps running as it is.';
  const remedy = 'To remove it, enable it and then disable it. To keep it, run';
  const command = ['modwarden', 'enable', module] as const;
  return { reason: 'NoLongerMandatory', state: 'Warning', message, remedy, command };
}

/** A runtime that has no version to keep while it waits for its turn gets the one that its stage has. */
function offerFor(
  { name: module, channel = '', settings: { pinned }, current }: ModuleRequest,
  running: string | undefined,
  catalogue: Catalogue,
  { turnOf }: PlanInputs,
): Pick<ModulePlan, 'resolution' | 'turn' | 'withdrawn'> {
  const meta = catalogue.releaseMeta(module);
  const target = versionOn(meta, channel);
  const turn = meta?.spec?.rollout && target ? turnOf?.(meta, target) : undefined;
  const isNew = (running ?? pinned) === undefined && current?.spec?.version !== target;
  const first =
    isNew && turn?.firstVersion
      ? resolve(catalogue, { module, channel, pinned: turn.firstVersion })
      : undefined;
  const resolution = first?.resolved ? first : resolve(catalogue, { module, channel, pinned });
  return { resolution, turn, withdrawn: isWithdrawn(meta, running) };
}

/** The plan before any gate has seen it. */
function draftPlan(kyma: Kyma, request: ModuleRequest, catalogue: Catalogue, inputs: PlanInputs): ModulePlan {
  const { name: module, intent, mandatory } = request;
  const orphaned = mandatory && intent === 'enabled' && !inputs.mandatory?.has(module);
  const hasEntry = entryOf(kyma, module) !== undefined;
  // Only the Kyma's status remembers the version of an unmanaged module.
  const reported = kyma.status?.modules?.find(({ name }) => name === module);
  const leftRunning = reported?.manifest ? undefined : reported?.version;
  return {
    ...request,
    ...offerFor(request, runningVersion({ ...request, leftRunning }), catalogue, inputs),
    hold: orphaned ? noLongerMandatory(module) : undefined,
    advice: mandatory && hasEntry ? ENTRY_IS_IGNORED : undefined,
    listed: !mandatory || orphaned || isTerminating(kyma) || hasEntry,
    leftRunning,
  };
}

function candidateOf(plan: ModulePlan): Candidate {
  const { resolution, mandatory, intent, settings } = plan;
  const offer = resolution.resolved && !mandatory && intent !== 'unmanaged' ? resolution : undefined;
  return { ...plan, offer, release: releaseFor(plan), pinned: settings.pinned !== undefined };
}

function applyGate(
  plans: ModulePlan[],
  gate: UpgradeGate,
  context: Omit<GateContext, 'peers'>,
): ModulePlan[] {
  const peers = new Map(plans.map((plan) => [plan.name, candidateOf(plan)]));
  return plans.map((plan) => {
    const hold = plan.hold ? undefined : gate(candidateOf(plan), { ...context, peers });
    if (hold?.advisory) return { ...plan, advice: hold };
    return hold && plan.resolution.resolved ? { ...plan, hold } : plan;
  });
}

function finishPlan(kyma: Kyma, gated: ModulePlan): ModulePlan {
  const { resolution, current, channel, patches, hold } = gated;
  const installed = current?.status?.installed;
  const patchesWait = hold && installed && !sameJson(patches, installed.patches);
  const plan = patchesWait
    ? { ...gated, hold: { ...hold, message: `its changed patches wait too: ${hold.message}` } }
    : gated;

  const release = releaseFor(plan);
  if (!release || faultOf(current) || (current && (awaitsTakeover(current) || awaitsRestore(current))))
    return plan;
  const controller = resolution.resolved
    ? resolution.template.metadata.labels?.[LABEL.controllerName]
    : undefined;
  const labels =
    resolution.resolved && !hold ? { [LABEL.channel]: channel, [LABEL.controllerName]: controller } : {};
  const desired = desiredManifest(kyma, plan, release, labels);
  const tooLarge = sizeHold(desired, current);
  if (!tooLarge) return { ...plan, desired };
  // It can still be disabled, or be left unmanaged.
  const kept = { ...plan, settings: { ...plan.settings, ignore: current?.spec?.ignore } };
  return {
    ...plan,
    hold: tooLarge,
    desired: current && desiredManifest(kyma, kept, wantedRelease(current), {}),
  };
}

/** One plan for each module that is listed, is mandatory or still has a Manifest, in the order of the Kyma's list. */
export function planModules(
  kyma: Kyma,
  manifests: readonly Manifest[],
  catalogue: Catalogue,
  inputs: PlanInputs = {},
): ModulePlan[] {
  const current = new Map(manifests.filter((m) => governs(kyma, m)).map((m) => [moduleOf(m), m]));
  const wanted = [
    ...splitEntries(kyma, new Set(current.keys())).within,
    ...[...(inputs.mandatory ?? [])].toSorted(),
  ];
  const names = new Set([...(isTerminating(kyma) ? [] : wanted), ...[...current.keys()].toSorted()]);
  const mirrors = inputs.imageMirrors ?? recordedMirrors(manifests);
  const imageMirrors = mirrors?.length ? mirrors : undefined;
  const drafts = [...names].map((name) =>
    draftPlan(
      kyma,
      { ...requestFor(kyma, name, current.get(name), inputs), imageMirrors },
      catalogue,
      inputs,
    ),
  );
  const { gates = UPGRADE_GATES, window } = inputs;
  return gates
    .reduce((plans, gate) => applyGate(plans, gate, { kyma, catalogue, window }), drafts)
    .map((plan) => finishPlan(kyma, plan));
}
