import { unnamedMessageOf } from '../problems/errors.ts';
import { sentence } from '../text/wording.ts';
import type { Change, ClusterView, Contract, Finding, Severity } from './contract.ts';
import { isTriggered } from './triggers.ts';

/** It has a `cause` where the contract failed instead of deciding. */
export interface Verdict extends Finding {
  id: string;
  severity: Severity;
}

export interface Views {
  /** From watch caches. */
  cached: ClusterView;
  /** From the API server. */
  live: ClusterView;
}

export function severityOf({ override, severity }: Contract, finding?: Finding): Severity {
  return override ?? finding?.severity ?? severity;
}

/** What one contract says of a change that triggers it. Admission and `check` both come through here. */
export async function judgeWith(contract: Contract, change: Change, view: ClusterView): Promise<Verdict[]> {
  const findings = await contract.judge(change, view);
  return findings.map((finding) => ({
    ...finding,
    id: contract.id,
    severity: severityOf(contract, finding),
  }));
}

async function judgeConfirmed(
  contract: Contract,
  change: Change,
  { cached, live }: Views,
): Promise<Verdict[]> {
  if (contract.reads === 'live') return judgeWith(contract, change, live);
  const suspected = await judgeWith(contract, change, cached);
  const settled = suspected.every(({ severity }) => contract.reads === 'cached' && severity === 'warn');
  return settled ? suspected : judgeWith(contract, change, live);
}

// A contract that could not decide has not passed. One that would deny does so, and any other warns.
function undecided(contract: Contract, error: unknown): Verdict {
  return {
    id: contract.id,
    severity: severityOf(contract) === 'deny' ? 'deny' : 'warn',
    message: `could not be judged: ${sentence(unnamedMessageOf(error))}`,
    remedy: `Try again; if it lasts, an admin can run Modwarden with --contract ${contract.id}=off.`,
    cause: error,
  };
}

/** Hears one contract's verdicts, and how long that took. */
export type Observer = (id: string, verdicts: readonly Verdict[], seconds: number) => void;

/** Runs the contracts side by side. Never rejects, and resolves at the latest when `deadline` rejects. */
export async function judge(
  contracts: readonly Contract[],
  change: Change,
  views: Views,
  deadline: Promise<never>,
  observe?: Observer,
): Promise<Verdict[]> {
  const begun = performance.now();
  const running = contracts.filter((contract) => isTriggered(contract, change, views.live));
  const results: (Verdict[] | undefined)[] = running.map(() => undefined);
  const settle = (at: number, contract: Contract, verdicts: Verdict[]): void => {
    if (results[at]) return;
    results[at] = verdicts;
    observe?.(contract.id, verdicts, (performance.now() - begun) / 1000);
  };
  const all = running.map((contract, at) =>
    judgeConfirmed(contract, change, views).then(
      (verdicts) => settle(at, contract, verdicts),
      (error: unknown) => settle(at, contract, [undecided(contract, error)]),
    ),
  );
  await Promise.race([Promise.all(all), deadline]).catch((error: unknown) =>
    running.forEach((contract, at) => settle(at, contract, [undecided(contract, error)])),
  );
  return results.flatMap((verdicts) => verdicts ?? []);
}
