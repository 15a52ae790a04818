// The upgrades that a write to the catalogue or to a Kyma sets off.
import { asKyma, asModuleReleaseMeta, type Kyma, type ModuleReleaseMeta } from '../api/kinds.ts';
import { type FieldPath, sameKind } from '../api/object.ts';
import { KYMAS, MODULE_RELEASE_METAS } from '../api/resources.ts';
import type { Change, HomeView } from '../rules/contract.ts';
import { isDowngrade } from './downgrade.ts';
import { entryOf } from './intent.ts';
import { versionOn } from './resolve.ts';

export interface Move {
  module: string;
  /** Missing where nothing was offered or enabled before. */
  from?: string;
  to: string;
  path: FieldPath;
}

type Metas = Pick<HomeView, 'releaseMeta'>;

function movesOfChannels(
  module: string,
  before: ModuleReleaseMeta | undefined,
  { spec }: ModuleReleaseMeta,
): Move[] {
  if (spec?.mandatory) {
    const [first] = before?.spec?.channels ?? [];
    return [
      {
        module,
        from: versionOn(before, first?.channel ?? ''),
        to: spec.mandatory.version,
        path: ['spec', 'mandatory', 'version'],
      },
    ];
  }
  return (spec?.channels ?? [])
    .map(({ channel, version: to }, index) => ({
      module,
      from: versionOn(before, channel),
      to,
      path: ['spec', 'channels', index, 'version'],
    }))
    .map((move) => (isDowngrade(move.from, move.to) ? { ...move, from: undefined } : move));
}

async function versionFor(kyma: Kyma | undefined, module: string, metas: Metas): Promise<string | undefined> {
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
  for (const [index, { name: module, version: pinned }] of (after.spec?.modules ?? []).entries()) {
    const running = before?.status?.modules?.find(({ name }) => name === module)?.version;
    const [from, to] = [
      running ?? (await versionFor(before, module, earlier)),
      await versionFor(after, module, later),
    ];
    // Where the entry asks for what it did before, any move is the catalogue's doing.
    if (to === undefined || to === (await versionFor(before, module, later))) continue;
    const held = pinned === undefined && isDowngrade(from, to);
    moves.push({ module, from: held ? undefined : from, to, path: ['spec', 'modules', index] });
  }
  return moves;
}

/** A step back that no pin asks for is never taken, so it has no `from`. */
export async function movesOf(
  { ref, object, oldObject }: Change,
  earlier: Metas,
  later: Metas,
): Promise<Move[]> {
  if (!object) return [];
  const moves = sameKind(ref, MODULE_RELEASE_METAS)
    ? movesOfChannels(ref.name, oldObject && asModuleReleaseMeta(oldObject), asModuleReleaseMeta(object))
    : sameKind(ref, KYMAS)
      ? await movesOfEntries(oldObject && asKyma(oldObject), asKyma(object), earlier, later)
      : [];
  return moves.filter(({ from, to }) => to !== '' && from !== to);
}
