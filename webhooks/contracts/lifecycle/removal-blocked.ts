import { summarise } from '../../../src/api/describe.ts';
import { asManifest, asModuleReleaseMeta, type Manifest } from '../../../src/api/kinds.ts';
import { isForced, isMandatory, kymaOf, moduleOf, sharedKeys } from '../../../src/api/manifest.ts';
import { ANNOTATION } from '../../../src/api/names.ts';
import { isTerminating } from '../../../src/api/object.ts';
import { KYMAS, MANIFESTS, MODULE_RELEASE_METAS } from '../../../src/api/resources.ts';
import { each } from '../../../src/base/each.ts';
import { findUsage, type Usage, userMade } from '../../../src/protection/usage.ts';
import { annotationChanges } from '../../../src/rules/cel.ts';
import type { Change, ClusterView, Contract, Finding } from '../../../src/rules/contract.ts';
import { them } from '../../../src/text/wording.ts';
import { isAtHome, kymaEdit, manifestFor, specEdits } from './kyma-edit.ts';
import { siteOf } from './sites.ts';

// Each is asked several questions, within the ten seconds that a review may take.
const MOST_RUNTIMES = 20;

async function count(manifest: Manifest, view: ClusterView): Promise<Usage | undefined> {
  const site = manifest.status?.installed && (await siteOf(manifest, view));
  return site && findUsage(manifest, sharedKeys(manifest, site.manifests), site.reader);
}

async function judgeForce({ object, oldObject }: Change, view: ClusterView): Promise<Finding[]> {
  if (!object || !oldObject || !isForced(asManifest(object)) || isForced(asManifest(oldObject))) return [];
  const usage = await count(asManifest(oldObject), view);
  if (!usage) return [];
  const doomed = new Set(usage.doomed);
  const stranded = userMade(usage).filter((blocker) => !doomed.has(blocker));
  const losses = [
    ...(doomed.size > 0 ? [`deletes ${summarise(usage.doomed)}`] : []),
    ...(stranded.length > 0 ? [`leaves ${summarise(stranded)} with no manager`] : []),
  ];
  if (losses.length === 0) return [];
  return [
    {
      message: `forcing the removal of module "${moduleOf(asManifest(object))}" ${losses.join(', and ')}.`,
      remedy: 'To keep them, leave the annotation off.',
      path: ['metadata', 'annotations', ANNOTATION.forceRemoval],
    },
  ];
}

/** The modules whose removal this write asks for. */
async function leaving(change: Change, view: ClusterView): Promise<Manifest[]> {
  const { ref, object, oldObject } = change;
  if (!oldObject || isTerminating(oldObject)) return [];
  if (isAtHome(change, MODULE_RELEASE_METAS, view)) {
    if (object || !asModuleReleaseMeta(oldObject).spec?.mandatory) return [];
    return (await view.manifests()).filter(
      (manifest) => isMandatory(manifest) && moduleOf(manifest) === ref.name,
    );
  }
  const dropped = kymaEdit(change, view).dropped.filter(({ managed }) => managed !== false);
  const manifests = await Promise.all(dropped.map(({ name }) => manifestFor(name, change, view)));
  return manifests
    .filter((manifest) => manifest !== undefined)
    .filter((manifest) => !object || !isMandatory(manifest));
}

async function judgeRemoval(manifest: Manifest, view: ClusterView): Promise<Finding[]> {
  const usage = await count(manifest, view);
  const blockers = usage ? userMade(usage) : [];
  if (blockers.length === 0) return [];
  const [where, flag] =
    view.mode === 'control-plane'
      ? [` in runtime ${kymaOf(manifest)}`, ` --kyma ${kymaOf(manifest)}`]
      : ['', ''];
  return [
    {
      message: `module "${moduleOf(manifest)}" stays${where} for as long as it is needed by ${summarise(blockers)}.`,
      remedy: `Delete ${them(blockers)} to finish the removal; see modwarden status${flag}.`,
      path: ['spec', 'modules'],
    },
  ];
}

export const removalBlocked: Contract = {
  id: 'removal-blocked',
  summary: 'A module is disabled, its Kyma deleted or its removal forced, and blockers exist',
  severity: 'warn',
  operations: ['UPDATE', 'DELETE'],
  reads: 'cached',
  triggers: () => [
    specEdits(KYMAS),
    { on: KYMAS, operations: ['DELETE'] },
    { on: MODULE_RELEASE_METAS, operations: ['DELETE'] },
    {
      on: MANIFESTS,
      operations: ['UPDATE'],
      when: `has(object.spec.removing) && (${annotationChanges(ANNOTATION.forceRemoval)})`,
    },
  ],

  async judge(change, view) {
    if (isAtHome(change, MANIFESTS, view)) return judgeForce(change, view);
    const manifests = await leaving(change, view);
    const kymas = [...new Set(manifests.map(kymaOf))].toSorted();
    const asked = new Set(kymas.slice(0, MOST_RUNTIMES));
    const findings = await each(
      manifests.filter((m) => asked.has(kymaOf(m))),
      (m) => judgeRemoval(m, view),
    );
    const unasked = {
      message: `this removes the module from ${kymas.length} runtimes, and only ${asked.size} were searched for what would block that.`,
      remedy: 'See modwarden status.',
    };
    return [...findings.flat(), ...(kymas.length > asked.size ? [unasked] : [])];
  },
};
