// Which roles and bindings a guarded workload cannot do without.
import { type KubeObject, objectKey, type ObjectRef, refKey } from '../../api/object.ts';
import { LEASES } from '../../api/resources.ts';
import { type Grant, permits } from '../rights.ts';
import type { Served } from './discover.ts';
import type { Guarded } from './guarded.ts';
import type { Need } from './needs.ts';
import { ageKey } from './replacement.ts';
import { firstFew } from '../../text/wording.ts';

/** Coarser than verbs, so that a new role which lists them where the old one had `*` gives the same. */
interface Ability {
  group: string;
  resource: string;
  verbs: readonly string[];
  served?: Served;
}

const WRITE = ['update', 'patch'];
// A manager that cannot renew its Lease exits.
const LEASE: Ability = { group: LEASES.group, resource: LEASES.plural, verbs: WRITE };

function abilitiesOf({ serves }: Guarded): Ability[] {
  const onKinds = serves.flatMap((served) => {
    const { group, names } = served.crd.spec;
    return [
      { served, group, resource: names.plural, verbs: ['watch'] },
      { served, group, resource: names.plural, verbs: WRITE },
      { served, group, resource: `${names.plural}/status`, verbs: WRITE },
    ];
  });
  return [...onKinds, LEASE];
}

function gives(grant: Grant, { verbs, group, resource }: Ability): boolean {
  return permits(grant, verbs, group, resource);
}

export function passesThrough({ through }: Grant, ref: ObjectRef): boolean {
  return through.some((object) => objectKey(object) === refKey(ref));
}

export function isNewer(grant: Grant, than: Grant): boolean {
  const keyOf = (objects: readonly KubeObject[]): string =>
    objects.map(ageKey).toSorted().toReversed().join();
  return keyOf(grant.through) > keyOf(than.through);
}

/** A binding in another namespace than the workload's is needed only for the objects there. */
function within({ namespace }: Grant, { workload }: Guarded, serves: readonly Served[]): Served[] {
  if (namespace === '' || namespace === workload.metadata.namespace) return [...serves];
  return serves
    .filter(({ crd }) => crd.spec.scope === 'Namespaced')
    .map((served) => ({ ...served, namespaces: [namespace] }));
}

/** Nothing says which of its other rights an operator uses, so losing one of those is only a warning. */
function otherRightsLost(ref: ObjectRef, guarded: Guarded, grant: Grant, covering: readonly Grant[]): Need[] {
  const lost = grant.rights.flatMap(({ apiGroups, resources, verbs }) =>
    resources
      .map(String)
      .filter((resource) =>
        apiGroups.some(
          (group) => !covering.some((other) => permits(other, verbs.map(String), String(group), resource)),
        ),
      ),
  );
  if (lost.length === 0) return [];
  const relation = `is the only source of rights on ${firstFew([...new Set(lost)])} for`;
  return [
    {
      ref,
      by: guarded,
      relation,
      serves: within(grant, guarded, guarded.serves),
      servesInUpgrade: [],
      isDoubtful: true,
    },
  ];
}

/** What the workload would lack without this role or binding, if it had only the `remaining` grants. */
export function rightsLost(ref: ObjectRef, guarded: Guarded, remaining: readonly Grant[]): Need[] {
  const abilities = abilitiesOf(guarded);
  return guarded.grants
    .filter((grant) => passesThrough(grant, ref))
    .flatMap((grant) => {
      const covering = remaining.filter(({ namespace }) => namespace === '' || namespace === grant.namespace);
      const lost = abilities.filter(
        (ability) => gives(grant, ability) && !covering.some((other) => gives(other, ability)),
      );
      if (lost.length === 0) return otherRightsLost(ref, guarded, grant, covering);
      // A new version may have fewer rights on a kind, or have them in fewer namespaces, but it cannot have none.
      const isCutOff = (served: Served): boolean =>
        lost.some((ability) => ability.served === served) &&
        !abilities.some(
          (ability) => ability.served === served && remaining.some((other) => gives(other, ability)),
        );
      // Its Lease may be in any namespace: cert-manager's is in kube-system.
      const losesLease = lost.includes(LEASE) && !remaining.some((other) => gives(other, LEASE));
      const what = firstFew([...new Set(lost.map(({ resource }) => resource.replace('/status', '')))]);
      return [
        {
          ref,
          by: guarded,
          relation: `is the only source of rights on ${what} for`,
          serves: losesLease ? guarded.serves : within(grant, guarded, guarded.serves),
          servesInUpgrade: within(grant, guarded, guarded.serves.filter(isCutOff)),
        },
      ];
    });
}
