// MonitorStack: points a kpack ClusterStack at the digests of its build and run images.
import type { XStatic as Static } from 'typebox/schema';
import { inField } from '../../api/field-error.ts';
import { fieldAt } from '../../api/object.ts';
import { MONITOR_STACKS } from '../../api/resources.ts';
import type { monitorStackSchema } from '../../api/schemas/monitors.ts';
import { parseImageTag } from '../../sources/references/image.ts';
import { oneLine } from '../../text/wording.ts';
import { type Monitor, PollError } from '../spec/monitor.ts';
import { CLUSTER_STACKS } from '../targets/kpack.ts';
import type { MonitorSource } from './source.ts';

const ROLES = ['buildImage', 'runImage'] as const;
const STACK_ID = 'io.buildpacks.stack.id';

const quoted = (id: unknown): string => (id === undefined ? 'missing' : oneLine(JSON.stringify(id), 200));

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
      addresses: images.map(({ address, role }) => ({
        url: new URL(address.prefix, address.origin),
        path: ['spec', role],
      })),
      async findLatest(client, target) {
        const found = await Promise.all(
          images.map(async (image) => {
            const digest = await client.digestOf(image.address, image.tag);
            return { ...image, digest, pinned: `${image.repository}@${digest}` };
          }),
        );
        return {
          value: found.map(({ pinned }) => pinned).join(', '),
          patch: () => Object.fromEntries(found.map(({ role, pinned }) => [role, { image: pinned }])),
          // An image with another stack id would make kpack stop every builder on this stack.
          async beforeWrite() {
            const ids = await Promise.all(
              found.map(async ({ address, digest }) => (await client.labelsOf(address, digest))[STACK_ID]),
            );
            const wanted = fieldAt(target, ['spec', 'id']) || ids[0];
            const wrong = ids.findIndex((id) => id !== wanted);
            if (wrong < 0) return;
            const cause = `the label ${STACK_ID} of ${found[wrong]?.pinned} is ${quoted(ids[wrong])}, and the stack's is ${quoted(wanted)}.`;
            throw new PollError(
              'TargetUnfit',
              cause,
              "Follow another tag, or correct the ClusterStack's spec.id.",
            );
          },
        };
      },
    };
  },
};
