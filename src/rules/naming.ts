// A verdict names only the objects that the asker could list, and counts the rest. Otherwise a dry run would tell
// anyone what is in other people's namespaces.
import { ALL_NAMES, type Namer, namerOf } from '../api/describe.ts';
import { type GroupKind, kindKey, kindOf, type KubeObject } from '../api/object.ts';
import { groupBy } from '../base/collections.ts';
import { mapParallel } from '../base/map-parallel.ts';
import type { Change, Finding } from './contract.ts';

// For each kind. Each is a request, within the time of one review.
const NAMESPACES_ASKED = 20;

export type Asker = Pick<Change, 'ref' | 'mayList'>;

const keyOf = (kind: GroupKind, namespace: string): string => `${kindKey(kind)}/${namespace}`;

/** The kinds and namespaces, among those of these objects, that the asker may list. */
async function listable(
  objects: readonly KubeObject[],
  { ref, mayList }: Required<Asker>,
): Promise<Set<string>> {
  const byKind = groupBy(objects, (object) => kindKey(kindOf(object)));
  const keys = await mapParallel([...byKind.values()], async (same) => {
    const kind = kindOf(same[0]);
    const all = new Set(same.map(({ metadata }) => metadata.namespace ?? ''));
    if (await mayList(kind, '')) return [...all].map((namespace) => keyOf(kind, namespace));
    // The asker most likely has rights where it is writing.
    const asked = [...all]
      .toSorted((a, b) => Number(b === ref.namespace) - Number(a === ref.namespace) || a.localeCompare(b))
      .slice(0, NAMESPACES_ASKED);
    const allowed = await mapParallel(asked, (namespace) => mayList(kind, namespace));
    return asked.filter((_, at) => allowed[at]).map((namespace) => keyOf(kind, namespace));
  });
  return new Set(keys.flat());
}

/** Gives one finding. `word` must name every other object than the changed one through its namer. It is called several times. */
export async function worded({ ref, mayList }: Asker, word: (names: Namer) => Finding): Promise<Finding[]> {
  if (!mayList) return [word(ALL_NAMES)];
  const mentioned: KubeObject[] = [];
  const { message: unnamed } = word(namerOf((object) => (mentioned.push(object), false)));
  const allowed = await listable(mentioned, { ref, mayList });
  const names = namerOf((object) => allowed.has(keyOf(kindOf(object), object.metadata.namespace ?? '')));
  return [{ ...word(names), unnamed }];
}
