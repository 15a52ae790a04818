import { sameKind } from '../../../src/api/object.ts';
import { MODULE_RELEASE_METAS } from '../../../src/api/resources.ts';
import { type ChangedOffer, changedOffers } from '../../../src/catalogue/moves.ts';
import { versionOn } from '../../../src/catalogue/resolve.ts';
import type { Change, LifecycleView } from '../../../src/rules/contract.ts';
import { kymaEdit } from '../lifecycle/kyma-edit.ts';

/**
 * The versions that a write newly offers to a module: by moving a channel of its ModuleReleaseMeta, or, with `byKyma`,
 * by having its entry follow another channel.
 */
export async function newOffers(
  change: Change,
  view: Pick<LifecycleView, 'releaseMeta'>,
): Promise<(ChangedOffer & { byKyma?: boolean })[]> {
  if (sameKind(change.ref, MODULE_RELEASE_METAS)) return changedOffers(change);
  const offers = [];
  for (const { name: module, channel, pinned, channelPath: path } of kymaEdit(change).changed) {
    const meta = pinned === undefined ? await view.releaseMeta(module) : undefined;
    const version = versionOn(meta, channel);
    if (version !== undefined && !meta?.spec?.mandatory)
      offers.push({ module, channel, version, path, byKyma: true });
  }
  return offers;
}
