// MonitorStore: keeps the digests of some image tags in a kpack ClusterStore.
import type { XStatic as Static } from 'typebox/schema';
import { inField } from '../../api/field-error.ts';
import { fieldAt, listAt } from '../../api/object.ts';
import { MONITOR_STORES } from '../../api/resources.ts';
import type { monitorStoreSchema } from '../../api/schemas/monitors.ts';
import { uniqueBy } from '../../base/collections.ts';
import { isRecord } from '../../base/json.ts';
import { parseImageTag, parseRegistryImage, type RegistryImage } from '../../sources/references/image.ts';
import type { Monitor } from '../spec/monitor.ts';
import { CLUSTER_STORES } from '../targets/kpack.ts';
import type { MonitorSource } from './source.ts';

type Spec = Static<typeof monitorStoreSchema>['spec'];
type Pinned = RegistryImage & { digest: string };

const show = ({ repository, digest }: Pinned): string => `${repository}@${digest}`;

function nameIn(entry: unknown): RegistryImage | undefined {
  return parseRegistryImage(fieldAt(entry, ['image']));
}

function isAt(name: RegistryImage | undefined, pinned: Pinned): boolean {
  return name?.identity === pinned.identity && name.digest === pinned.digest;
}

/** True for the followed tag, and for a bare digest of the same repository. Its other tags are the user's own. */
function isSuperseded(name: RegistryImage, pinned: Pinned): boolean {
  const tag = name.tag ?? (name.digest ? pinned.tag : 'latest');
  return name.identity === pinned.identity && tag === pinned.tag;
}

/** A new digest takes the place of the entry that it supersedes. */
function storeSources(entries: readonly unknown[], found: readonly Pinned[], mode: Spec['mode']): unknown[] {
  const absent = found.filter((pinned) => !entries.some((entry) => isAt(nameIn(entry), pinned)));
  const missing = new Set(uniqueBy(absent, ({ identity, digest }) => `${identity} ${digest}`));
  const kept = entries.flatMap((entry) => {
    const name = nameIn(entry);
    if (mode === 'Append' || !name || found.some((pinned) => isAt(name, pinned))) return [entry];
    if (!found.some((pinned) => isSuperseded(name, pinned))) return [entry];
    const successor = [...missing].find(({ identity }) => identity === name.identity);
    return successor && missing.delete(successor) && isRecord(entry)
      ? [{ ...entry, image: show(successor) }]
      : [];
  });
  return [...kept, ...[...missing].map((pinned) => ({ image: show(pinned) }))];
}

export const store: MonitorSource = {
  resource: MONITOR_STORES,
  parse({ spec }: Monitor<Spec>) {
    const images = spec.images.map((text, index) =>
      inField(['spec', 'images', index], () => parseImageTag(text)),
    );
    return {
      target: { resource: CLUSTER_STORES, name: spec.clusterStore, path: ['spec', 'clusterStore'] },
      fields: images.map(({ identity }) => ({ id: identity, description: `the entry for ${identity}` })),
      addresses: images.map(({ address }, index) => ({
        url: new URL(address.prefix, address.origin),
        path: ['spec', 'images', index],
      })),
      async findLatest(client) {
        const found = await Promise.all(
          images.map(async (image) => ({
            ...image,
            digest: await client.digestOf(image.address, image.tag),
          })),
        );
        return {
          value: found.map(show).join(', '),
          patch: (target) => ({
            sources: storeSources(listAt(target, ['spec', 'sources']), found, spec.mode),
          }),
        };
      },
    };
  },
};
