import { readModuleTemplate } from '../../../src/api/kinds.ts';
import type { KubeObject } from '../../../src/api/object.ts';
import { MODULE_TEMPLATES } from '../../../src/api/resources.ts';
import { TEMPLATE_ANNOTATIONS, templateErrors } from '../../../src/catalogue/template-errors.ts';
import { annotationChanges } from '../../../src/rules/cel.ts';
import type { Contract, Finding } from '../../../src/rules/contract.ts';
import { specEdits } from '../../../src/rules/triggers.ts';

export const invalidTemplate: Contract = {
  id: 'invalid-template',
  summary:
    'A ModuleTemplate has the wrong name, a bad annotation value, an unusable link or a malformed default CR',
  severity: 'deny',
  triggers: [
    specEdits(MODULE_TEMPLATES),
    ...TEMPLATE_ANNOTATIONS.map((key) => ({
      on: MODULE_TEMPLATES,
      operations: ['UPDATE'] as const,
      when: annotationChanges(key),
    })),
  ],

  async judge(change, view) {
    const errors = (template?: KubeObject): Finding[] =>
      template ? templateErrors(readModuleTemplate(template), view.allowHttp) : [];
    const old = new Set(errors(change.oldObject).map(({ message }) => message));
    return errors(change.object)
      .filter(({ message }) => !old.has(message))
      .map((error) => ({
        ...error,
        message: `ModuleTemplate ${change.ref.name} cannot be used: ${error.message}`,
      }));
  },
};
