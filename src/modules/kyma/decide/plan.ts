// From a Kyma and the catalogue to what should become of each module.
import type { Kyma, Manifest, Release } from '../../../api/kinds.ts';
import { entryOf, governs, type Intent, intentFor } from '../../../api/kyma.ts';
import {
  isInherited,
  isMandatory,
  isRemoving,
  isUnmanaging,
  moduleOf,
  releaseOf,
  wantedRelease,
} from '../../../api/manifest.ts';
import { LABEL } from '../../../api/names.ts';
import { isTerminating } from '../../../api/object.ts';
import { sameJson } from '../../../base/json.ts';
import { type Catalogue, type Resolution, resolve } from '../../../catalogue/resolve.ts';
import { awaitsTakeover } from '../../manifest/decide/inherited.ts';
import { desiredManifest, type Order } from './desired.ts';
import { type Hold, holdOf, orphanHold, unmanagedVersion } from './gates.ts';
import type { WindowState } from './maintenance.ts';
import { type Ordering, orderingOf, type Peer } from './requirements-gate.ts';

/** What decides besides the Kyma and the catalogue's channels. */
export interface Circumstances {
  /** Modules that are installed unasked. */
  mandatory?: ReadonlySet<string>;
  /** Mandatory modules whose ModuleReleaseMeta someone has deleted. */
  withdrawn?: ReadonlySet<string>;
  /** Modules whose entry was last seen with `managed: false`, however briefly. */
  letGo?: ReadonlySet<string>;
  window?: WindowState;
  /** Requirements hold nothing back. */
  unordered?: boolean;
}

export interface ModulePlan extends Order {
  resolution: Resolution;
  hold?: Hold;
  /** For its status, and holding nothing back. */
  remark?: Hold;
  /** It belongs in the Kyma's list of modules. */
  listed: boolean;
  /** The version that it was left running with, where it has no Manifest. */
  leftRunning?: string;
  /** Missing where there is to be no Manifest, or none can be made yet. */
  desired?: Manifest;
}

function intentOf(kyma: Kyma, name: string, current: Manifest | undefined, around: Circumstances): Intent {
  const live = !isTerminating(kyma);
  if (live && around.mandatory?.has(name)) return 'enabled';
  if (entryOf(kyma, name) || !current) return intentFor(kyma, name);
  if (isUnmanaging(current) || around.letGo?.has(name)) return 'unmanaged';
  const orphaned = isMandatory(current) && !isRemoving(current) && !around.withdrawn?.has(name);
  return live && orphaned ? 'enabled' : 'removed';
}

// Lifecycle Manager keeps the channel only in a label.
export function settingsOf(kyma: Kyma, manifest: Manifest | undefined): Order['settings'] {
  if (!manifest || !isInherited(manifest)) return manifest?.spec ?? {};
  const channel = manifest.metadata.labels?.[LABEL.channel];
  return { ...manifest.spec, channel: channel === kyma.spec?.channel ? undefined : channel };
}

function orderFor(kyma: Kyma, name: string, current: Manifest | undefined, around: Circumstances): Order {
  const entry = entryOf(kyma, name);
  const intent = intentOf(kyma, name, current, around);
  const wasMandatory = current !== undefined && isMandatory(current) && (!entry || isTerminating(kyma));
  const mandatory = (around.mandatory?.has(name) ?? false) || wasMandatory;
  // A module that is no longer listed keeps the channel, pin and policy that it had when it was disabled.
  const { channel, pinned, customResourcePolicy } = entry
    ? { ...entry, pinned: entry.version }
    : settingsOf(kyma, current);
  if (mandatory) return { name, intent, mandatory, current, settings: { customResourcePolicy } };
  const settings = { channel, pinned, customResourcePolicy };
  const { patches } = entry ?? current?.spec ?? {};
  return {
    name,
    intent,
    mandatory,
    current,
    settings,
    patches: patches?.length ? patches : undefined,
    channel: channel ?? kyma.spec?.channel ?? '',
  };
}

/**
 * Where the catalogue has no answer, a module stays with what it was told. Under a hold it stays with what it has,
 * patches included: new ones may be meant for the version that is held, as that of an image is.
 */
function releaseFor({ intent, current, patches, resolution, hold }: ModulePlan): Release | undefined {
  if (resolution.resolved && !hold && intent !== 'unmanaged') return { ...resolution.release, patches };
  const installed = hold && current?.status?.installed;
  return installed ? releaseOf(installed) : current && wantedRelease(current);
}

/** As if no other module had a say. */
function draftPlan(kyma: Kyma, order: Order, catalogue: Catalogue, around: Circumstances): ModulePlan {
  const { name: module, intent, mandatory, channel, settings, current } = order;
  const resolution = resolve(catalogue, { module, channel: channel ?? '', pinned: settings.pinned });
  const orphaned = mandatory && intent === 'enabled' && !around.mandatory?.has(module);
  const offer = resolution.resolved && !mandatory && intent !== 'unmanaged' ? resolution : undefined;
  const candidate = {
    kyma,
    module,
    current,
    meta: catalogue.releaseMeta(module),
    pinned: settings.pinned !== undefined,
    window: around.window,
  };
  const hold = orphaned ? orphanHold(module) : offer && holdOf({ ...candidate, offer });
  const hasEntry = entryOf(kyma, module) !== undefined;
  const listed = !mandatory || orphaned || isTerminating(kyma) || hasEntry;
  const remark =
    mandatory && hasEntry ? { message: 'it is mandatory, so its entry steers nothing.' } : undefined;
  return { ...order, resolution, hold, remark, listed, leftRunning: unmanagedVersion(kyma, module) };
}

function finishPlan(kyma: Kyma, draft: ModulePlan, { hold: wait, remark }: Ordering): ModulePlan {
  const { resolution, current, channel, patches } = draft;
  const held = draft.hold ?? (resolution.resolved ? wait : undefined);
  const installed = current?.status?.installed;
  const patchesWait = held && installed && !sameJson(patches, installed.patches);
  const hold = patchesWait ? { ...held, message: `its changed patches wait too: ${held.message}` } : held;
  const plan = { ...draft, hold, remark: remark ?? draft.remark };

  const release = releaseFor(plan);
  if (!release || (current && awaitsTakeover(current))) return plan;
  const controller = resolution.resolved
    ? resolution.template.metadata.labels?.[LABEL.controllerName]
    : undefined;
  const labels =
    resolution.resolved && !hold ? { [LABEL.channel]: channel, [LABEL.controllerName]: controller } : {};
  return { ...plan, desired: desiredManifest(kyma, plan, release, labels) };
}

/** One plan for each module that is listed, is mandatory or still has a Manifest, in the order of the Kyma's list. */
export function planModules(
  kyma: Kyma,
  manifests: readonly Manifest[],
  catalogue: Catalogue,
  around: Circumstances = {},
): ModulePlan[] {
  const current = new Map(manifests.filter((m) => governs(kyma, m)).map((m) => [moduleOf(m), m]));
  const wanted = [
    ...(kyma.spec?.modules ?? []).map(({ name }) => name),
    ...[...(around.mandatory ?? [])].toSorted(),
  ];
  const names = new Set([...(isTerminating(kyma) ? [] : wanted), ...[...current.keys()].toSorted()]);
  const drafts = [...names].map((name) =>
    draftPlan(kyma, orderFor(kyma, name, current.get(name), around), catalogue, around),
  );
  const peerOf = (draft: ModulePlan): Peer => ({
    ...draft,
    release: releaseFor(draft),
    pinned: draft.settings.pinned !== undefined,
  });
  const peers = new Map(drafts.map((draft) => [draft.name, peerOf(draft)]));
  return drafts.map((draft) =>
    finishPlan(kyma, draft, around.unordered ? {} : orderingOf(peerOf(draft), peers)),
  );
}
