import { memoize } from '../base/memoize.ts';
import type { ClusterView } from '../rules/contract.ts';

/** Asks the cluster each question once, so that a thousand files cost no more requests than one. */
export function remembering(view: ClusterView): ClusterView {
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
