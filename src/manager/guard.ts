// The package's `modwarden/manager` export.
import { type Guard, type GuardOptions, startGuard } from './finalizer-guard.ts';

export type { Log } from '../controller/log.ts';
export type { Guard, GuardOptions, WatchedKind } from './finalizer-guard.ts';

/**
 * Holds a finalizer on a module's default CR. Once the CR is terminating, it names the objects of the watched
 * kinds in the CR's status, and releases the finalizer when none is left. Rejects on unusable options or credentials.
 */
export function guard(options: GuardOptions): Promise<Guard> {
  return startGuard([options.kubeconfig ?? []].flat(), options);
}
