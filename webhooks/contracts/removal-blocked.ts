import { asManifest, type Manifest } from '../../src/api/kinds.ts';
import { ANNOTATION } from '../../src/api/names.ts';
import { isTerminating } from '../../src/api/object.ts';
import { KYMAS, MANIFESTS } from '../../src/api/resources.ts';
import { summarise, them } from '../../src/api/wording.ts';
import { type Census, takeCensus, userMade } from '../../src/modules/census.ts';
import { isForced, moduleOf, sharedKeys } from '../../src/modules/installation.ts';
import { annotationChanges } from '../../src/rules/cel.ts';
import type { Change, ClusterView, Contract, Finding } from '../../src/rules/contract.ts';
import { isAtHome, kymaEdit, manifestFor, specEdits } from '../kyma-edit.ts';

async function count(manifest: Manifest, view: ClusterView): Promise<Census> {
  return takeCensus(manifest, sharedKeys(manifest, await view.manifests()), view);
}

async function judgeForce({ object, oldObject }: Change, view: ClusterView): Promise<Finding[]> {
  if (!object || !oldObject || !isForced(asManifest(object)) || isForced(asManifest(oldObject))) return [];
  const census = await count(asManifest(oldObject), view);
  const doomed = new Set(census.doomed);
  const stranded = userMade(census).filter((blocker) => !doomed.has(blocker));
  const losses = [
    ...(doomed.size > 0 ? [`deletes ${summarise(census.doomed)}`] : []),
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

export const removalBlocked: Contract = {
  id: 'removal-blocked',
  summary: 'A module is disabled, its Kyma deleted or its removal forced, and blockers exist',
  severity: 'warn',
  operations: ['UPDATE', 'DELETE'],
  reads: 'cached',
  triggers: () => [
    specEdits(KYMAS),
    { on: KYMAS, operations: ['DELETE'] },
    {
      on: MANIFESTS,
      operations: ['UPDATE'],
      when: `has(object.spec.removing) && (${annotationChanges(ANNOTATION.forceRemoval)})`,
    },
  ],

  async judge(change, view) {
    if (isAtHome(change, MANIFESTS, view)) return judgeForce(change, view);
    const { before, dropped } = kymaEdit(change, view);
    const findings: Finding[] = [];
    for (const { name } of before && isTerminating(before)
      ? []
      : dropped.filter((e) => e.managed !== false)) {
      const manifest = await manifestFor(name, change, view);
      const blockers = manifest?.status?.installed ? userMade(await count(manifest, view)) : [];
      if (blockers.length === 0) continue;
      findings.push({
        message: `module "${name}" stays for as long as it is needed by ${summarise(blockers)}.`,
        remedy: `Delete ${them(blockers)} to finish the removal; see modwarden status.`,
        path: ['spec', 'modules'],
      });
    }
    return findings;
  },
};
