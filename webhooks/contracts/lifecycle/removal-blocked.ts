import type { Namer } from '../../../src/api/describe.ts';
import { type Manifest, readManifest, readModuleReleaseMeta } from '../../../src/api/kinds.ts';
import { isForced, isMandatory, kymaOf, moduleOf } from '../../../src/api/manifest.ts';
import { ANNOTATION } from '../../../src/api/names.ts';
import { isTerminating, sameKind } from '../../../src/api/object.ts';
import type { ObjectReader } from '../../../src/api/reader.ts';
import { KYMAS, MANIFESTS, MODULE_RELEASE_METAS, SECRETS } from '../../../src/api/resources.ts';
import { mapParallel } from '../../../src/base/map-parallel.ts';
import { footprintOf, usageAmong } from '../../../src/modules/manifest/decide/footprint.ts';
import { costOfFinishing, costOfForce } from '../../../src/protection/cost.ts';
import { MANY_BLOCKERS, sampleUsage } from '../../../src/protection/sample.ts';
import { blockersIn, type Usage } from '../../../src/protection/usage.ts';
import { annotationChanges } from '../../../src/rules/cel.ts';
import type { Change, ClusterView, Contract, Finding } from '../../../src/rules/contract.ts';
import { type Asker, worded } from '../../../src/rules/naming.ts';
import { specEdits } from '../../../src/rules/triggers.ts';
import { kymaEdit, manifestFor, manifestsDuring } from './kyma-edit.ts';

// Each is asked several questions, within the ten seconds that a review may take.
const MAX_RUNTIMES = 20;

interface UsageSearch {
  reader: ObjectReader;
  find: (reader: ObjectReader) => Promise<Usage>;
}

/** Undefined where nothing is installed, or the runtime is presumed gone. */
async function searchFor(
  manifest: Manifest,
  change: Change,
  view: ClusterView,
): Promise<UsageSearch | undefined> {
  if (!manifest.status?.installed) return undefined;
  const [all, kyma] = [await manifestsDuring(change, view), kymaOf(manifest)];
  const isFleet = view.mode === 'control-plane';
  const [reader, inCluster] = isFleet
    ? [view.runtimeOf?.(kyma), all.filter((other) => kymaOf(other) === kyma)]
    : [view, all];
  return reader && { reader, find: (through) => usageAmong(inCluster, manifest, through) };
}

/** A control plane's user is unknown to the runtimes, and can list their objects if it can read their kubeconfigs. */
function askerOf({ ref, mayList }: Change, { mode, namespace }: ClusterView): Asker {
  return { ref, mayList: mayList && mode === 'control-plane' ? () => mayList(SECRETS, namespace) : mayList };
}

async function judgeForce(change: Change, view: ClusterView): Promise<Finding[]> {
  const { object, oldObject } = change;
  if (!object || !oldObject || !isForced(readManifest(object)) || isForced(readManifest(oldObject)))
    return [];
  const search = await searchFor(readManifest(oldObject), change, view);
  const usage = await search?.find(search.reader);
  if (!usage || costOfForce(usage) === undefined) return [];
  return worded(askerOf(change, view), (names) => ({
    message: `forcing the removal of module "${moduleOf(readManifest(object))}" ${costOfForce(usage, names)}.`,
    remedy: 'To keep them, leave the annotation off.',
    path: ['metadata', 'annotations', ANNOTATION.forceRemoval],
  }));
}

/** The modules whose removal this write asks for. */
async function removedBy(change: Change, view: ClusterView): Promise<Manifest[]> {
  const { ref, object, oldObject } = change;
  if (!oldObject || isTerminating(oldObject)) return [];
  if (sameKind(change.ref, MODULE_RELEASE_METAS)) {
    if (object || !readModuleReleaseMeta(oldObject).spec?.mandatory) return [];
    return (await view.manifests()).filter(
      (manifest) => isMandatory(manifest) && moduleOf(manifest) === ref.name,
    );
  }
  const dropped = kymaEdit(change).dropped.filter(({ managed }) => managed !== false);
  const manifests = await Promise.all(dropped.map(({ name }) => manifestFor(name, change, view)));
  return manifests
    .filter((manifest) => manifest !== undefined)
    .filter((manifest) => !object || !isMandatory(manifest));
}

async function judgeRemoval(manifest: Manifest, change: Change, view: ClusterView): Promise<Finding[]> {
  const search = await searchFor(manifest, change, view);
  if (!search) return [];
  const { usage, isSample } = await sampleUsage(
    search.find,
    search.reader,
    footprintOf(manifest).moduleCrKinds,
  );
  const blockers = blockersIn(usage);
  if (blockers.length === 0) return [];
  const needing = ({ summarise }: Namer): string =>
    isSample
      ? `over ${MANY_BLOCKERS} objects, such as ${summarise(blockers.slice(0, 3))}`
      : summarise(blockers);
  const [where, flag] =
    view.mode === 'control-plane'
      ? [` in runtime ${kymaOf(manifest)}`, ` --kyma ${kymaOf(manifest)}`]
      : ['', ''];
  return worded(askerOf(change, view), (names) => ({
    message:
      `module "${moduleOf(manifest)}" stays${where} for as long as it is needed by ${needing(names)}. ${costOfFinishing(blockers, usage, names)}`.trim(),
    remedy: `To finish the removal, delete what needs it; see modwarden status${flag}.`,
    path: ['spec', 'modules'],
  }));
}

export const removalBlocked: Contract = {
  id: 'removal-blocked',
  summary: 'A module is disabled, its Kyma deleted or its removal forced, and blockers exist',
  severity: 'warn',
  reads: 'cached',
  triggers: [
    specEdits(KYMAS, ['UPDATE']),
    { on: KYMAS, operations: ['DELETE'] },
    { on: MODULE_RELEASE_METAS, operations: ['DELETE'] },
    {
      on: MANIFESTS,
      operations: ['UPDATE'],
      when: `has(object.spec.removing) && (${annotationChanges(ANNOTATION.forceRemoval)})`,
    },
  ],

  async judge(change, view) {
    if (sameKind(change.ref, MANIFESTS)) return judgeForce(change, view);
    const manifests = await removedBy(change, view);
    const kymas = [...new Set(manifests.map(kymaOf))].toSorted();
    const asked = new Set(kymas.slice(0, MAX_RUNTIMES));
    const searched = manifests.filter((m) => asked.has(kymaOf(m)));
    const findings = await mapParallel(searched, (m) => judgeRemoval(m, change, view));
    const unasked = {
      message: `this removes the module from ${kymas.length} runtimes, and only ${asked.size} were searched for what would block that.`,
      remedy: 'See modwarden status.',
    };
    return [...findings.flat(), ...(kymas.length > asked.size ? [unasked] : [])];
  },
};
