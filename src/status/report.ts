// What `status` knows. This is also its JSON output, so fields are only ever added.
import type { State } from '../api/kinds.ts';
import type { ObjectRef } from '../api/object.ts';

export interface Blocker extends ObjectRef {
  terminating: boolean;
  finalizers: string[];
}

export interface RemedyStep {
  command: string;
  loses: string;
}

export interface BlockedRemoval {
  defaultCr?: Blocker;
  /** The finalizer of the default CR that waits for the blockers, where one does. */
  finalizer?: string;
  blockers: Blocker[];
  /** What is broken, and must be mended before any of the steps can work. */
  causes: string[];
  /** In order: they finish the removal. */
  toRemove: RemedyStep[];
  /** In order: they finish it too, and keep the claims that would be deleted with the module's objects. */
  toKeepVolumes: RemedyStep[];
  /** In order: they keep the blockers and bring the module back. */
  toKeep: RemedyStep[];
}

export interface ModuleReport {
  name: string;
  version?: string;
  lastReadyVersion?: string;
  /** The version that its entry pins. */
  pinned?: string;
  channel?: string;
  mandatory?: boolean;
  state: State;
  message?: string;
  blocked?: BlockedRemoval;
}

export interface StatusReport {
  /** Missing where there is no Kyma. */
  kyma?: {
    name: string;
    namespace: string;
    state: State;
    upToDate: boolean;
    paused?: boolean;
    outOfReach?: boolean;
    terminating?: boolean;
  };
  /** The address of the runtime, where that was reached by way of its control plane. */
  runtime?: string;
  modules: ModuleReport[];
  /** What is wrong with Modwarden itself, or keeps it from acting. */
  problems: string[];
  /** Annotations that look like settings, and that nothing reads. */
  warnings?: string[];
}

export interface FleetReport {
  runtimes: StatusReport[];
  problems: string[];
}

/** What `--wait` still waits for, a line each. A module that is gone is done. */
export function pending({ kyma, modules, problems }: StatusReport, module: string | undefined): string[] {
  if (!kyma) return [];
  if (kyma.paused && !kyma.upToDate) return [`Kyma ${kyma.name} is paused`];
  if (!kyma.upToDate) return [`waiting for Modwarden to see the last change of Kyma ${kyma.name}`];
  const unsettled = modules.filter(({ state }) => state !== 'Ready' && state !== 'Unmanaged');
  const lines = unsettled.map(
    ({ name, state, message }) => `${name}: ${state}${message ? `: ${message}` : ''}`,
  );
  if (kyma.outOfReach) return problems;
  return lines.length > 0 || module !== undefined || kyma.state === 'Ready'
    ? lines
    : [[`Kyma ${kyma.name}`, kyma.state, ...problems.slice(0, 1)].join(': ')];
}
