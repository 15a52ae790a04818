// Files as the cluster. Where they cannot answer for it, the view says so, and the contract counts as skipped.
import { describeRef } from '../api/describe.ts';
import type { Kyma, Manifest } from '../api/kinds.ts';
import { type GroupKind, type KubeObject, objectKey, type ObjectRef, refKey } from '../api/object.ts';
import type { WholeReader } from '../api/reader.ts';
import { type Crd, CRDS, isLifecycleKind, MODULE_RELEASE_METAS, MODULE_TEMPLATES } from '../api/resources.ts';
import { uniqueBy } from '../base/collections.ts';
import { memoize } from '../base/memoize.ts';
import { footprintOf } from '../modules/manifest/decide/footprint.ts';
import type { ClusterView, LifecycleView, Settings } from '../rules/contract.ts';
import type { FileState } from './file-state.ts';

export const SKIP_REASONS = {
  base: 'it judges edits or deletions; add --base',
  installed: 'only the cluster knows what is installed and in use; add --cluster',
  catalogue: 'the files hold no catalogue; add it, or --cluster',
  kyma: 'the files hold no Kyma; add it, or --cluster',
  runtime: 'only the runtimes know what is in use, and they are not asked',
} as const;

/** Thrown where any answer would mislead, such as "not in the catalogue" for files that hold no catalogue. */
export class MissingState extends Error {}

export interface CheckState {
  settings: Settings;
  /** As things are once the files are applied. */
  state: FileState;
  before: FileState;
  /** The keys of objects that the change deletes, and of those that fail their schema. */
  deleted: ReadonlySet<string>;
  invalid: ReadonlySet<string>;
  /** Whether the files hold a catalogue, or did before the change. */
  hasCatalogue: boolean;
  /** Installations as the earlier files suggest them, for want of real Manifests. */
  presumed: Manifest[];
  live?: ClusterView;
}

/** What applying a file's object over a live one leaves: the cluster's own metadata and status stay. */
export function appliedOver<T extends KubeObject>(object: T, live: KubeObject | undefined): T {
  if (!live) return object;
  const [mine, theirs] = [object.metadata, live.metadata];
  const annotations = { ...theirs.annotations, ...mine.annotations };
  const metadata = { ...theirs, ...mine, namespace: theirs.namespace, annotations };
  return { ...object, metadata, ...('status' in live && { status: live.status }) };
}

function overlay<T extends KubeObject>(known: CheckState, files: readonly T[], live: readonly T[] = []): T[] {
  const kept = new Map(live.filter((o) => !known.deleted.has(objectKey(o))).map((o) => [objectKey(o), o]));
  return uniqueBy([...kept.values(), ...files.map((o) => appliedOver(o, kept.get(objectKey(o))))], objectKey);
}

function lifecycleView(
  known: CheckState,
  noteMissing: (what: string) => void,
  isCreatedLater: (kyma: Kyma) => boolean,
): LifecycleView {
  const { state, live, settings } = known;
  const fromCatalogue = async <T>(
    kind: GroupKind,
    name: string,
    inFiles: T | undefined,
    ask: () => Promise<T | undefined> | undefined,
  ): Promise<T | undefined> => {
    const ref = { ...kind, namespace: settings.namespace, name };
    if (inFiles) return inFiles;
    if (known.invalid.has(refKey(ref))) throw new MissingState(`${describeRef(ref)} does not fit its schema`);
    if (!live && !known.hasCatalogue) throw new MissingState(SKIP_REASONS.catalogue);
    return known.deleted.has(refKey(ref)) ? undefined : ask();
  };
  return {
    releaseMeta: (name) =>
      fromCatalogue(MODULE_RELEASE_METAS, name, state.releaseMeta(name), () => live?.releaseMeta(name)),
    template: (name) =>
      fromCatalogue(MODULE_TEMPLATES, name, state.template(name), () => live?.template(name)),
    releaseMetas: memoize(async () => overlay(known, state.releaseMetas, await live?.releaseMetas())),
    async kymas() {
      if (!live && state.kymas.length === 0) noteMissing(SKIP_REASONS.kyma);
      return overlay(known, state.kymas, await live?.kymas()).filter((kyma) => !isCreatedLater(kyma));
    },
    async manifests() {
      if (live) return live.manifests();
      if (state.manifests.length > 0) return state.manifests;
      noteMissing(SKIP_REASONS.installed);
      return known.presumed;
    },
  };
}

function wholeView(known: CheckState): WholeReader {
  const { state, live } = known;
  return {
    async get(resource, { name, namespace = '' }) {
      const ref = { ...resource, name, namespace };
      // Another's object that names no namespace goes wherever the files are applied.
      const inFiles = state.find(ref) ?? state.find({ ...ref, namespace: '' });
      if (inFiles || known.deleted.has(refKey(ref))) return inFiles;
      if (known.invalid.has(refKey(ref)))
        throw new MissingState(`${describeRef(ref)} does not fit its schema`);
      if (live) return live.whole.get(resource, { name, namespace });
      if (state.list(resource).length + known.before.list(resource).length > 0) return undefined;
      throw new MissingState(`the files hold no ${resource.kind}; add it, or --cluster`);
    },
    list: memoize(async (resource, namespace) => {
      const inFiles = state
        .list(resource)
        .filter(({ metadata }) => !namespace || metadata.namespace === namespace);
      return overlay(known, inFiles, await live?.whole.list(resource, namespace));
    }),
  };
}

/** `isCreatedLater` hides the Kymas that a later change creates, so that of two new ones only the second is a second. */
export function fileView(
  known: CheckState,
  noteMissing: (what: string) => void = () => {},
  isCreatedLater: (kyma: Kyma) => boolean = () => false,
): ClusterView {
  const { state, live } = known;
  // Files that hold Manifests were exported from a cluster, and are taken to hold what else matters in it.
  const partial = !live && state.manifests.length === 0;
  const get = async (ref: ObjectRef): Promise<KubeObject | undefined> => {
    const inFiles = state.find(ref);
    const inCluster = known.deleted.has(refKey(ref)) ? undefined : await live?.get(ref);
    if (partial) noteMissing(SKIP_REASONS.installed);
    return inFiles ? appliedOver(inFiles, inCluster) : inCluster;
  };
  const lifecycle = lifecycleView(known, noteMissing, isCreatedLater);
  return {
    ...known.settings,
    ...lifecycle,
    footprints: async () => (await lifecycle.manifests()).map(footprintOf),
    get,
    whole: wholeView(known),
    runtimeOf() {
      throw new MissingState(SKIP_REASONS.runtime);
    },
    async list(kind) {
      if (partial && !isLifecycleKind(kind)) noteMissing(SKIP_REASONS.installed);
      return overlay(known, state.list(kind), await live?.list(kind));
    },
    read: async (ref) => (await get(ref)) && (state.find(ref) ?? live?.read(ref)),
    async listWhole(kind, trim) {
      if (partial) noteMissing(SKIP_REASONS.installed);
      return overlay(known, state.list(kind).map(trim), await live?.listWhole(kind, trim));
    },
    namespacedKinds: async () => (await live?.namespacedKinds()) ?? [],
    serves: async (kind) => state.list(kind).length > 0 || ((await live?.serves(kind)) ?? false),
    async definedBy(name) {
      const { spec } = (state.find({ ...CRDS, namespace: '', name }) ?? {}) as Partial<Crd>;
      return spec?.names ? { group: spec.group, kind: spec.names.kind } : live?.definedBy(name);
    },
  };
}
