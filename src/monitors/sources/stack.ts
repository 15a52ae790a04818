import type { XStatic as Static } from 'typebox/schema';
import { fieldAt } from '../../api/object.ts';
import { MONITOR_STACKS } from '../../api/resources.ts';
import type { monitorStackSchema } from '../../api/schemas/monitors.ts';
import { parseImageTag } from '../../sources/references/image.ts';
import { oneLine } from '../../text/wording.ts';
import { Halt, type Monitor } from '../spec/monitor.ts';
import { CLUSTER_STACKS } from './kpack.ts';
import type { Source } from './source.ts';

const ROLES = ['buildImage', 'runImage'] as const;
const STACK_ID = 'io.buildpacks.stack.id';

const quoted = (id: unknown): string => (id === undefined ? 'missing' : oneLine(JSON.stringify(id), 200));

export const stack: Source = {
  resource: MONITOR_STACKS,
  read({ spec }: Monitor<Static<typeof monitorStackSchema>['spec']>, field) {
    const images = ROLES.map((role) => ({ role, ...field([role], () => parseImageTag(spec[role])) }));
    return {
      target: { resource: CLUSTER_STACKS, name: spec.clusterStack, path: ['clusterStack'] },
      fields: ['the images'],
      addresses: images.map(({ address, role }) => ({
        url: new URL(address.prefix, address.origin),
        path: [role],
      })),
      async look(client, target) {
        const found = await Promise.all(
          images.map(async (image) => {
            const digest = await client.digestOf(image.address, image.tag);
            return { ...image, digest, pinned: `${image.written}@${digest}` };
          }),
        );
        return {
          latest: found.map(({ pinned }) => pinned).join(', '),
          patch: () => Object.fromEntries(found.map(({ role, pinned }) => [role, { image: pinned }])),
          // kpack would stop every builder on this stack.
          async confirm() {
            const ids = await Promise.all(
              found.map(async ({ address, digest }) => (await client.labelsOf(address, digest))[STACK_ID]),
            );
            const wanted = fieldAt(target, ['spec', 'id']) || ids[0];
            const odd = ids.findIndex((id) => id !== wanted);
            if (odd < 0) return;
            const cause = `the label ${STACK_ID} of ${found[odd]?.pinned} is ${quoted(ids[odd])}, and the stack's is ${quoted(wanted)}.`;
            throw new Halt(
              'TargetUnfit',
              `${cause} Follow another tag, or correct the ClusterStack's spec.id.`,
            );
          },
        };
      },
    };
  },
};
