// Which version a write makes a channel stand for, from either end: the catalogue's or the Kyma's.
import { asModuleReleaseMeta } from '../src/api/kinds.ts';
import type { FieldPath } from '../src/api/object.ts';
import { MODULE_RELEASE_METAS } from '../src/api/resources.ts';
import { versionOn } from '../src/modules/resolve.ts';
import type { Change, ClusterView } from '../src/rules/contract.ts';
import { isAtHome, kymaEdit } from './kyma-edit.ts';

export interface Offer {
  module: string;
  channel: string;
  version: string;
  path: FieldPath;
  /** The write itself has the module follow this channel. */
  chosen: boolean;
}

/** The channels that a ModuleReleaseMeta moves, or that a Kyma newly follows. */
export async function changedOffers(change: Change, view: ClusterView): Promise<Offer[]> {
  if (isAtHome(change, MODULE_RELEASE_METAS, view)) {
    const [before, after] = [change.oldObject, change.object].map(
      (meta) => meta && asModuleReleaseMeta(meta),
    );
    return (after?.spec?.channels ?? []).flatMap(({ channel, version }, index) => {
      const offer = {
        module: change.ref.name,
        channel,
        version,
        path: ['spec', 'channels', index, 'version'],
      };
      return version === '' || versionOn(before, channel) === version ? [] : [{ ...offer, chosen: false }];
    });
  }
  const offers: Offer[] = [];
  for (const { name, channel, pinned, channelPath } of kymaEdit(change, view).chosen) {
    const version = pinned === undefined ? versionOn(await view.releaseMeta(name), channel) : undefined;
    if (version !== undefined)
      offers.push({ module: name, channel, version, path: channelPath, chosen: true });
  }
  return offers;
}
