// Which release a plan is about, and what the Kyma reconciler would say to it.
import type { Kyma, Manifest, ModuleReleaseMeta, Release } from '../api/kinds.ts';
import { entryOf } from '../api/kyma.ts';
import { recordedMirrors, wantedRelease } from '../api/manifest.ts';
import type { KubeObject } from '../api/object.ts';
import { definedKinds, findManager } from '../catalogue/draft.ts';
import type { Catalogue } from '../catalogue/resolve.ts';
import { restrictionOnModule } from '../catalogue/visibility.ts';
import { desiredManifest } from '../modules/kyma/decide/desired.ts';
import { type ModulePlan, planModules } from '../modules/kyma/decide/plan.ts';
import type { Hold } from '../modules/kyma/decide/upgrade-gate.ts';
import { reportDowngrade } from '../modules/manifest/decide/downgrade.ts';
import type { LifecycleReader } from '../modules/reader.ts';
import { InputError } from '../problems/errors.ts';
import { problemText } from '../problems/problem.ts';
import { formerEntry, withEntry } from '../publish/entries.ts';
import { manifestOf, type Setting } from './setting.ts';

export interface UpgradeQuestion {
  module: string;
  version?: string;
  channel?: string;
}

export interface Offer {
  /** The module's Manifest as the Kyma reconciler would write it. */
  manifest: Manifest;
  release: Release;
  holds: string[];
  notes: string[];
}

export interface LoadedCatalogue extends Catalogue {
  metas: readonly ModuleReleaseMeta[];
}

export async function loadCatalogue(lifecycle: LifecycleReader): Promise<LoadedCatalogue> {
  const [metas, templates] = [await lifecycle.releaseMetas(), await lifecycle.templates()];
  return {
    metas,
    releaseMeta: (name) => metas.find(({ metadata }) => metadata.name === name),
    template: (name) => templates.find(({ metadata }) => metadata.name === name),
  };
}

/** The Kyma as `enable` would leave it. Without a version, the entry follows its channel. */
function editedKyma(setting: Setting, { module, version, channel }: UpgradeQuestion): Kyma {
  const { kyma, manifests, namespace } = setting;
  const edit = { name: module, channel, version: version ?? false } as const;
  return withEntry(kyma, edit, namespace, kyma && formerEntry(kyma, module, manifests));
}

function explainHold(hold: Hold): string {
  // Only the server has the maintenance policy.
  return hold.reason === 'NoMaintenanceWindow'
    ? 'this version requires downtime, so it waits for a maintenance window, unless one is open. A pinned version does not wait.'
    : problemText(hold);
}

function rolloutNotes({ status }: Kyma, meta: ModuleReleaseMeta | undefined): string[] {
  if (!status?.runtime || !meta?.spec?.rollout) return [];
  return ["it gets a new version only in its stage's turn, which modwarden rollout status shows."];
}

export function offerOf(setting: Setting, catalogue: LoadedCatalogue, question: UpgradeQuestion): Offer {
  const { module, version, channel } = question;
  const kyma = editedKyma(setting, question);
  const due = catalogue.metas.filter((meta) => meta.spec?.mandatory && !restrictionOnModule(kyma, meta));
  const mandatory = new Set(due.map(({ metadata }) => metadata.name));
  if (mandatory.has(module) && (version ?? channel) !== undefined)
    throw new InputError(
      `module "${module}" is mandatory, so it has no channels and cannot be pinned. Leave the flag out, or give --manifest.`,
    );
  const planned = (gates?: []): ModulePlan | undefined =>
    planModules(kyma, setting.manifests, catalogue, { mandatory, gates }).find(({ name }) => name === module);
  const [gated, free] = [planned(), planned([])];
  if (free && !free.resolution.resolved) throw new InputError(free.resolution.problem);
  const manifest = free?.desired;
  if (!manifest)
    throw new Error(
      `Modwarden is still taking over the record of module "${module}". Try again in a moment.`,
    );

  const downgrade = reportDowngrade(manifest);
  const pinned = version === undefined && setting.kyma ? entryOf(setting.kyma, module)?.version : undefined;
  return {
    manifest,
    release: wantedRelease(manifest),
    holds: [
      ...(gated?.hold ? [explainHold(gated.hold)] : []),
      ...(downgrade ? [problemText(downgrade)] : []),
    ],
    notes: [
      ...(pinned === undefined
        ? []
        : [`it is pinned to ${pinned}, so this happens only after: modwarden enable ${module} --no-version`]),
      ...(version === undefined ? rolloutNotes(kyma, catalogue.releaseMeta(module)) : []),
    ],
  };
}

/** For a manifest that is not published. Its template is taken to say what the installed one does. */
export function offerOfFile(
  setting: Setting,
  module: string,
  file: string,
  objects: readonly KubeObject[],
  settings: Pick<Release, 'targetNamespace'> = {},
): Offer {
  const kyma = editedKyma(setting, { module });
  const current = manifestOf(setting, module);
  const { customResourcePolicy, patches, ignore } = entryOf(kyma, module) ?? {};
  const base: Release = current ? wantedRelease(current) : { associatedResources: definedKinds(objects) };
  const isShipped = objects.some(
    ({ kind, metadata }) => kind === base.manager?.kind && metadata.name === base.manager.name,
  );
  const manager = isShipped ? base.manager : findManager(objects, module);
  const guessed = base.manager && manager && !isShipped;
  const notes = guessed
    ? [
        `the file lacks the installed manager, so ${manager.kind} ${manager.name} is taken for it, as publish would.`,
      ]
    : [];
  const release = {
    ...base,
    ...settings,
    version: `in ${file}`,
    manager,
    patches,
    imageMirrors: recordedMirrors(setting.manifests),
  };
  const request = {
    name: module,
    intent: 'enabled',
    settings: { customResourcePolicy, ignore },
    mandatory: false,
    current,
  } as const;
  return { manifest: desiredManifest(kyma, request, release, {}), release, holds: [], notes };
}
