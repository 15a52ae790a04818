// The upgrades that a write to the catalogue or to a Kyma sets off.
import {
  asKyma,
  asModuleReleaseMeta,
  type Kyma,
  type Manifest,
  type ModuleReleaseMeta,
  type ModuleTemplate,
  type Patch,
} from '../api/kinds.ts';
import { entryOf } from '../api/kyma.ts';
import { moduleOf } from '../api/manifest.ts';
import { LABEL } from '../api/names.ts';
import { type FieldPath, sameKind } from '../api/object.ts';
import { KYMAS, MODULE_RELEASE_METAS } from '../api/resources.ts';
import { sameJson } from '../base/json.ts';
import type { Change, LifecycleView } from '../rules/contract.ts';
import { versionOn } from './resolve.ts';
import { isDowngrade } from './versions.ts';

export interface Move {
  module: string;
  /** Missing where nothing was offered or enabled before. */
  from?: string;
  to: string;
  path: FieldPath;
}

type Metas = Pick<LifecycleView, 'kymas' | 'releaseMeta'>;

interface Surroundings {
  earlier: Metas;
  later: Metas;
  /** Empty with no cluster. */
  installed: readonly Manifest[];
}

interface Offer {
  channel?: string;
  to: string;
  path: FieldPath;
}

function offersOf({ spec }: ModuleReleaseMeta): Offer[] {
  if (spec?.mandatory) return [{ to: spec.mandatory.version, path: ['spec', 'mandatory', 'version'] }];
  return (spec?.channels ?? []).map(({ channel, version: to }, index) => ({
    channel,
    to,
    path: ['spec', 'channels', index, 'version'],
  }));
}

function movesOfChannels(
  before: ModuleReleaseMeta | undefined,
  after: ModuleReleaseMeta,
  installed: readonly Manifest[],
): Move[] {
  const module = after.metadata.name;
  const rerouted = before?.spec?.ocmComponentName !== after.spec?.ocmComponentName;
  return offersOf(after).flatMap(({ channel, to, path }) => {
    const offered = versionOn(before, channel ?? before?.spec?.channels?.[0]?.channel ?? '');
    if (offered === to && !rerouted) return [];
    // What a cluster runs may lag behind its channel, as when the last upgrade was held.
    const running = installed
      .filter(
        (m) =>
          moduleOf(m) === module &&
          !m.spec?.pinned &&
          (!channel || m.metadata.labels?.[LABEL.channel] === channel),
      )
      .flatMap(({ status }) => status?.installed?.version ?? []);
    return (running.length > 0 ? running : [offered]).map((from) => ({
      module,
      from: channel && isDowngrade(from, to) ? undefined : from,
      to,
      path,
    }));
  });
}

export async function versionFor(
  kyma: Kyma | undefined,
  module: string,
  metas: Pick<Metas, 'releaseMeta'>,
): Promise<string | undefined> {
  const entry = kyma && entryOf(kyma, module);
  if (!entry || entry.managed === false) return undefined;
  return (
    entry.version ?? versionOn(await metas.releaseMeta(module), entry.channel ?? kyma.spec?.channel ?? '')
  );
}

async function movesOfEntries(
  before: Kyma | undefined,
  after: Kyma,
  earlier: Metas,
  later: Metas,
): Promise<Move[]> {
  const moves: Move[] = [];
  for (const [index, { name: module, version: pinned, patches }] of (after.spec?.modules ?? []).entries()) {
    const running = before?.status?.modules?.find(({ name }) => name === module)?.version;
    const [from, to] = [
      running ?? (await versionFor(before, module, earlier)),
      await versionFor(after, module, later),
    ];
    // Where the entry asks for what it did before, any move is the catalogue's doing.
    const repatched = !sameJson(patches, before && entryOf(before, module)?.patches);
    if (to === undefined || (to === (await versionFor(before, module, later)) && !repatched)) continue;
    const held = pinned === undefined && isDowngrade(from, to);
    moves.push({ module, from: held ? undefined : from, to, path: ['spec', 'modules', index] });
  }
  return moves;
}

/** A step back that no pin asks for is never taken, so it has no `from`. */
export async function movesOf(
  { ref, object, oldObject }: Change,
  { earlier, later, installed }: Surroundings,
): Promise<Move[]> {
  if (object && sameKind(ref, MODULE_RELEASE_METAS)) {
    return movesOfChannels(
      oldObject && asModuleReleaseMeta(oldObject),
      asModuleReleaseMeta(object),
      installed,
    ).filter(({ to }) => to !== '');
  }
  return object && sameKind(ref, KYMAS)
    ? movesOfEntries(oldObject && asKyma(oldObject), asKyma(object), earlier, later)
    : [];
}

export interface Patches {
  kyma?: string;
  path: FieldPath;
  earlier?: Patch[];
  later?: Patch[];
}

/** The patches of each Kyma that gets this template, before and after the change; or once none, where no Kyma does. */
export async function patchesFor(
  { spec }: ModuleTemplate,
  { earlier, later }: Surroundings,
): Promise<Patches[]> {
  const { moduleName: module = '', version } = spec ?? {};
  const all: Patches[] = [];
  for (const kyma of await later.kymas()) {
    const { name } = kyma.metadata;
    const index = kyma.spec?.modules?.findIndex((entry) => entry.name === module) ?? -1;
    if ((await versionFor(kyma, module, later)) !== version) continue;
    const before = (await earlier.kymas()).find(({ metadata }) => metadata.name === name) ?? kyma;
    const path = ['spec', 'modules', index, 'patches'];
    all.push({
      kyma: name,
      path,
      earlier: entryOf(before, module)?.patches,
      later: entryOf(kyma, module)?.patches,
    });
  }
  return all.length > 0 ? all : [{ path: [] }];
}
