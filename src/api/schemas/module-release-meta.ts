import * as part from './parts.ts';
import { ACCEPTED_ONLY, flag, keyedBy, list, object, shape, text } from './parts.ts';
import { rollout } from './rollout.ts';

export const moduleReleaseMetaSchema = shape(
  'Which version of a module each channel offers. It has the name of the module. Whoever can write one is in effect cluster-admin.',
  {
    spec: {
      type: 'object',
      description: 'The channels of the module.',
      required: ['moduleName'],
      'x-kubernetes-validations': [
        {
          rule: 'has(self.channels) != has(self.mandatory)',
          message: 'set either channels or mandatory, and not both',
        },
      ],
      properties: {
        moduleName: part.moduleName,
        channels: {
          type: 'array',
          description: 'Changing a version here upgrades every installation that follows the channel.',
          ...keyedBy('channel'),
          items: {
            type: 'object',
            required: ['channel', 'version'],
            properties: {
              channel: { ...part.channel, description: 'The channel, such as regular or fast.' },
              version: { ...part.version, description: 'The version of the ModuleTemplate to install.' },
            },
          },
        },
        ocmComponentName: {
          ...text("The module's OCM component, which the OCI registry holds."),
          maxLength: 255,
        },
        mandatory: object(
          'Installs the module unasked, until this ModuleReleaseMeta is deleted.',
          ['version'],
          { version: { ...part.version, description: 'The version.', minLength: 1 } },
        ),
        kymaSelector: {
          ...part.labelSelector,
          description: 'Only Kymas with these labels may install the module.',
        },
        rollout,
        withdrawn: {
          ...list('Versions that are taken back. Whoever has one steps down to what its channel offers.', {
            ...part.version,
            minLength: 1,
          }),
          'x-kubernetes-list-type': 'set',
        },
        beta: { ...flag(ACCEPTED_ONLY), default: false },
        internal: { ...flag(ACCEPTED_ONLY), default: false },
      },
    },
  },
);
