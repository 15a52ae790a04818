import type { ClusterView } from '../rules/contract.ts';

export function once<A extends unknown[], R>(read: (...args: A) => Promise<R>): (...args: A) => Promise<R> {
  const answers = new Map<string, Promise<R>>();
  return (...args) => {
    const key = JSON.stringify(args);
    const answer = answers.get(key) ?? read(...args);
    answers.set(key, answer);
    return answer;
  };
}

/** Asks the cluster each question once, so that a thousand files cost no more requests than one. */
export function remembering(view: ClusterView): ClusterView {
  return {
    ...view,
    kymas: once(() => view.kymas()),
    manifests: once(() => view.manifests()),
    releaseMetas: once(() => view.releaseMetas()),
    releaseMeta: once((name) => view.releaseMeta(name)),
    template: once((name) => view.template(name)),
    list: once(({ group, kind }) => view.list({ group, kind })),
    get: once((ref) => view.get(ref)),
    whole: {
      get: once((kind, name) => view.whole.get(kind, name)),
      list: once((kind, namespace) => view.whole.list(kind, namespace)),
    },
    serves: once((kind) => view.serves(kind)),
    definedBy: once((name) => view.definedBy(name)),
  };
}
