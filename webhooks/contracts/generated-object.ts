import { sameJson } from '../../src/api/json.ts';
import { asManifest } from '../../src/api/kinds.ts';
import { FIELD_MANAGER } from '../../src/api/names.ts';
import { MANIFESTS } from '../../src/api/resources.ts';
import { describeRef } from '../../src/api/wording.ts';
import { SPEC_CHANGES } from '../../src/rules/cel.ts';
import type { Contract } from '../../src/rules/contract.ts';
import { isAtHome } from '../kyma-edit.ts';

/**
 * A ServiceAccount's requests never get here. Any other credential may be shared with a person, so there
 * the field manager tells who is writing: a guard against slips, and no more.
 */
export const generatedObject: Contract = {
  id: 'generated-object',
  summary: 'Anyone but Modwarden writes the spec of a Manifest',
  severity: 'deny',
  operations: ['CREATE', 'UPDATE'],
  triggers(_manifests, { serviceAccount }) {
    // Left out at the API server as well, or the reconciler could write no Manifest while the webhooks are down.
    const foreign = `request.?options.?fieldManager.orValue('') != '${FIELD_MANAGER.own}'`;
    const when = serviceAccount === undefined ? `${foreign} && (${SPEC_CHANGES})` : SPEC_CHANGES;
    return [{ on: MANIFESTS, operations: ['CREATE', 'UPDATE'], when }];
  },

  async judge(change, view) {
    const { ref, object, oldObject, fieldManager } = change;
    if (!object || !isAtHome(change, MANIFESTS, view)) return [];
    if (view.serviceAccount === undefined && fieldManager === FIELD_MANAGER.own) return [];
    if (oldObject && sameJson(asManifest(object).spec, asManifest(oldObject).spec)) return [];
    const message = `Modwarden writes ${describeRef(ref)}, from the Kyma and the catalogue.`;
    return [{ message, remedy: 'Edit those instead.', path: ['spec'] }];
  },
};
