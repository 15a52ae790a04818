// The monitors that pin image tags to their digests: in a kpack ClusterStore, and in a ClusterStack.
import type { XStatic as Static } from 'typebox/schema';
import { inField } from '../../api/field-error.ts';
import { fieldAt, listAt } from '../../api/object.ts';
import { MONITOR_STACKS, MONITOR_STORES } from '../../api/resources.ts';
import type { monitorStackSchema, monitorStoreSchema } from '../../api/schemas/monitors.ts';
import { uniqueBy } from '../../base/collections.ts';
import { isRecord } from '../../base/json.ts';
import { parseImageTag, parseRegistryImage, type RegistryImage } from '../../sources/references/image.ts';
import { oneLine } from '../../text/wording.ts';
import { type Monitor, PollError } from '../spec/monitor.ts';
import { CLUSTER_STACKS, CLUSTER_STORES } from '../targets/kpack.ts';
import type { MonitorSource, SourceClient } from './source.ts';

type StoreSpec = Static<typeof monitorStoreSchema>['spec'];
type Pinned = RegistryImage & { digest: string };
type Tagged = RegistryImage & { tag: string };

const show = ({ repository, digest }: Pinned): string => `${repository}@${digest}`;
const urlOf = ({ address }: RegistryImage): URL => new URL(address.prefix, address.origin);

function pinAll<T extends Tagged>(client: SourceClient, images: readonly T[]): Promise<(T & Pinned)[]> {
  return Promise.all(
    images.map(async (image) => ({ ...image, digest: await client.digestOf(image.address, image.tag) })),
  );
}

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
function storeSources(
  entries: readonly unknown[],
  found: readonly Pinned[],
  mode: StoreSpec['mode'],
): unknown[] {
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

/** Keeps the digests of some image tags in a ClusterStore. */
export const store: MonitorSource = {
  resource: MONITOR_STORES,
  parse({ spec }: Monitor<StoreSpec>) {
    const images = spec.images.map((text, index) =>
      inField(['spec', 'images', index], () => parseImageTag(text)),
    );
    return {
      target: { resource: CLUSTER_STORES, name: spec.clusterStore, path: ['spec', 'clusterStore'] },
      fields: images.map(({ identity }) => ({ id: identity, description: `the entry for ${identity}` })),
      addresses: images.map((image, index) => ({ url: urlOf(image), path: ['spec', 'images', index] })),
      async findLatest(client) {
        const found = await pinAll(client, images);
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

const ROLES = ['buildImage', 'runImage'] as const;
const STACK_ID = 'io.buildpacks.stack.id';

const quoted = (id: unknown): string => (id === undefined ? 'missing' : oneLine(JSON.stringify(id), 200));

/** Points a ClusterStack at the digests of its build and run images. */
export const stack: MonitorSource = {
  resource: MONITOR_STACKS,
  parse({ spec }: Monitor<Static<typeof monitorStackSchema>['spec']>) {
    const images = ROLES.map((role) => ({
      role,
      ...inField(['spec', role], () => parseImageTag(spec[role])),
    }));
    return {
      target: { resource: CLUSTER_STACKS, name: spec.clusterStack, path: ['spec', 'clusterStack'] },
      fields: [{ id: 'images', description: 'the images' }],
      addresses: images.map((image) => ({ url: urlOf(image), path: ['spec', image.role] })),
      async findLatest(client, target) {
        const found = await pinAll(client, images);
        const pinned = found.map(show);
        return {
          value: pinned.join(', '),
          patch: () => Object.fromEntries(found.map((image) => [image.role, { image: show(image) }])),
          // An image with another stack id would make kpack stop every builder on this stack.
          async beforeWrite() {
            const ids = await Promise.all(
              found.map(async ({ address, digest }) => (await client.labelsOf(address, digest))[STACK_ID]),
            );
            const wanted = fieldAt(target, ['spec', 'id']) || ids[0];
            const wrong = ids.findIndex((id) => id !== wanted);
            if (wrong < 0) return;
            const cause = `the label ${STACK_ID} of ${pinned[wrong]} is ${quoted(ids[wrong])}, and the stack's is ${quoted(wanted)}.`;
            const remedy = "Follow another tag, or correct the ClusterStack's spec.id.";
            throw new PollError('TargetUnfit', cause, remedy);
          },
        };
      },
    };
  },
};
