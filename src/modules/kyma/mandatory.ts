// The ModuleReleaseMetas of mandatory modules. A finalizer makes their deletion something that can be seen.
import { faultOf } from '../../api/invalid.ts';
import { type Kyma, type ModuleReleaseMeta, readModuleReleaseMeta } from '../../api/kinds.ts';
import { isMandatory, moduleOf } from '../../api/manifest.ts';
import { FINALIZER } from '../../api/names.ts';
import { hasFinalizer, isTerminating } from '../../api/object.ts';
import { crdNameOf, CRDS, MODULE_RELEASE_METAS } from '../../api/resources.ts';
import { mapParallel } from '../../base/map-parallel.ts';
import { restrictionOnModule } from '../../catalogue/visibility.ts';
import type { LifecycleScope } from '../cache.ts';
import type { PlanInputs } from './decide/plan.ts';

const META_CRD = { name: crdNameOf(MODULE_RELEASE_METAS) };
const META_FINALIZER = FINALIZER.mandatoryModule;

function metasOf(lifecycle: LifecycleScope): ModuleReleaseMeta[] {
  return lifecycle.releaseMetas.list().map(readModuleReleaseMeta);
}

/** Whether someone deleted it, as opposed to its going with its CRD or Namespace, which removes no module. */
async function isWithdrawn(lifecycle: LifecycleScope, name: string): Promise<boolean> {
  // In this order, or the CRD's deletion could begin between the two reads.
  const meta = await lifecycle.live.releaseMeta(name);
  if (!meta || !isTerminating(meta)) return false;
  const crd = await lifecycle.client.get(CRDS, META_CRD, { metadataOnly: true });
  return (
    crd !== undefined && !isTerminating(crd) && (await lifecycle.whatIsBeingDeleted('live')) === undefined
  );
}

export async function mandatoryModules(
  lifecycle: LifecycleScope,
  kyma: Kyma,
): Promise<Pick<PlanInputs, 'mandatory' | 'withdrawn'>> {
  const metas = metasOf(lifecycle).filter(({ spec }) => spec?.mandatory);
  const installed = new Set(lifecycle.allManifests().filter(isMandatory).map(moduleOf));
  const due = metas
    .filter((meta) => !isTerminating(meta) && !restrictionOnModule(kyma, meta))
    .filter((meta) => hasFinalizer(meta, META_FINALIZER) || installed.has(meta.metadata.name));
  const going = metas.filter(isTerminating).map(({ metadata }) => metadata.name);
  const withdrawn = await mapParallel(going, async (name) =>
    (await isWithdrawn(lifecycle, name)) ? [name] : [],
  );
  return {
    mandatory: new Set(due.map(({ metadata }) => metadata.name)),
    withdrawn: new Set(withdrawn.flat()),
  };
}

async function needsFinalizer(lifecycle: LifecycleScope, meta: ModuleReleaseMeta): Promise<boolean> {
  if (!meta.spec?.mandatory) return false;
  if (!isTerminating(meta)) return true;
  const { name } = meta.metadata;
  if (!hasFinalizer(meta, META_FINALIZER) || !(await isWithdrawn(lifecycle, name))) return false;
  const manifests = await lifecycle.live.manifests();
  return manifests.some((m) => moduleOf(m) === name && isMandatory(m) && hasFinalizer(m, FINALIZER.manifest));
}

/** Holds each mandatory ModuleReleaseMeta until its module has been removed. */
export async function setMandatoryFinalizers(lifecycle: LifecycleScope): Promise<void> {
  await mapParallel(
    metasOf(lifecycle).filter((meta) => !faultOf(meta)),
    async (meta) => {
      const held = await needsFinalizer(lifecycle, meta);
      if (held === hasFinalizer(meta, META_FINALIZER)) return;
      const written = await lifecycle.client.setFinalizer(MODULE_RELEASE_METAS, meta, META_FINALIZER, held);
      if (!isTerminating(written)) lifecycle.releaseMetas.absorb(written);
    },
  );
}
