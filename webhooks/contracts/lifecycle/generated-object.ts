import { describeRef } from '../../../src/api/describe.ts';
import { FIELD_MANAGER } from '../../../src/api/names.ts';
import { fieldAt } from '../../../src/api/object.ts';
import { MANIFESTS, MODULE_CONFIGS } from '../../../src/api/resources.ts';
import { sameJson } from '../../../src/base/json.ts';
import { SPEC_CHANGES } from '../../../src/rules/cel.ts';
import type { Contract } from '../../../src/rules/contract.ts';
import { isAtHome } from './kyma-edit.ts';

const GENERATED = [
  { on: MANIFESTS, from: 'the Kyma and the catalogue', remedy: 'Edit those instead.' },
  { on: MODULE_CONFIGS, from: 'a module CR', remedy: 'Edit that instead.' },
];

/**
 * A ServiceAccount's requests never get here. Any other credential may be shared with a person, so there
 * the field manager tells who is writing: a guard against slips, and no more.
 */
export const generatedObject: Contract = {
  id: 'generated-object',
  summary: 'Anyone but Modwarden writes the spec of a Manifest or a ModuleConfig',
  modes: ['single-cluster', 'control-plane'],
  severity: 'deny',
  operations: ['CREATE', 'UPDATE'],
  triggers(_manifests, { serviceAccount }) {
    // Left out at the API server as well, or the reconciler could write no Manifest while the webhooks are down.
    const foreign = `request.?options.?fieldManager.orValue('') != '${FIELD_MANAGER.own}'`;
    const when = serviceAccount === undefined ? `${foreign} && (${SPEC_CHANGES})` : SPEC_CHANGES;
    return GENERATED.map(({ on }) => ({ on, operations: ['CREATE', 'UPDATE'], when }));
  },

  async judge(change, view) {
    const { ref, object, oldObject, fieldManager } = change;
    const generated = GENERATED.find(({ on }) => isAtHome(change, on, view));
    if (!object || !generated) return [];
    if (view.serviceAccount === undefined && fieldManager === FIELD_MANAGER.own) return [];
    if (oldObject && sameJson(fieldAt(object, ['spec']), fieldAt(oldObject, ['spec']))) return [];
    const message = `Modwarden writes ${describeRef(ref)}, from ${generated.from}.`;
    return [{ message, remedy: generated.remedy, path: ['spec'] }];
  },
};
