import { describeRef } from '../../../src/api/describe.ts';
import { faultOf } from '../../../src/api/invalid.ts';
import { readManifest } from '../../../src/api/kinds.ts';
import { ANNOTATION, FIELD_MANAGER } from '../../../src/api/names.ts';
import { fieldAt, sameKind } from '../../../src/api/object.ts';
import { MANIFESTS, MODULE_CONFIGS } from '../../../src/api/resources.ts';
import { sameJson } from '../../../src/base/json.ts';
import { NOT_OUR_FIELD_MANAGER, SPEC_CHANGES } from '../../../src/rules/cel.ts';
import type { Contract, Settings } from '../../../src/rules/contract.ts';

const GENERATED = [
  { on: MANIFESTS, from: 'the Kyma and the catalogue', remedy: 'Edit those instead.' },
  { on: MODULE_CONFIGS, from: 'a module CR', remedy: 'Edit that instead.' },
];

// Our own writes are left out at the API server, or the reconciler could write no Manifest while the webhooks are down.
function isForeignEdit(_footprints: unknown, { serviceAccount }: Settings): string {
  return serviceAccount === undefined ? `${NOT_OUR_FIELD_MANAGER} && (${SPEC_CHANGES})` : SPEC_CHANGES;
}

/**
 * A ServiceAccount's requests never get here. Any other credential may be shared with a person, so there
 * the field manager tells who is writing: a guard against slips, and no more.
 */
export const generatedObject: Contract = {
  id: 'generated-object',
  summary: 'Anyone but Modwarden writes the spec of a Manifest or a ModuleConfig',
  modes: ['single-cluster', 'control-plane'],
  severity: 'deny',
  triggers: GENERATED.map(({ on }) => ({ on, operations: ['CREATE', 'UPDATE'], when: isForeignEdit })),

  async judge({ ref, object, oldObject, fieldManager }, view) {
    const generated = GENERATED.find(({ on }) => sameKind(ref, on));
    if (!object || !generated) return [];
    if (view.serviceAccount === undefined && fieldManager === FIELD_MANAGER.own) return [];
    // A restore from a backup.
    if (!oldObject && object.metadata.annotations?.[ANNOTATION.record] !== undefined) return [];
    if (oldObject && sameJson(fieldAt(object, ['spec']), fieldAt(oldObject, ['spec']))) return [];
    // Modwarden does not write over an invalid Manifest, and asks a person to correct it.
    if (oldObject && sameKind(ref, MANIFESTS) && faultOf(readManifest(oldObject))) return [];
    const message = `Modwarden writes ${describeRef(ref)}, from ${generated.from}.`;
    return [{ message, remedy: generated.remedy, path: ['spec'] }];
  },
};
