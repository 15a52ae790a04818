// The deletions whose effect the files do not show. Each is reported as skipped, so that none passes for an all-clear.
import { basename } from 'node:path';
import { describeObject } from '../../api/describe.ts';
import { fieldAt, kindKey, kindOf, type KubeObject, listAt } from '../../api/object.ts';
import { groupBy } from '../../base/collections.ts';
import { firstFew } from '../../text/wording.ts';
import type { Contents, Document } from '../documents.ts';

// Deleting one of these uninstalls what it installed.
const INSTALLERS = new Set([
  'HelmRelease.helm.toolkit.fluxcd.io',
  'Kustomization.kustomize.toolkit.fluxcd.io',
  'Application.argoproj.io',
  'ApplicationSet.argoproj.io',
  'HelmChart.helm.cattle.io',
  'ClusterServiceVersion.operators.coreos.com',
]);

function kustomizeEntries(documents: readonly Document[]): string[] {
  return documents
    .filter(({ object }) => kindOf(object).group === 'kustomize.config.k8s.io')
    .flatMap(({ object }) =>
      ['resources', 'bases', 'components', 'helmCharts'].flatMap((list) => listAt(object, [list])),
    )
    .map((entry) => String(fieldAt(entry, ['name']) ?? entry));
}

/** Those of `before` that `after` has fewer of. */
function dropped(before: readonly string[], after: readonly string[]): string[] {
  const left = groupBy(after, (name) => name);
  return [...groupBy(before, (name) => name)]
    .filter(([name, all]) => all.length > (left.get(name)?.length ?? 0))
    .map(([name]) => name);
}

/** `unknown` are the workloads that the change deletes or takes rights from, and of which nothing says whether they are operators. */
export function unjudgedDeletions(
  head: Contents,
  base: Contents | undefined,
  deleted: readonly Document[],
  unknown: readonly KubeObject[],
): string[] {
  const names = (documents: readonly Document[]): string[] =>
    documents.map(({ object }) => describeObject(object));
  const templatesOf = (side?: Contents): string[] =>
    side?.passedOver.templates.map(({ name }) => basename(name)) ?? [];
  const cases: [string[], (some: string) => string][] = [
    [
      names(deleted.filter(({ object }) => INSTALLERS.has(kindKey(kindOf(object))))),
      (some) => `the files do not show what deleting ${some} uninstalls; see modwarden scan`,
    ],
    [
      dropped(kustomizeEntries(base?.documents ?? []), kustomizeEntries(head.documents)),
      (some) => `a kustomization no longer lists ${some}; check the output of kustomize build`,
    ],
    [
      dropped(templatesOf(base), templatesOf(head)),
      (some) => `a chart no longer has the template ${some}; check the output of helm template`,
    ],
    [
      unknown.map(describeObject),
      (some) => `the files do not show whether ${some} is an operator; add --cluster`,
    ],
    [
      (base?.unreadable ?? []).map(({ file, line }) => `${file}:${line}`),
      (some) => `the base cannot be read at ${some}`,
    ],
  ];
  return cases.flatMap(([found, reason]) => (found.length === 0 ? [] : [reason(firstFew(found))]));
}
