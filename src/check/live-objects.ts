import { type GroupKind, kindKey, type KubeObject, type ObjectRef, sameKind } from '../api/object.ts';
import { ownKind } from '../api/own-kinds.ts';
import { KYMAS, MANIFESTS, MODULE_RELEASE_METAS, MODULE_TEMPLATES } from '../api/resources.ts';
import { groupBy } from '../base/collections.ts';
import { memoize } from '../base/memoize.ts';
import { footprintOf } from '../modules/manifest/decide/footprint.ts';
import type { ClusterView, Contract } from '../rules/contract.ts';
import { webhookRulesOf } from '../rules/triggers.ts';

/** Asks the cluster each question once, so that a thousand files cost no more requests than one. */
export function memoizedView(view: ClusterView): ClusterView {
  return {
    ...view,
    kymas: memoize(() => view.kymas()),
    manifests: memoize(() => view.manifests()),
    releaseMetas: memoize(() => view.releaseMetas()),
    releaseMeta: memoize((name) => view.releaseMeta(name)),
    template: memoize((name) => view.template(name)),
    list: memoize(({ group, kind }) => view.list({ group, kind })),
    get: memoize((ref) => view.get(ref)),
    whole: {
      get: memoize((kind, name) => view.whole.get(kind, name)),
      list: memoize((kind, namespace) => view.whole.list(kind, namespace)),
    },
    serves: memoize((kind) => view.serves(kind)),
    definedBy: memoize((name) => view.definedBy(name)),
  };
}

/** Finds what the cluster holds of the files' objects. */
export interface LiveObjects {
  /** Whether any contract would be shown objects of this kind. */
  judges(kind: GroupKind): boolean;
  /** Those of this kind and name, in any namespace. */
  withName(ref: ObjectRef): Promise<KubeObject[]>;
}

export async function liveObjects(live: ClusterView, contracts: readonly Contract[]): Promise<LiveObjects> {
  const manifests = await live.manifests();
  const subjects = contracts
    .flatMap((contract) => webhookRulesOf(contract, manifests.map(footprintOf), live))
    .map(({ on }) => on);
  const kinds = await Promise.all(
    subjects.map(async (on) => (typeof on === 'string' ? live.definedBy(on) : on)),
  );
  const judged = new Set(kinds.filter((kind) => kind !== undefined).map(kindKey));
  const byName = memoize(async (kind: GroupKind) => {
    const own = ownKind(kind);
    const list = own && own.component !== 'modules' ? live.whole.list(own.resource) : live.list(kind);
    return groupBy<KubeObject>(await list, ({ metadata }) => metadata.name);
  });

  // Ours are read whole, since the contracts compare their specs. Of other kinds the metadata will do.
  const inNamespace = async (ref: ObjectRef): Promise<(KubeObject | undefined)[] | undefined> => {
    if (ref.namespace !== live.namespace) return undefined;
    if (sameKind(ref, MODULE_TEMPLATES)) return [await live.template(ref.name)];
    if (sameKind(ref, MODULE_RELEASE_METAS)) return [await live.releaseMeta(ref.name)];
    if (sameKind(ref, KYMAS)) return live.kymas();
    return sameKind(ref, MANIFESTS) ? manifests : undefined;
  };
  return {
    judges: (kind) => judged.has(kindKey(kind)),
    async withName(ref) {
      const ours = await inNamespace(ref);
      if (ours) return ours.filter((object): object is KubeObject => object?.metadata.name === ref.name);
      if (!judged.has(kindKey(ref))) return [];
      return (await byName({ group: ref.group, kind: ref.kind })).get(ref.name) ?? [];
    },
  };
}
