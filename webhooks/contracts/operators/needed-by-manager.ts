import {
  ACCOUNTS,
  ANY_RESOURCE,
  CLAIMS,
  CONFIG_MAPS,
  RBAC_KINDS,
  type Resource,
  SECRETS,
  SERVICES,
  canBeCustom,
} from '../../../src/api/resources.ts';
import type { Finding } from '../../../src/rules/contract.ts';
import type { Grant } from '../../../src/protection/rights.ts';
import { HELM_RELEASE } from '../../../src/protection/operators/installer.ts';
import { type Need, isMadeAgain, needsIn } from '../../../src/protection/operators/needs.ts';
import { isTerminating, type KubeObject, type ObjectRef, refKey, refOf } from '../../../src/api/object.ts';
import type { OperatorMap } from '../../../src/protection/operators/discover.ts';
import { crdDefining } from '../../../src/protection/operators/facts.ts';
import {
  deletionsOf,
  firstReason,
  neededInRelease,
  operatorGuard,
  type Review,
  whileInUse,
} from './guard.ts';
import { describeRef } from '../../../src/api/describe.ts';
import { guardedIn } from '../../../src/protection/operators/guarded.ts';
import { isCrd, isRbac } from '../../../src/api/inventory.ts';
import { isNewer, passesThrough, rightsLost } from '../../../src/protection/operators/needed-rights.ts';
import { isOneOfFew, metadataOf } from '../../../src/rules/cel.ts';

function neededRefs(map: OperatorMap): ObjectRef[] {
  const roles = guardedIn(map).flatMap((guarded) =>
    guarded.grants.flatMap(({ through }) => through.map(refOf)),
  );
  return [...[...needsIn(map).values()].map(([{ ref }]) => ref), ...roles];
}

function releaseObjects(map: OperatorMap): { on: Resource; when: string }[] {
  const releases = guardedIn(map).flatMap(({ workload: { installer } }) =>
    installer.tool === 'helm' ? [`${installer.namespace}/${installer.name}`] : [],
  );
  const release = `${metadataOf('annotations', HELM_RELEASE.namespace)} + '/' + ${metadataOf('annotations', HELM_RELEASE.name)}`;
  const isCustom = isOneOfFew(
    'request.kind.group',
    map.facts.crds.map(({ spec }) => spec.group),
  );
  return releases.length === 0
    ? []
    : [{ on: ANY_RESOURCE, when: `${isCustom} && ${isOneOfFew(release, releases)}` }];
}

function rightsNeeds(
  ref: ObjectRef,
  map: OperatorMap,
  stays: (other: Grant, going: Grant) => boolean,
): Need[] {
  return guardedIn(map).flatMap((guarded) => {
    const going = guarded.grants.filter((grant) => passesThrough(grant, ref));
    const remaining = guarded.grants.filter(
      (other) => !going.includes(other) && going.every((grant) => stays(other, grant)),
    );
    return rightsLost(ref, guarded, remaining);
  });
}

function judgeNeeds(needs: readonly Need[], review: Review): Promise<Finding[]> {
  const [{ ref }, { reader }] = [review.change, review];
  return firstReason(
    needs.map(({ by, relation, serves, servesInUpgrade, isDoubtful }) => async () => {
      const isUpgrade = servesInUpgrade !== serves && (await reader.isUpgrading(by.workload));
      const subject = (): string => `${describeRef(ref)} ${relation}`;
      const found = await whileInUse(
        { by, serves: isUpgrade ? servesInUpgrade : serves, subject, orElse: ref.kind },
        review,
      );
      return isDoubtful ? found.map((finding) => ({ ...finding, severity: 'warn' as const })) : found;
    }),
  );
}

/** Whether it may only go because an older one gives the same rights. */
function reliesOnOlder(ref: ObjectRef, map: OperatorMap): boolean {
  const isNeeded = (needs: readonly Need[]): boolean => needs.some(({ isDoubtful }) => !isDoubtful);
  return isNeeded(rightsNeeds(ref, map, isNewer)) && !isNeeded(rightsNeeds(ref, map, () => true));
}

/** Of two that give the same rights and are deleted at once, one must stay. */
async function judgeRole(role: KubeObject, known: OperatorMap, review: Review): Promise<Finding[]> {
  const [{ ref, dryRun }, { reader }] = [review.change, review];
  // Another replica may be judging the older one, and only the watches tell of that.
  const map = reliesOnOlder(ref, known) ? await reader.settle().then(() => reader.map()) : known;
  const isBeingDeleted = (object: KubeObject): boolean =>
    isTerminating(object) || reader.allowedDeletions?.has(object) === true;
  const needs = rightsNeeds(ref, map, ({ through }) => !through.some(isBeingDeleted));
  if (dryRun) return judgeNeeds(needs, review);
  // Noted before the next await, so that no other review counts on this role meanwhile.
  reader.allowedDeletions?.add(role);
  const findings = await judgeNeeds(needs, review);
  if (findings.some(({ severity }) => severity !== 'warn')) reader.allowedDeletions?.delete(role);
  return findings;
}

export const neededByManager = operatorGuard({
  id: 'needed-by-manager',
  summary: 'Something is deleted that an operator in use needs, and that no controller would make again',
  triggers: [
    deletionsOf([ACCOUNTS, SERVICES, SECRETS, CONFIG_MAPS, CLAIMS, ...RBAC_KINDS], neededRefs),
    {
      covers: (kind) => canBeCustom(kind.group) && !isCrd(kind),
      onDiscovered: releaseObjects,
      webhook: { name: 'release-objects', labels: { 'app.kubernetes.io/managed-by': 'Helm' } },
    },
  ],

  async judge(object, map, review) {
    const { ref } = review.change;
    if (isMadeAgain(object)) return [];
    if (crdDefining(ref, map.facts))
      return neededInRelease(object, () => describeRef(ref), ref.kind, map, review);
    return isRbac(ref)
      ? judgeRole(object, map, review)
      : judgeNeeds(needsIn(map).get(refKey(ref)) ?? [], review);
  },
});
