// The deletions that this process has let pass and that its watches may not show yet.
import type { KubeObject } from '../api/object.ts';
import type { AllowedDeletions } from '../protection/operators/use.ts';

// Another webhook may take this long to answer, and only then does the API server delete.
const REMEMBER_MS = 30_000;

export function allowedDeletions(): AllowedDeletions {
  const timers = new Map<string | undefined, NodeJS.Timeout>();
  const forget = ({ metadata: { uid } }: KubeObject): void => {
    clearTimeout(timers.get(uid));
    timers.delete(uid);
  };
  return {
    has: ({ metadata }) => timers.has(metadata.uid),
    add(object) {
      forget(object);
      timers.set(object.metadata.uid, setTimeout(forget, REMEMBER_MS, object).unref());
    },
    delete: forget,
  };
}
