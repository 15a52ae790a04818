// An upgrade gate decides whether a module may get the release that the catalogue offers. gates.ts lists them.
import type { Kyma, Manifest, Release, State } from '../../../api/kinds.ts';
import type { Intent } from '../../../api/kyma.ts';
import type { Catalogue, Resolved } from '../../../catalogue/resolve.ts';
import type { Problem } from '../../../problems/problem.ts';
import type { Turn } from '../../rollout/decide/survey.ts';
import type { WindowState } from './maintenance.ts';

export interface Hold extends Problem {
  /** Missing where the module keeps the state that it has. */
  state?: State;
  /** It is only shown in the module's status, and holds nothing back. */
  advisory?: boolean;
}

/** A module, and the release that it would get if no later gate held it. */
export interface Candidate {
  name: string;
  intent: Intent;
  current?: Manifest;
  release?: Release;
  /** What its channel or pin offers. A mandatory or unmanaged module has none. */
  offer?: Resolved;
  pinned: boolean;
  mandatory: boolean;
  /** The version that it has is withdrawn. */
  withdrawn?: boolean;
  /** Missing where its module has no rollout, or this is no control plane. */
  turn?: Turn;
  /** The version that it was left running with when it became unmanaged. */
  leftRunning?: string;
}

export interface GateContext {
  kyma: Kyma;
  catalogue: Catalogue;
  /** Undefined where there is no maintenance policy. */
  window?: WindowState;
  /** Every module of the Kyma, by name. */
  peers: ReadonlyMap<string, Candidate>;
}

export type UpgradeGate = (candidate: Candidate, context: GateContext) => Hold | undefined;

export function runningVersion({
  current,
  leftRunning,
}: Pick<Candidate, 'current' | 'leftRunning'>): string | undefined {
  return current ? current.status?.installed?.version : leftRunning;
}
