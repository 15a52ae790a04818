// For a warning, which need not count every blocker: a reader that gives only the start of a long list.
import { type GroupKind, kindOf, type KubeObject, objectKey, refKey, sameKind } from '../api/object.ts';
import type { ObjectReader } from '../api/reader.ts';
import { CLAIMS, VOLUMES } from '../api/resources.ts';
import { memoize } from '../base/memoize.ts';
import { blockersIn, listKey, type Usage } from './usage.ts';

export const MANY_BLOCKERS = 1000;
// Some of them may be the operator's own.
const SAMPLED = 1100;

/**
 * The usage by the first objects of each kind, where that shows over `MANY_BLOCKERS` and all that would be lost.
 * Otherwise it is the exact one. The default CR may be anywhere in its list, and every claim counts, so those lists stay whole.
 */
export async function sampleUsage(
  find: (reader: ObjectReader) => Promise<Usage>,
  reader: ObjectReader,
  moduleCrKinds: readonly GroupKind[] = [],
): Promise<{ usage: Usage; isSample: boolean }> {
  const cut: { kind: GroupKind; all: KubeObject[]; byKey?: Map<string, KubeObject> }[] = [];
  // So that the exact count, where it is needed after all, lists nothing again.
  const listed = memoize<Parameters<ObjectReader['list']>, KubeObject[]>(
    (kind, scope) => reader.list(kind, scope),
    {
      key: (kind, scope) => listKey({ ...kind, scope }),
    },
  );
  const listOnce: ObjectReader['list'] = (kind, scope, keeps) =>
    keeps ? reader.list(kind, scope, keeps) : listed(kind, scope);
  const usage = await find({
    ...reader,
    async list(kind, scope, keeps) {
      const all = await listOnce(kind, scope, keeps);
      if (
        keeps ||
        all.length <= SAMPLED ||
        [...moduleCrKinds, CLAIMS, VOLUMES].some((whole) => sameKind(whole, kind))
      )
        return all;
      cut.push({ kind, all });
      return all.slice(0, SAMPLED);
    },
    // An owner that was left out must not cost a request.
    async get(ref) {
      const list = cut.find(({ kind }) => sameKind(kind, ref));
      if (list) list.byKey ??= new Map(list.all.map((object) => [objectKey(object), object]));
      return list?.byKey?.get(refKey(ref)) ?? reader.get(ref);
    },
  });
  if (cut.length === 0) return { usage, isSample: false };
  const ownsVolumes = usage.survey.nearby.some((object) =>
    cut.some(({ kind }) => sameKind(kind, kindOf(object))),
  );
  const isEnough = !ownsVolumes && blockersIn(usage).length > MANY_BLOCKERS;
  return { usage: isEnough ? usage : await find({ ...reader, list: listOnce }), isSample: isEnough };
}
