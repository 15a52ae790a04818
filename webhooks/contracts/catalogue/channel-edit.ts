// Which version a write makes a channel stand for, from either end: the catalogue's or the Kyma's.
import { asModuleReleaseMeta } from '../../../src/api/kinds.ts';
import { type FieldPath, sameKind } from '../../../src/api/object.ts';
import { MODULE_RELEASE_METAS } from '../../../src/api/resources.ts';
import { versionOn } from '../../../src/catalogue/resolve.ts';
import type { Change, ClusterView } from '../../../src/rules/contract.ts';
import { kymaEdit } from '../lifecycle/kyma-edit.ts';

export interface Offer {
  module: string;
  /** Missing for the version of a mandatory module. */
  channel?: string;
  version: string;
  path: FieldPath;
  /** The write itself has the module follow this channel. */
  chosen: boolean;
}

/** The channels that a ModuleReleaseMeta moves, or that a Kyma newly follows. */
export async function changedOffers(change: Change, view: ClusterView): Promise<Offer[]> {
  if (sameKind(change.ref, MODULE_RELEASE_METAS)) {
    const [before, after] = [change.oldObject, change.object].map(
      (meta) => meta && asModuleReleaseMeta(meta),
    );
    const mandatory = after?.spec?.mandatory?.version;
    if (mandatory !== undefined && mandatory !== before?.spec?.mandatory?.version) {
      return [
        {
          module: change.ref.name,
          version: mandatory,
          path: ['spec', 'mandatory', 'version'],
          chosen: false,
        },
      ];
    }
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
  for (const { name, channel, pinned, channelPath } of kymaEdit(change).changed) {
    const meta = pinned === undefined ? await view.releaseMeta(name) : undefined;
    const version = versionOn(meta, channel);
    if (version !== undefined && !meta?.spec?.mandatory)
      offers.push({ module: name, channel, version, path: channelPath, chosen: true });
  }
  return offers;
}
