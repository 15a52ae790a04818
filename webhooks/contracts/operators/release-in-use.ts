import { ANNOTATION } from '../../../src/api/names.ts';
import type { Contract, Finding, OperatorsView } from '../../../src/rules/contract.ts';
import { type KubeObject, isAnnotated, sameKind } from '../../../src/api/object.ts';
import type { OperatorMap } from '../../../src/protection/operators/discover.ts';
import { describeUse, findUseOfCrds } from '../../../src/protection/operators/use.ts';
import { type Resource, SECRETS } from '../../../src/api/resources.ts';
import { worded } from '../../../src/rules/naming.ts';
import { firstReason, guardedInRelease, operatorsOf, type Review, those, whileInUse } from './guard.ts';
import { guardedIn } from '../../../src/protection/operators/guarded.ts';
import { isOneOfFew, metadataOf } from '../../../src/rules/cel.ts';

const UNINSTALLING = { owner: 'helm', status: 'uninstalling' };

function guardedReleases(map: OperatorMap): { on: Resource; when: string }[] {
  const releases = [...guardedIn(map).map(({ workload }) => workload), ...map.facts.crds].flatMap(
    ({ installer }) => (installer.tool === 'helm' ? [`${installer.namespace}/${installer.name}`] : []),
  );
  const release = `oldObject.metadata.namespace + '/' + ${metadataOf('labels', 'name')}`;
  return releases.length === 0 ? [] : [{ on: SECRETS, when: isOneOfFew(release, releases) }];
}

async function takesCrdInUse(
  secret: KubeObject,
  title: string,
  map: OperatorMap,
  { change, reader }: Review,
): Promise<Finding[]> {
  const deleted = new Set(reader.crdsDeletedWith(secret));
  const crds = map.facts.crds.filter(
    (crd) => deleted.has(crd.metadata.name) && !isAnnotated(crd, ANNOTATION.allowDeletion),
  );
  const use = await findUseOfCrds(crds, map, reader);
  if (!use) return [];
  const { namespace, labels } = secret.metadata;
  const command = ['modwarden', 'keep-crds', `${namespace}/${labels?.name}`] as const;
  return worded(change, (names) => ({
    message: `${title} would delete the CRDs of ${describeUse(use, names)}.`,
    remedy: `Delete ${those(use.objects)} first, or have Helm leave the CRDs`,
    command,
  }));
}

// Helm goes on deleting after this denial. But the release stays `deployed`, and only such a release can be upgraded.
export const releaseInUse: Contract<OperatorsView> = {
  id: 'release-in-use',
  summary: 'The Helm release of an operator or a CRD that is in use is marked as uninstalling',
  severity: 'deny',
  addOn: 'protect',
  triggers: [
    {
      covers: (kind) => sameKind(kind, SECRETS),
      onDiscovered: guardedReleases,
      operations: ['UPDATE'],
      webhook: { name: 'releases', labels: UNINSTALLING },
    },
  ],

  async judge(change, view) {
    const { object, oldObject, ref } = change;
    const [labels = {}, before] = [object?.metadata.labels, oldObject?.metadata.labels?.status];
    const isMarked = labels.owner === UNINSTALLING.owner && labels.status === UNINSTALLING.status;
    if (!object || !isMarked || before === UNINSTALLING.status) return [];
    const reader = operatorsOf(view);
    const map = await reader.map();
    const title = `the Helm release ${ref.namespace}/${labels.name}`;
    const findings = await firstReason([
      ...guardedInRelease({ tool: 'helm', namespace: ref.namespace, name: labels.name }, map).map(
        (by) => () =>
          whileInUse({ by, serves: by.serves, subject: () => `${title} holds` }, { change, reader }),
      ),
      () => takesCrdInUse(object, title, map, { change, reader }),
    ]);
    const aftermath = 'Helm still deletes what is not needed, and helm upgrade brings that back.';
    return findings.map((found) =>
      found.severity === 'warn' ? found : { ...found, message: `${found.message} ${aftermath}` },
    );
  },
};
