// The rights that a release asks for and the one before did not. Reviewers want to know, and nothing is wrong with it.

import { describeObject } from '../api/describe.ts';
import { isRbac } from '../api/inventory.ts';
import { fieldAt, kindOf, type KubeObject, listAt, objectKey } from '../api/object.ts';
import { groupBy } from '../base/collections.ts';
import { firstFew } from '../text/wording.ts';

const FIELDS = ['apiGroups', 'resources', 'verbs'] as const;

type Right = Record<(typeof FIELDS)[number] | 'name', string>;

/** One for each group, resource, verb and name. */
function rightsOf(role: KubeObject): Right[] {
  return listAt(role, ['rules']).flatMap((rule) => {
    const words = (field: string, orElse: string[] = []): string[] => {
      const found = listAt(rule, [field]).map(String);
      return found.length > 0 ? found : orElse;
    };
    return words('apiGroups', ['']).flatMap((apiGroups) =>
      words('resources', words('nonResourceURLs')).flatMap((resources) =>
        words('verbs').flatMap((verbs) =>
          words('resourceNames', ['*']).map((name) => ({ apiGroups, resources, verbs, name })),
        ),
      ),
    );
  });
}

function covers(held: Right, wanted: Right): boolean {
  return [...FIELDS, 'name' as const].every((field) => held[field] === '*' || held[field] === wanted[field]);
}

function describeRights(rights: readonly Right[]): string {
  const targetOf = ({ apiGroups, resources }: Right): string => {
    if (resources === '*') return apiGroups === '*' ? 'everything' : `all of the group "${apiGroups}"`;
    return apiGroups === '' ? resources : `${resources}.${apiGroups}`;
  };
  const parts = [...groupBy(rights, targetOf)].map(
    ([target, own]) =>
      `${[...new Set(own.map(({ verbs }) => (verbs === '*' ? 'every verb' : verbs)))].join('/')} on ${target}`,
  );
  return firstFew(parts, 5);
}

function boundRoleOf(binding: KubeObject): string | undefined {
  const [kind, name] = ['kind', 'name'].map((field) => fieldAt(binding, ['roleRef', field]));
  return typeof kind === 'string' && typeof name === 'string' ? `${kind} ${name}` : undefined;
}

export function newRightsNotes(old: readonly KubeObject[], now: readonly KubeObject[]): string[] {
  const [before = [], after = []] = [old, now].map((objects) =>
    objects.filter((object) => isRbac(kindOf(object))),
  );
  const shipped = new Set(after.map(({ kind, metadata }) => `${kind} ${metadata.name}`));
  return after.flatMap((object) => {
    const role = boundRoleOf(object);
    if (role !== undefined) {
      // The roles that it ships itself have their own notes.
      const wasBound = before.some(
        (other) =>
          boundRoleOf(other) === role && (other.kind === object.kind || other.kind === 'ClusterRoleBinding'),
      );
      return wasBound || shipped.has(role)
        ? []
        : [`${describeObject(object)} gives new rights: those of ${role}.`];
    }
    // Rights that only move to a role with a new name are not new.
    const same = before.filter((other) => objectKey(other) === objectKey(object));
    const held = (
      same.length > 0 ? same : before.filter(({ kind }) => kind === object.kind || kind === 'ClusterRole')
    ).flatMap(rightsOf);
    const added = rightsOf(object).filter((right) => !held.some((other) => covers(other, right)));
    return added.length === 0
      ? []
      : [`${describeObject(object)} gives new rights: ${describeRights(added)}.`];
  });
}
