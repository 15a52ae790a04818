// The upgrades that a write to the catalogue or to a Kyma sets off.
import {
  decodeKyma,
  decodeModuleReleaseMeta,
  type IgnoreRule,
  type Kyma,
  type Manifest,
  type ModuleTemplate,
  type Patch,
  readKyma,
  readModuleReleaseMeta,
} from '../api/kinds.ts';
import { entryOf } from '../api/kyma.ts';
import { moduleOf } from '../api/manifest.ts';
import { LABEL } from '../api/names.ts';
import { fieldAt, type FieldPath, sameKind } from '../api/object.ts';
import { KYMAS, MODULE_RELEASE_METAS } from '../api/resources.ts';
import { sameJson } from '../base/json.ts';
import type { Change, LifecycleView } from '../rules/contract.ts';
import { versionOn } from './resolve.ts';
import { isWithdrawn } from './rollout.ts';
import { isHeldDowngrade } from './versions.ts';

export interface Move {
  module: string;
  /** Missing where nothing was offered or enabled before. */
  from?: string;
  to: string;
  path: FieldPath;
}

type CatalogueView = Pick<LifecycleView, 'kymas' | 'releaseMeta'>;

/** The catalogue before and after a change. */
interface States {
  earlier: CatalogueView;
  later: CatalogueView;
  /** Empty with no cluster. */
  installed: readonly Manifest[];
}

export interface ChangedOffer {
  module: string;
  /** Missing for the version of a mandatory module. */
  channel?: string;
  version: string;
  /** What was offered before. */
  previous?: string;
  path: FieldPath;
}

/** The versions that a write to a ModuleReleaseMeta newly offers. With `all`, also those that it offered before. */
export function changedOffers({ ref, object, oldObject }: Change, all: boolean = false): ChangedOffer[] {
  const [before, after] = [
    oldObject && readModuleReleaseMeta(oldObject),
    object && decodeModuleReleaseMeta(object),
  ];
  const { mandatory, channels = [] } = after?.spec ?? {};
  const offers: Omit<ChangedOffer, 'module'>[] = mandatory
    ? [{ version: mandatory.version, path: ['spec', 'mandatory', 'version'] }]
    : channels.map((offer, index) => ({ ...offer, path: ['spec', 'channels', index, 'version'] }));
  const firstChannel = before?.spec?.channels?.[0]?.channel ?? '';
  const becomesMandatory = mandatory && !before?.spec?.mandatory;
  return offers
    .map((offer) => ({
      ...offer,
      module: ref.name,
      previous: versionOn(before, offer.channel ?? firstChannel),
    }))
    .filter(({ version, previous }) => version !== '' && (all || becomesMandatory || version !== previous));
}

function movesOfChannels(change: Change, installed: readonly Manifest[]): Move[] {
  const field = ['spec', 'ocmComponentName'];
  // The same version of another component is another release.
  const offers = changedOffers(change, fieldAt(change.oldObject, field) !== fieldAt(change.object, field));
  const meta = change.object && readModuleReleaseMeta(change.object);
  return offers.flatMap(({ module, channel, version: to, previous, path }) => {
    // What a cluster runs may lag behind its channel, as when the last upgrade was held.
    const running = installed
      .filter((m) => moduleOf(m) === module && !m.spec?.pinned)
      .filter((m) => !channel || m.metadata.labels?.[LABEL.channel] === channel)
      .flatMap(({ status }) => status?.installed?.version ?? []);
    return (running.length > 0 ? running : [previous]).map((from) => {
      const held = isHeldDowngrade({ from, to, mandatory: !channel, withdrawn: isWithdrawn(meta, from) });
      return { module, from: held ? undefined : from, to, path };
    });
  });
}

export async function versionFor(
  kyma: Kyma | undefined,
  module: string,
  metas: Pick<CatalogueView, 'releaseMeta'>,
): Promise<string | undefined> {
  const entry = kyma && entryOf(kyma, module);
  if (!entry || entry.managed === false) return undefined;
  return (
    entry.version ?? versionOn(await metas.releaseMeta(module), entry.channel ?? kyma.spec?.channel ?? '')
  );
}

async function movesOfEntries(before: Kyma | undefined, after: Kyma, states: States): Promise<Move[]> {
  const { earlier, later } = states;
  const moves: Move[] = [];
  for (const [index, { name: module, version: pinned, patches, ignore }] of (
    after.spec?.modules ?? []
  ).entries()) {
    const running = before?.status?.modules?.find(({ name }) => name === module)?.version;
    const from = running ?? (await versionFor(before, module, earlier));
    const to = await versionFor(after, module, later);
    // Where the entry asks for what it did before, any move is the catalogue's doing.
    const old = before && entryOf(before, module);
    const repatched = !sameJson([patches, ignore], [old?.patches, old?.ignore]);
    if (to === undefined || (to === (await versionFor(before, module, later)) && !repatched)) continue;
    const withdrawn = isWithdrawn(await later.releaseMeta(module), from);
    const held = isHeldDowngrade({ from, to, pinned: pinned !== undefined, withdrawn });
    moves.push({ module, from: held ? undefined : from, to, path: ['spec', 'modules', index] });
  }
  return moves;
}

/** A downgrade that is held has no `from`, because it is never made. */
export async function movesOf(change: Change, states: States): Promise<Move[]> {
  const { ref, object, oldObject } = change;
  if (sameKind(ref, MODULE_RELEASE_METAS)) return movesOfChannels(change, states.installed);
  if (!object || !sameKind(ref, KYMAS)) return [];
  return movesOfEntries(oldObject && readKyma(oldObject), decodeKyma(object), states);
}

export interface Patches {
  kyma?: string;
  /** Of the entry. */
  path: FieldPath;
  earlier?: Patch[];
  later?: Patch[];
  ignore?: IgnoreRule[];
}

/** The patches of each Kyma that gets this template, before and after the change; or once none, where no Kyma does. */
export async function patchesFor({ spec }: ModuleTemplate, { earlier, later }: States): Promise<Patches[]> {
  const { moduleName: module = '', version } = spec ?? {};
  const all: Patches[] = [];
  for (const kyma of await later.kymas()) {
    const { name } = kyma.metadata;
    const index = kyma.spec?.modules?.findIndex((entry) => entry.name === module) ?? -1;
    if ((await versionFor(kyma, module, later)) !== version) continue;
    const before = (await earlier.kymas()).find(({ metadata }) => metadata.name === name) ?? kyma;
    const patches = { earlier: entryOf(before, module)?.patches, later: entryOf(kyma, module)?.patches };
    all.push({
      kyma: name,
      path: ['spec', 'modules', index],
      ...patches,
      ignore: entryOf(kyma, module)?.ignore,
    });
  }
  return all.length > 0 ? all : [{ path: [] }];
}
