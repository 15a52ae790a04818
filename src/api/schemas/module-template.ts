import * as part from './parts.ts';
import { ACCEPTED_ONLY, flag, keyedBy, list, object, shape, text } from './parts.ts';

const link = {
  type: 'object',
  required: ['name', 'link'],
  properties: { name: text('What the link is for.'), link: text('The URL.') },
} as const;

const stateCheck = {
  type: 'object',
  required: ['jsonPath', 'value', 'mappedState'],
  properties: {
    jsonPath: text('A field of the module CR.'),
    value: text('Its value.'),
    mappedState: { ...part.state, description: 'The state that the value stands for.' },
  },
} as const;

export const moduleTemplateSchema = shape(
  'One version of a module, named <moduleName>-<version>. Whoever can write one is in effect cluster-admin.',
  {
    spec: shape('What this version consists of.', {
      moduleName: part.moduleName,
      version: { ...part.version, description: 'The semantic version, with no leading v.' },
      resources: {
        type: 'array',
        description: 'Links. The one named rawManifest is the multi-document YAML to install.',
        ...keyedBy('name'),
        items: link,
      },
      data: { ...part.embeddedObject, description: 'The default CR: made once, and never updated.' },
      manager: part.manager,
      associatedResources: part.associatedResources,
      info: object('Where people can read more.', ['repository', 'documentation'], {
        repository: text('The source repository.'),
        documentation: text('The documentation.'),
        icons: { type: 'array', description: 'Icons for dashboards.', ...keyedBy('name'), items: link },
      }),
      descriptor: { ...part.freeForm, description: ACCEPTED_ONLY },
      mandatory: flag(ACCEPTED_ONLY),
      requiresDowntime: flag('True makes an upgrade to this version wait for a maintenance window.'),
      customStateCheck: list(ACCEPTED_ONLY, stateCheck),
      channel: { ...text(ACCEPTED_ONLY), pattern: '^$|^[a-z]{3,}$', maxLength: 32 },
    }),
  },
);
