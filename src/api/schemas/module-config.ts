import * as part from './parts.ts';
import { text } from './parts.ts';

export const moduleConfigSchema = {
  type: 'object',
  description:
    "A copy of one module CR, for a manager that runs outside the module's cluster. Modwarden writes it; edit the module CR instead.",
  properties: {
    spec: {
      type: 'object',
      description: 'The module CR, and whose it is.',
      required: ['kyma', 'module', 'resource'],
      properties: {
        kyma: text('The Kyma of the cluster that the module CR is in.'),
        module: text('The module.'),
        resource: text(
          'The module CR as YAML, with its status and without managedFields. Empty where it has been too large all along.',
        ),
      },
    },
    status: {
      type: 'object',
      description: 'How the last sync went.',
      properties: {
        state: { ...part.state, description: 'Error: spec.resource may be out of date.' },
        lastOperation: part.lastOperation,
        conditions: {
          ...part.conditions,
          description: 'Standard conditions. ModuleConfig is the one to wait for.',
        },
      },
    },
  },
} as const;
