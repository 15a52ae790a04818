import { messageOf } from '../problems/errors.ts';
import { sentence } from '../text/wording.ts';
import type { Change, ClusterView, Contract, Finding, Severity } from './contract.ts';

export interface Verdict extends Finding {
  id: string;
  severity: Severity;
  /** Set where the contract failed instead of deciding. */
  error?: unknown;
}

export interface Views {
  /** From watch caches. */
  cached: ClusterView;
  /** Uncached. */
  live: ClusterView;
}

export function severityOf({ override, severity }: Contract, finding?: Finding): Severity {
  return override ?? finding?.severity ?? severity;
}

/** What one contract says of one change. Admission and `check` both come through here. */
export async function rule(contract: Contract, change: Change, view: ClusterView): Promise<Verdict[]> {
  if (!contract.operations.includes(change.operation)) return [];
  const findings = await contract.judge(change, view);
  return findings.map((finding) => ({
    ...finding,
    id: contract.id,
    severity: severityOf(contract, finding),
  }));
}

async function ruleLive(contract: Contract, change: Change, { cached, live }: Views): Promise<Verdict[]> {
  if (contract.reads === 'live') return rule(contract, change, live);
  const suspected = await rule(contract, change, cached);
  const settled = suspected.every(({ severity }) => contract.reads === 'cached' && severity === 'warn');
  return settled ? suspected : rule(contract, change, live);
}

// Not knowing is no pass: a contract that would deny does so, and any other warns.
function undecided(contract: Contract, error: unknown): Verdict {
  return {
    id: contract.id,
    severity: severityOf(contract) === 'deny' ? 'deny' : 'warn',
    message: `could not be judged: ${sentence(messageOf(error))}`,
    remedy: `Try again; if it lasts, an admin can run Modwarden with --contract ${contract.id}=off.`,
    error,
  };
}

/** Hears how one contract ruled, and how long that took. */
export type Observer = (id: string, rulings: readonly Verdict[], seconds: number) => void;

/** Runs the contracts side by side. Never rejects, and resolves at the latest when `deadline` rejects. */
export async function judge(
  contracts: readonly Contract[],
  change: Change,
  views: Views,
  deadline: Promise<never>,
  observe?: Observer,
): Promise<Verdict[]> {
  const begun = performance.now();
  const rulings = contracts
    .filter(({ operations }) => operations.includes(change.operation))
    .map(async (contract) => {
      const own = await Promise.race([ruleLive(contract, change, views), deadline]).catch(
        (error: unknown) => [undecided(contract, error)],
      );
      observe?.(contract.id, own, (performance.now() - begun) / 1000);
      return own;
    });
  return (await Promise.all(rulings)).flat();
}
