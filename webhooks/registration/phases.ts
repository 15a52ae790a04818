// What the server and its registration must agree on.
import type { ComponentName } from '../../src/api/names.ts';
import type { Contract } from '../../src/rules/contract.ts';
import { severityOf } from '../../src/rules/judge.ts';

export const PHASES = ['mutate', 'validate'] as const;
export type Phase = (typeof PHASES)[number];

/** An add-on changes no request, and so needs no right to register a webhook that could. */
export function phasesOf(component: ComponentName): readonly Phase[] {
  return component === 'modules' ? PHASES : ['validate'];
}

export const TIMEOUT_SECONDS = 10;

export function phaseOf(contract: Contract): Phase {
  return severityOf(contract) === 'mutate' ? 'mutate' : 'validate';
}

/** The warning by which a probe learns that the API server reached a webhook. */
export function probeReply(phase: Phase): string {
  return `modwarden answered the ${phase} probe`;
}
