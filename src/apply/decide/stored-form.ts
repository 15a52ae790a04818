// Two spellings that the API server stores alike must compare alike.
import { fieldAt, type KubeObject, listAt } from '../../api/object.ts';
import { quantityOf } from '../../api/quantity.ts';
import { isRecord } from '../../base/json.ts';

const DEFAULTS = new Map<string, unknown>([
  ['volumeMode', 'Filesystem'],
  ['dnsPolicy', 'ClusterFirst'],
  ['schedulerName', 'default-scheduler'],
  ['terminationGracePeriodSeconds', 30],
  ['terminationMessagePath', '/dev/termination-log'],
  ['terminationMessagePolicy', 'File'],
  ['protocol', 'TCP'],
]);

function pullPolicyOf(image: unknown): string {
  return typeof image === 'string' && /(@|:(?!latest$)[^/]+$)/.test(image) ? 'IfNotPresent' : 'Always';
}

/** Without empty fields and the common defaults of pods and claims, and with quantities as numbers. */
export function storedForm(value: unknown, isQuantities: boolean = false): unknown {
  if (Array.isArray(value)) return value.length === 0 ? undefined : value.map((item) => storedForm(item));
  if (!isRecord(value)) return value ?? undefined;
  const isDefault = (key: string): boolean =>
    value[key] === (key === 'imagePullPolicy' ? pullPolicyOf(value.image) : DEFAULTS.get(key));
  const entries = Object.entries(value)
    .filter(([key]) => !isDefault(key))
    .map(([key, field]) => [
      key,
      (isQuantities ? quantityOf(field) : undefined) ??
        storedForm(field, key === 'requests' || key === 'limits'),
    ])
    .filter(([, field]) => field !== undefined);
  return entries.length === 0 ? undefined : Object.fromEntries(entries);
}

export function claimTemplatesOf(set: KubeObject): unknown {
  return listAt(set, ['spec', 'volumeClaimTemplates']).map((claim) => [
    fieldAt(claim, ['metadata']),
    fieldAt(claim, ['spec']),
  ]);
}

export function secretDataOf(secret: KubeObject): unknown {
  const [data, plain] = [fieldAt(secret, ['data']), fieldAt(secret, ['stringData'])];
  const encoded = Object.entries(isRecord(plain) ? plain : {}).map(([key, text]) => [
    key,
    Buffer.from(String(text)).toString('base64'),
  ]);
  return { ...(isRecord(data) && data), ...Object.fromEntries(encoded) };
}
