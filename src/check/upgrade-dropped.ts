// What follows from the objects that a release no longer ships.
import { isCrd, keysOf } from '../api/inventory.ts';
import { ANNOTATION } from '../api/names.ts';
import type { KubeObject } from '../api/object.ts';
import { accountsInUse, lastWorkloads, lostConverter } from '../apply/decide/dependencies.ts';
import { crdsAmong, type Target } from '../apply/decide/plan.ts';
import { dispose } from '../protection/disposal.ts';
import { HELM_POLICY, isVolume, whyKept } from '../protection/retention.ts';
import { surveyOfFile } from '../protection/survey.ts';

import {
  changeOf,
  findingOf,
  type ObjectFinding,
  type UpgradeFinding,
  type UpgradeOptions,
  type UpgradeReport,
} from './upgrade-rules.ts';

const CRD_DROPPED: ObjectFinding = {
  id: 'crd-dropped',
  severity: 'warn',
  fact: 'is no longer shipped',
  remedy: "A cluster keeps it for as long as it has users' objects. Tell them to move off it.",
  path: [],
};

function warning(id: UpgradeFinding['id'], fact: string, remedy: string): ObjectFinding {
  return { id, severity: 'warn', fact, remedy, path: [] };
}

const CLAIM_DELETED = warning(
  'claim-deleted',
  'is deleted, with its data',
  `To retain it, take its annotation ${ANNOTATION.keep} off first.`,
);
const CLAIM_DROPPED = warning(
  'claim-deleted',
  'is no longer shipped. Modwarden retains it, but Helm, Flux, Argo CD and kubectl apply --prune delete it, with its data',
  `Keep shipping it, or first ship it annotated ${HELM_POLICY}: keep.`,
);
const MANAGER_DROPPED = warning(
  'manager-dropped',
  'is no longer shipped, and the operator cannot run without it',
  "A cluster holds the upgrade while it has users' objects. See whether the manifest is cut short.",
);

export function judgeDropped(
  dropped: readonly Target[],
  after: readonly Target[],
  before: readonly Target[],
  { anyInstaller }: UpgradeOptions,
): UpgradeReport {
  const objectsOf = (targets: readonly Target[]): KubeObject[] => targets.map(({ object }) => object);
  const ownership = { objects: keysOf(before.map(({ ref }) => ref)) };
  const { deleted } = dispose(surveyOfFile(objectsOf(dropped)), { occasion: 'prune', ownership });
  const transition = { dropped: objectsOf(dropped), next: objectsOf(after) };
  const needed = [...lastWorkloads(transition), ...accountsInUse(transition)];
  const converters = crdsAmong([...transition.dropped, ...transition.next]).map((crd) => ({
    crd,
    lost: lostConverter(crd, transition),
  }));
  const findingsOn = ({ ref, object }: Target): ObjectFinding[] => [
    ...(isCrd(ref) ? [CRD_DROPPED] : []),
    ...(isVolume(object) && deleted.includes(object) ? [CLAIM_DELETED] : []),
    ...(isVolume(object) && anyInstaller && !deleted.includes(object) && !whyKept(object, 'prune')
      ? [CLAIM_DROPPED]
      : []),
    ...(needed.includes(object) ? [MANAGER_DROPPED] : []),
    ...converters
      .filter(({ lost }) => lost === object)
      .map(({ crd }) =>
        warning(
          'conversion-dropped',
          `is no longer shipped, and converts the objects of ${crd.metadata.name}`,
          'A cluster holds the upgrade while that CRD has objects. Keep shipping it.',
        ),
      ),
  ];
  return {
    changes: dropped.map(({ ref, object }) => changeOf(deleted.includes(object) ? 'prune' : 'retain', ref)),
    findings: dropped.flatMap((target) =>
      findingsOn(target).map((finding) => findingOf(target, 'old', finding)),
    ),
  };
}
