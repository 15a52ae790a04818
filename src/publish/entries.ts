// Edits of one entry of a Kyma.
import type { IgnoreRule, Kyma, Manifest, ModuleEntry } from '../api/kinds.ts';
import { entryOf } from '../api/kyma.ts';
import { isMandatory, isUnmanaging, moduleOf } from '../api/manifest.ts';
import { API_VERSION } from '../api/names.ts';
import { sameJson } from '../base/json.ts';
import { recordedEntry } from '../modules/kyma/decide/plan.ts';

export interface EntryEdit {
  name: string;
  channel?: string;
  /** `false` takes a pin away. */
  version?: string | false;
  /** Added to those that it has. */
  ignore?: IgnoreRule[];
  policy?: ModuleEntry['customResourcePolicy'];
}

/**
 * The entry that a module had, where it is being removed. `manifests` is missing for those who cannot read them, such
 * as a runtime's users. They get it from the Kyma's status.
 */
export function formerEntry(
  kyma: Kyma,
  name: string,
  manifests?: readonly Manifest[],
): ModuleEntry | undefined {
  if (entryOf(kyma, name)) return undefined;
  const manifest = manifests?.find((m) => moduleOf(m) === name && !isMandatory(m) && !isUnmanaging(m));
  if (manifests) return manifest && recordedEntry(kyma, manifest);
  const status = kyma.status?.modules?.find((module) => module.name === name);
  if (status?.version === undefined || status.state === 'Unmanaged' || status.entry) return status?.entry;
  throw new Error(
    `Modwarden has not seen yet that module "${name}" was disabled, so the entry that it had cannot be restored. Try again in a moment.`,
  );
}

function withRules(
  old: IgnoreRule[] | undefined,
  rules: readonly IgnoreRule[] = [],
): IgnoreRule[] | undefined {
  const added = rules.filter((rule) => !old?.some((other) => sameJson(other, rule)));
  return added.length > 0 ? [...(old ?? []), ...added] : old;
}

/** What the edit does not mention stays as it is, in this entry and in all others. */
export function withEntry(
  kyma: Kyma | undefined,
  edit: EntryEdit,
  namespace: string,
  former?: ModuleEntry,
): Kyma {
  const { name, channel, version, policy } = edit;
  const base = kyma ?? { apiVersion: API_VERSION, kind: 'Kyma', metadata: { name: 'default', namespace } };
  const spec = kyma?.spec ?? { channel: 'regular' };
  const listed = kyma && entryOf(kyma, name);
  const old = listed ?? former ?? { name };
  // An entry that names no channel moves with the Kyma's, and stays that way for as long as it can.
  const followsKyma = channel === spec.channel && old.channel === undefined;
  const entry: ModuleEntry = {
    ...old,
    name,
    managed: true,
    channel: followsKyma ? undefined : (channel ?? old.channel),
    version: version === false ? undefined : (version ?? old.version),
    ignore: withRules(old.ignore, edit.ignore),
    customResourcePolicy: policy ?? old.customResourcePolicy ?? 'CreateAndDelete',
  };
  const modules = listed
    ? spec.modules?.map((other) => (other === old ? entry : other))
    : [...(spec.modules ?? []), entry];
  return { ...base, spec: { ...spec, modules } };
}

export function withoutEntry(kyma: Kyma | undefined, name: string): Kyma | undefined {
  if (!kyma?.spec || !entryOf(kyma, name)) return kyma;
  const modules = kyma.spec.modules?.filter((entry) => entry.name !== name);
  return { ...kyma, spec: { ...kyma.spec, modules } };
}
