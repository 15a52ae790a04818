// Manifests exist only in a cluster. Without one, `check` presumes that what the files ask for is installed.
import type { InventoryEntry, Kyma, Manifest, Release } from '../api/kinds.ts';
import { entryOf } from '../api/kyma.ts';
import { defaultCrOf, wantedRelease } from '../api/manifest.ts';
import { MODULE_NAMESPACE } from '../api/names.ts';
import { isTerminating, type KubeObject, type ObjectRef, refOf, splitApiVersion } from '../api/object.ts';
import type { Catalogue } from '../catalogue/resolve.ts';
import { UPGRADE_GATES } from '../modules/kyma/decide/gates.ts';
import { planModules } from '../modules/kyma/decide/plan.ts';
import { requirementsGate } from '../modules/kyma/decide/requirements-gate.ts';

export interface EarlierState extends Catalogue {
  kymas: readonly Kyma[];
  modules: readonly string[];
  find(ref: ObjectRef): KubeObject | undefined;
}

// Each module is planned alone, so the others that it requires would seem to be missing.
const GATES = UPGRADE_GATES.filter((gate) => gate !== requirementsGate);

function placeOfDefaultCr(release: Release, state: EarlierState): InventoryEntry | undefined {
  const template = defaultCrOf(release);
  if (!template) return undefined;
  const ref = { ...refOf(template), namespace: template.metadata.namespace || MODULE_NAMESPACE };
  // Files do not say which kinds have a namespace, so the default CR is also looked for without one.
  const found = state.find(ref) ?? state.find({ ...ref, namespace: '' });
  return { ...(found ? refOf(found) : ref), version: splitApiVersion(template.apiVersion).version };
}

function presume(kyma: Kyma, name: string, state: EarlierState): Manifest[] {
  const entry = entryOf(kyma, name);
  const reported = kyma.status?.modules?.find((module) => module.name === name);
  const { channel, version } = reported ?? {};
  const spec = { channel: kyma.spec?.channel ?? '', modules: [entry ?? { name, channel }] };
  const manifest = planModules({ ...kyma, spec }, [], state, { gates: GATES })[0]?.desired;
  if (!manifest?.spec) return [];

  const release = wantedRelease(manifest);
  const defaultResource = placeOfDefaultCr(release, state);
  const defaultCr = defaultResource && state.find(defaultResource);
  if (!entry && !reported && !(defaultCr && isTerminating(defaultCr))) return [];
  const installed = { ...release, version: version ?? release.version, digest: '' };
  const status = { state: '' as const, installed, defaultResource };
  return [{ ...manifest, spec: { ...manifest.spec, removing: !entry }, status }];
}

/** One for each module that a Kyma lists or reports on, or whose default CR is terminating. None has an inventory. */
export function presumedManifests(state: EarlierState): Manifest[] {
  return state.kymas.flatMap((kyma) => {
    const names = new Set([...(kyma.spec?.modules ?? []).map(({ name }) => name), ...state.modules]);
    return [...names].flatMap((name) => presume(kyma, name, state));
  });
}
