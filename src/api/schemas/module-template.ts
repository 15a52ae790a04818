import * as part from './parts.ts';
import { ACCEPTED_ONLY, flag, keyedBy, text } from './parts.ts';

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

export const moduleTemplateSchema = {
  type: 'object',
  description:
    'One version of a module, named <moduleName>-<version>. Whoever can write one is in effect cluster-admin.',
  properties: {
    spec: {
      type: 'object',
      description: 'What this version consists of.',
      properties: {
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
        info: {
          type: 'object',
          description: 'Where people can read more.',
          required: ['repository', 'documentation'],
          properties: {
            repository: text('The source repository.'),
            documentation: text('The documentation.'),
            icons: { type: 'array', description: 'Icons for dashboards.', ...keyedBy('name'), items: link },
          },
        },
        descriptor: { ...part.freeForm, description: ACCEPTED_ONLY },
        mandatory: flag(ACCEPTED_ONLY),
        requiresDowntime: flag('True makes an upgrade to this version wait for a maintenance window.'),
        customStateCheck: { type: 'array', description: ACCEPTED_ONLY, items: stateCheck },
        channel: { ...text(ACCEPTED_ONLY), pattern: '^$|^[a-z]{3,}$', maxLength: 32 },
      },
    },
  },
} as const;
