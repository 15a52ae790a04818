// `helm template` prints a chart's hooks among its objects, and outside Helm nothing runs them at their time.
import { summarise } from '../api/describe.ts';
import type { KubeObject } from '../api/object.ts';

function eventsOf({ metadata }: KubeObject): string[] {
  const hook: unknown = metadata.annotations?.['helm.sh/hook'];
  return typeof hook === 'string' ? hook.split(',').map((event) => event.trim()) : [];
}

/** Leaves out the hooks that `helm install` would not run: a pre-delete Job, run at install, may delete users' data. */
export function sortOutHooks<T extends KubeObject>(
  objects: readonly T[],
): { objects: T[]; warnings: string[] } {
  const hooks = objects.filter((object) => eventsOf(object).length > 0);
  const kept = hooks.filter((hook) => eventsOf(hook).some((event) => event.endsWith('-install')));
  const omitted = hooks.filter((hook) => !kept.includes(hook));
  const warnings = [
    ...(kept.length > 0
      ? [
          `Helm hooks are applied as ordinary objects, in no special order, and never cleaned up: ${summarise(kept)}. To leave them out, use helm template --no-hooks.`,
        ]
      : []),
    ...(omitted.length > 0
      ? [`Helm hooks that do not belong to an install were left out: ${summarise(omitted)}.`]
      : []),
  ];
  return { objects: objects.filter((object) => !omitted.includes(object)), warnings };
}
