import * as part from './parts.ts';
import { object, shape, text } from './parts.ts';

export const moduleConfigSchema = shape(
  "A copy of one module CR, for a manager that runs outside the module's cluster. Modwarden writes it; edit the module CR instead.",
  {
    spec: object('The module CR, and whose it is.', ['kyma', 'module', 'resource'], {
      kyma: text('The Kyma of the cluster that the module CR is in.'),
      module: text('The module.'),
      resource: text(
        'The module CR as YAML, with its status and without managedFields. Empty where it has been too large all along.',
      ),
    }),
    status: shape('How the last sync went.', {
      state: { ...part.state, description: 'Error: spec.resource may be out of date.' },
      lastOperation: part.lastOperation,
      conditions: {
        ...part.conditions,
        description: 'Standard conditions. ModuleConfig is the one to wait for.',
      },
    }),
  },
);
