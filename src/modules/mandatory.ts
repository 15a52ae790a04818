// The ModuleReleaseMetas of mandatory modules. A finalizer makes their deletion something that can be seen.
import { asModuleReleaseMeta, type Kyma, type ModuleReleaseMeta } from '../api/kinds.ts';
import { FINALIZER } from '../api/names.ts';
import { hasFinalizer, isTerminating } from '../api/object.ts';
import { crdNameOf, CRDS, MODULE_RELEASE_METAS } from '../api/resources.ts';
import { each } from '../apply/each.ts';
import type { HomeScope } from './home.ts';
import { isMandatory, moduleOf } from './installation.ts';
import type { Circumstances } from './intent.ts';
import { barrierOfModule } from './visibility.ts';

function metasOf(home: HomeScope): ModuleReleaseMeta[] {
  return home.releaseMetas.list().map(asModuleReleaseMeta);
}

/** Whether someone deleted it, as opposed to its going with its CRD or Namespace, which removes no module. */
async function isWithdrawn(home: HomeScope, name: string): Promise<boolean> {
  // In this order, or the CRD's deletion could begin between the two reads.
  const meta = await home.fresh.releaseMeta(name);
  if (!meta || !isTerminating(meta)) return false;
  const crd = await home.client.get(CRDS, { name: crdNameOf(MODULE_RELEASE_METAS) }, { metadataOnly: true });
  return crd !== undefined && !isTerminating(crd) && (await home.leaving('server')) === undefined;
}

export async function mandatoryModules(
  home: HomeScope,
  kyma: Kyma,
): Promise<Pick<Circumstances, 'mandatory' | 'withdrawn'>> {
  const metas = metasOf(home).filter(({ spec }) => spec?.mandatory);
  const installed = new Set(home.allManifests().filter(isMandatory).map(moduleOf));
  const due = metas
    .filter((meta) => !isTerminating(meta) && !barrierOfModule(kyma, meta))
    .filter((meta) => hasFinalizer(meta, FINALIZER.mandatoryModule) || installed.has(meta.metadata.name));
  const going = metas.filter(isTerminating).map(({ metadata }) => metadata.name);
  const withdrawn = await each(going, async (name) => ((await isWithdrawn(home, name)) ? [name] : []));
  return {
    mandatory: new Set(due.map(({ metadata }) => metadata.name)),
    withdrawn: new Set(withdrawn.flat()),
  };
}

async function needsFinalizer(home: HomeScope, meta: ModuleReleaseMeta): Promise<boolean> {
  if (!meta.spec?.mandatory) return false;
  if (!isTerminating(meta)) return true;
  const { name } = meta.metadata;
  if (!hasFinalizer(meta, FINALIZER.mandatoryModule) || !(await isWithdrawn(home, name))) return false;
  const manifests = await home.fresh.manifests();
  return manifests.some((m) => moduleOf(m) === name && isMandatory(m) && hasFinalizer(m, FINALIZER.manifest));
}

/** Holds each mandatory ModuleReleaseMeta until its module has been removed. */
export async function holdMandatoryMetas(home: HomeScope): Promise<void> {
  await each(metasOf(home), async (meta) => {
    const held = await needsFinalizer(home, meta);
    if (held === hasFinalizer(meta, FINALIZER.mandatoryModule)) return;
    const written = await home.client.setFinalizer(
      MODULE_RELEASE_METAS,
      meta,
      FINALIZER.mandatoryModule,
      held,
    );
    if (!isTerminating(written)) home.releaseMetas.absorb(written);
  });
}
