import * as part from './parts.ts';
import { ACCEPTED_ONLY, flag, integer, keyedBy, list, object, shape, text } from './parts.ts';
import { rolloutRecords } from './rollout.ts';

const entry = {
  type: 'object',
  required: ['name'],
  properties: {
    name: text('The module, as its ModuleReleaseMeta is named.'),
    channel: { ...part.channel, description: 'Follow this channel instead of spec.channel.' },
    version: {
      ...part.version,
      description: 'Install this version whatever the channel offers, even a lower one.',
      minLength: 1,
    },
    patches: part.patches,
    ignore: part.ignore,
    customResourcePolicy: part.policy,
    managed: { ...flag('False lets go of the module and leaves its objects running.'), default: true },
    controller: text(ACCEPTED_ONLY),
    remoteModuleTemplateRef: text(ACCEPTED_ONLY),
  },
} as const;

const pointer = {
  type: 'object',
  properties: {
    apiVersion: text('Its API version.'),
    kind: text('Its kind.'),
    metadata: shape('Which object it is.', {
      name: text('Its name.'),
      namespace: text('Its namespace.'),
      generation: integer('Its generation.'),
    }),
  },
} as const;

const moduleStatus = {
  type: 'object',
  required: ['name', 'state'],
  properties: {
    name: text('The module.'),
    state: { ...part.state, description: 'Deleting lasts for as long as a removal waits.' },
    message: text('What it waits for or what went wrong, and what to do.'),
    channel: text('The channel that it follows.'),
    version: text('The version that is installed.'),
    lastReadyVersion: part.lastReadyVersion,
    manifest: { ...pointer, description: 'The Manifest that records the installation.' },
    template: { ...pointer, description: 'The ModuleTemplate that the channel points at.' },
    resource: { ...pointer, description: 'The default CR, under CreateAndDelete.' },
    entry: {
      ...entry,
      description: 'While it is being removed: the entry that it had, which modwarden enable restores.',
    },
    ocmComponentName: text("The module's OCM component."),
    fqdn: text('Deprecated: the same as ocmComponentName.'),
    maintenance: { ...flag('True while an upgrade waits for a maintenance window.'), default: false },
  },
} as const;

const choices = {
  channel: { ...part.channel, description: 'The channel for modules that name none.' },
  modules: {
    type: 'array',
    description: "The enabled modules. Taking one out removes it, once no user's object needs it.",
    ...keyedBy('name'),
    items: entry,
  },
} as const;

const runtime = object("Only in a control plane: what is known of this Kyma's runtime.", ['spec'], {
  spec: object(
    "The spec of the runtime's Kyma, as last seen. It is followed instead of this one's, and that Kyma is restored from it.",
    ['channel'],
    choices,
  ),
  shard: text('The --kyma-selector of the deployment that manages it.'),
});

export const kymaSchema = shape(
  'The modules that a cluster should run. Whoever can write a Kyma is in effect cluster-admin.',
  {
    spec: object('What should be installed.', ['channel'], {
      ...choices,
      skipMaintenanceWindows: flag('True upgrades at once, even to a version that requires downtime.'),
    }),
    status: {
      type: 'object',
      description: 'What is installed.',
      // Flux takes an object with no status at all for ready.
      default: { observedGeneration: -1 },
      properties: {
        state: {
          ...part.state,
          description: 'Warning: something waits for a person. Error: something failed.',
        },
        activeChannel: text('The value of spec.channel when the state was last Ready or Warning.'),
        observedGeneration: part.observedGeneration,
        lastOperation: part.lastOperation,
        conditions: part.conditions,
        modules: list(
          'Each module that is enabled or still being removed. Mandatory ones are not listed.',
          moduleStatus,
        ),
        runtime,
        rollouts: rolloutRecords,
      },
    },
  },
);
