// Which module CRs are copied to ModuleConfigs, and what a copy holds.
import { condition, withCondition, withOperation } from '../../../api/conditions.ts';
import { isAtPlace } from '../../../api/inventory.ts';
import type { Manifest, ModuleConfig } from '../../../api/kinds.ts';
import { isInherited, isUnmanaging, kymaOf, moduleOf } from '../../../api/manifest.ts';
import { API_VERSION, LABEL } from '../../../api/names.ts';
import { apiVersionOf, type KubeObject, objectKey, refOf } from '../../../api/object.ts';
import { MODULE_CONFIGS } from '../../../api/resources.ts';
import { sha256 } from '../../../base/hash.ts';
import { toJson } from '../../../base/json.ts';
import type { Problem } from '../../../problems/problem.ts';
import { writeYaml } from '../../../yaml/write.ts';
import { footprintOf } from '../../manifest/decide/footprint.ts';

/** For each runtime, besides those of default CRs. */
export const MAX_OTHER_COPIES = 100;

/** etcd takes 1.5 MiB for a whole ModuleConfig. The others are many, and must not let one runtime fill the control plane. */
export function sizeLimitOf({ isDefault }: MirroredCr): { bytes: number; words: string } {
  return isDefault ? { bytes: 2 ** 20, words: '1 MiB' } : { bytes: 2 ** 16, words: '64 KiB' };
}

export interface MirroredCr {
  /** Of its ModuleConfig. */
  name: string;
  manifest: Manifest;
  /** Its metadata alone. */
  cr: KubeObject;
  isDefault: boolean;
}

export function isMirrored(manifest: Manifest): boolean {
  const { installed, state } = manifest.status ?? {};
  return (
    installed !== undefined && state !== 'Unmanaged' && !isUnmanaging(manifest) && !isInherited(manifest)
  );
}

/** A module's name has no dot, so no two Kymas and modules share a name. */
export function originalOf(manifest: Manifest, cr: KubeObject): MirroredCr {
  const place = footprintOf(manifest).defaultCr?.at;
  const isDefault = place !== undefined && isAtPlace(refOf(cr), place);
  const stem = `${kymaOf(manifest)}.${moduleOf(manifest)}`;
  const name = isDefault ? stem : `${stem}.${sha256(objectKey(cr)).slice(0, 10)}`;
  return { name, manifest, cr, isDefault };
}

/** Those that have a copy keep it, so that a flood of new CRs takes none away. Then the oldest come first. */
export function withinCap(
  originals: readonly MirroredCr[],
  hasCopy: (name: string) => boolean,
  room: number,
): MirroredCr[] {
  const rank = ({ name, cr }: MirroredCr): string =>
    `${hasCopy(name) ? 0 : 1} ${cr.metadata.creationTimestamp} ${name}`;
  const others = originals
    .filter(({ isDefault }) => !isDefault)
    .map((original) => ({ original, rank: rank(original) }));
  return [
    ...originals.filter(({ isDefault }) => isDefault),
    ...others
      .toSorted((a, b) => (a.rank < b.rank ? -1 : 1))
      .slice(0, Math.max(0, room))
      .map(({ original }) => original),
  ];
}

/** Undefined where it is too large. */
export function resourceText(cr: KubeObject, maxBytes: number): string | undefined {
  const { managedFields: _fields, ...metadata } = cr.metadata;
  const object = { ...cr, metadata };
  // Asked first because it takes a millisecond, where YAML would stall admission.
  if (toJson(object).length > maxBytes) return undefined;
  const text = writeYaml([object]);
  return Buffer.byteLength(JSON.stringify(text)) > maxBytes ? undefined : text;
}

/** Labels that others have added stay. */
export function configFor(
  { name, manifest, isDefault }: MirroredCr,
  resource: string,
  old: ModuleConfig | undefined,
): ModuleConfig {
  const [kyma, module] = [kymaOf(manifest), moduleOf(manifest)];
  const { [LABEL.defaultCr]: _default, ...labels } = old?.metadata.labels ?? {};
  const { namespace, name: owner, uid = '' } = manifest.metadata;
  return {
    apiVersion: apiVersionOf(MODULE_CONFIGS),
    kind: MODULE_CONFIGS.kind,
    metadata: {
      ...(old?.metadata ?? { name, namespace }),
      labels: {
        ...labels,
        [LABEL.kymaName]: kyma,
        [LABEL.moduleName]: module,
        ...(isDefault && { [LABEL.defaultCr]: 'true' }),
      },
      ownerReferences: [{ apiVersion: API_VERSION, kind: 'Manifest', name: owner, uid, controller: true }],
    },
    spec: { kyma, module, resource },
  };
}

export type ConfigProblem = Problem<'TooLarge' | 'OutOfReach' | 'SyncFailed'>;

export function configStatus(
  old: ModuleConfig['status'],
  problem: ConfigProblem | undefined,
  now: Date,
): ModuleConfig['status'] {
  const { reason, message } = problem ?? {
    reason: 'Synced',
    message: 'it is a copy of the module CR as that is now',
  };
  return {
    state: problem ? 'Error' : 'Ready',
    lastOperation: withOperation(old?.lastOperation, message, now),
    conditions: withCondition(old?.conditions, condition('ModuleConfig', !problem, reason, message), now),
  };
}
