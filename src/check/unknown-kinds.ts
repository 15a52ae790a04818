// Kinds that no cluster serves, as far as a manifest can show that.
import { distance } from 'fastest-levenshtein';
import { BUILT_IN_KINDS, isBuiltInGroup } from '../api/built-in-kinds.ts';
import { type GroupKind, kindKey, sameKind } from '../api/object.ts';
import { canBeCustom } from '../api/resources.ts';
import { nearest } from '../text/nearest.ts';

/**
 * Why the kind cannot exist, if it cannot. It is `sure` of a near miss, and otherwise not: a later Kubernetes may add
 * to its groups. `defined` are the kinds of the manifest's own CRDs.
 */
export function whyUnknown(
  ref: GroupKind,
  defined: readonly GroupKind[],
): { fact: string; isSure: boolean } | undefined {
  const known = [...BUILT_IN_KINDS, ...defined];
  if (known.some((kind) => sameKind(kind, ref))) return undefined;
  const inGroup = known.filter(({ group }) => group === ref.group).map(({ kind }) => kind);
  const fact = (meant?: string): string =>
    `cannot be created: there is no such kind as ${kindKey(ref)}${meant === undefined ? '' : `, but there is ${meant}`}`;
  if (canBeCustom(ref.group) && !isBuiltInGroup(ref.group)) {
    // Another manifest may bring more kinds of this group.
    const meant = inGroup.find((kind) => kind.toLowerCase() === ref.kind.toLowerCase());
    return meant === undefined ? undefined : { fact: fact(meant), isSure: true };
  }
  const elsewhere = BUILT_IN_KINDS.find(({ kind }) => kind === ref.kind);
  const meant = elsewhere ? kindKey(elsewhere) : nearest(ref.kind, inGroup);
  return {
    fact: fact(meant),
    isSure:
      !canBeCustom(ref.group) ||
      inGroup.some((kind) => distance(kind.toLowerCase(), ref.kind.toLowerCase()) <= 2),
  };
}
