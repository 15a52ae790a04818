// What a write to a Kyma changes, for the contracts that judge such writes.
import { decodeKyma, type Kyma, type Manifest, type ModuleEntry, readKyma } from '../../../src/api/kinds.ts';
import { entryOf, withEffectiveSpec } from '../../../src/api/kyma.ts';
import { MAX_MODULES } from '../../../src/api/limits.ts';
import { kymaOf, moduleOf } from '../../../src/api/manifest.ts';
import { type FieldPath, sameKind } from '../../../src/api/object.ts';
import { KYMAS } from '../../../src/api/resources.ts';
import { memoizeByObject } from '../../../src/base/memoize.ts';
import type { Change, ClusterView } from '../../../src/rules/contract.ts';

export interface ChangedEntry {
  name: string;
  channel: string;
  pinned?: string;
  added: boolean;
  /** The entry. */
  path: FieldPath;
  /** The field that says which channel it follows. */
  channelPath: FieldPath;
}

export interface KymaEdit {
  before?: Kyma;
  /** Managed entries that are new, or that now ask for another channel or version. */
  changed: readonly ChangedEntry[];
  dropped: readonly ModuleEntry[];
}

function requested(kyma: Kyma | undefined, entry: ModuleEntry): string | undefined {
  return entry.version ?? entry.channel ?? kyma?.spec?.channel;
}

// Half a dozen contracts ask this of each review.
const known = new WeakMap<Change, KymaEdit>();

/** Empty for a write to anything but a Kyma. A deletion drops every entry. */
export function kymaEdit(change: Change): KymaEdit {
  if (!sameKind(change.ref, KYMAS)) return { changed: [], dropped: [] };
  const edit = known.get(change) ?? compareKymas(change);
  known.set(change, edit);
  return edit;
}

function compareKymas(change: Change): KymaEdit {
  // A stored Kyma that is invalid must be open to correction.
  const [stored, after] = [
    change.oldObject && readKyma(change.oldObject),
    change.object && decodeKyma(change.object),
  ];
  const before = stored && withEffectiveSpec(stored);
  // Once a runtime's own Kyma is followed, an edit of the control plane's changes nothing.
  if (after && stored?.status?.runtime) return { before, changed: [], dropped: [] };
  // Those past the limit are not installed, and judging each would take longer than a review may.
  const changed = (after?.spec?.modules ?? [])
    .slice(0, MAX_MODULES)
    .flatMap((entry, index): ChangedEntry[] => {
      const old = before && entryOf(before, entry.name);
      const same = old && old.managed !== false && requested(before, old) === requested(after, entry);
      if (entry.managed === false || same) return [];
      const path = ['spec', 'modules', index];
      const channelPath = entry.channel === undefined ? ['spec', 'channel'] : [...path, 'channel'];
      const channel = entry.channel ?? after?.spec?.channel ?? '';
      return [{ name: entry.name, channel, pinned: entry.version, added: !old, path, channelPath }];
    });
  const dropped = (before?.spec?.modules ?? []).filter(({ name }) => !after || !entryOf(after, name));
  return { before, changed, dropped };
}

const manifestsByView = memoizeByObject((_change: Change) =>
  memoizeByObject((view: ClusterView) => view.manifests()),
);

/** One edit may be of hundreds of entries, and the Manifests are read once for all of them. */
export function manifestsDuring(change: Change, view: ClusterView): Promise<Manifest[]> {
  return manifestsByView(change)(view);
}

/** The record of this module under the Kyma that is being written. */
export async function manifestFor(
  module: string,
  change: Change,
  view: ClusterView,
): Promise<Manifest | undefined> {
  return (await manifestsDuring(change, view)).find(
    (manifest) => kymaOf(manifest) === change.ref.name && moduleOf(manifest) === module,
  );
}

/** Whether an enabled module takes its version from this channel. */
export function isFollowed(kymas: readonly Kyma[], module: string, channel: string): boolean {
  return kymas.some((kyma) => {
    const entry = entryOf(kyma, module);
    const follows = entry && entry.managed !== false && entry.version === undefined;
    return follows && (entry.channel ?? kyma.spec?.channel) === channel;
  });
}
