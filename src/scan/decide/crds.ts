// The findings about CRDs themselves.

import { kubectl } from '../../api/describe.ts';
import { fieldAt, isTerminating, type KubeObject, refOf } from '../../api/object.ts';
import { storageVersionOf } from '../../apply/decide/migration.ts';
import { describeUse } from '../../protection/operators/use.ts';
import { FLUX_PRUNE, HELM_POLICY } from '../../protection/retention.ts';
import { counted, firstFew } from '../../text/wording.ts';
import { type ClusterScan, kindKeyOf, type ScanFinding, type Uninstall } from './survey.ts';

/** Of a Kustomization that cannot be read, the worst is assumed. */
export function whenFluxDeletes(kustomization: KubeObject | undefined): Uninstall['when'] {
  const [prune, policy = 'MirrorPrune'] = ['prune', 'deletionPolicy'].map((field) =>
    fieldAt(kustomization, ['spec', field]),
  );
  const deletes = policy === 'MirrorPrune' ? prune !== false : policy !== 'Orphan';
  return [...(deletes ? ['deleted' as const] : []), ...(prune === false ? [] : ['pruning' as const])];
}

function explainUninstall({ installer, crds, when, use }: Uninstall): ScanFinding[] {
  const [first, ...others] = crds;
  if (!first) return [];
  const name = `${installer.namespace}/${installer.name}`;
  const loss = `would delete ${counted(crds.length, 'CRD')}, and so ${describeUse(use)}.`;
  const common = { id: 'uninstall-deletes-data', severity: 'warn', about: refOf(first) } as const;
  if (installer.tool === 'helm')
    return [
      {
        ...common,
        message: `uninstalling the Helm release ${name} ${loss}`,
        advice: `Have the chart annotate its CRDs with ${HELM_POLICY}: keep, if it has a value for that. Until the next helm upgrade, this does the same`,
        commands: [['modwarden', 'keep-crds', name]],
      },
    ];
  // Flux removes what kubectl's own field manager has set.
  const flags = ['--overwrite', '--field-manager=flux-client-side-apply'];
  return [
    {
      ...common,
      message: `${when.map((event) => (event === 'deleted' ? 'deleting' : 'taking the CRDs out of')).join(' or ')} the Flux Kustomization ${name} ${loss}`,
      advice: 'Have Flux leave the CRDs, and put the same annotation into their files',
      commands: [[...kubectl('annotate', [first, ...others], ...flags), `${FLUX_PRUNE}=disabled`]],
    },
  ];
}

export function uninstallFindings({ uninstalls }: ClusterScan): ScanFinding[] {
  return uninstalls.flatMap(explainUninstall);
}

export function storedVersionFindings({ map, tallies }: ClusterScan): ScanFinding[] {
  return map.facts.crds.flatMap((crd): ScanFinding[] => {
    const storage = storageVersionOf(crd);
    const stored = (crd.status?.storedVersions ?? []).filter((version) => version !== storage);
    const written = [...(tallies.get(kindKeyOf(crd))?.writtenAt ?? [])].filter(
      ([version]) => version !== storage,
    );
    const facts = [
      ...(stored.length > 0 ? [`storedVersions has ${firstFew(stored)}`] : []),
      ...written.map(
        ([version, count]) => `the managedFields of ${counted(count, 'object')} name ${version}`,
      ),
    ];
    if (facts.length === 0 || isTerminating(crd)) return [];
    const effect =
      stored.length > 0
        ? 'The API server refuses an upgrade that drops such a version.'
        : 'Once such a version is dropped, server-side apply fails on those objects.';
    return [
      {
        id: 'old-stored-version',
        severity: 'warn',
        about: refOf(crd),
        message: `the CRD ${crd.metadata.name} stores at ${storage}, but ${facts.join(', and ')}. ${effect}`,
        advice: 'Rewrite the objects',
        commands: [['modwarden', 'migrate', '--crd', crd.metadata.name]],
      },
    ];
  });
}
