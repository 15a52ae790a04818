// Edits of one entry of a Kyma.
import type { Kyma, ModuleEntry } from '../api/kinds.ts';
import { entryOf } from '../api/kyma.ts';
import { API_VERSION } from '../api/names.ts';

export interface EntryEdit {
  name: string;
  channel?: string;
  /** `false` takes a pin away. */
  version?: string | false;
  policy?: ModuleEntry['customResourcePolicy'];
}

/** What the edit does not mention stays as it is, in this entry and in all others. */
export function withEntry(kyma: Kyma | undefined, edit: EntryEdit, namespace: string): Kyma {
  const { name, channel, version, policy } = edit;
  const base = kyma ?? { apiVersion: API_VERSION, kind: 'Kyma', metadata: { name: 'default', namespace } };
  const spec = kyma?.spec ?? { channel: 'regular' };
  const old = kyma && entryOf(kyma, name);
  // An entry that names no channel moves with the Kyma's, and stays that way for as long as it can.
  const followsKyma = channel === spec.channel && old?.channel === undefined;
  const entry: ModuleEntry = {
    ...old,
    name,
    managed: true,
    channel: followsKyma ? undefined : (channel ?? old?.channel),
    version: version === false ? undefined : (version ?? old?.version),
    customResourcePolicy: policy ?? old?.customResourcePolicy ?? 'CreateAndDelete',
  };
  const modules = old
    ? spec.modules?.map((other) => (other === old ? entry : other))
    : [...(spec.modules ?? []), entry];
  return { ...base, spec: { ...spec, modules } };
}

export function withoutEntry(kyma: Kyma | undefined, name: string): Kyma | undefined {
  if (!kyma?.spec || !entryOf(kyma, name)) return kyma;
  const modules = kyma.spec.modules?.filter((entry) => entry.name !== name);
  return { ...kyma, spec: { ...kyma.spec, modules } };
}
