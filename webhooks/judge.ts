import { messageOf } from '../src/api/errors.ts';
import { sentence } from '../src/api/wording.ts';
import type { Change, ClusterView, Contract, Finding, Severity } from './contract.ts';

export interface Ruling extends Finding {
  id: string;
  severity: Severity;
  /** Set where the contract failed instead of deciding. */
  error?: unknown;
}

export interface Views {
  /** From watch caches. What passes here passes. */
  quick: ClusterView;
  /** Uncached. Nothing is held against a request until it shows here too. */
  sure: ClusterView;
}

async function findings(contract: Contract, change: Change, { quick, sure }: Views): Promise<Finding[]> {
  const suspected = await contract.judge(change, quick);
  return suspected.length === 0 ? suspected : contract.judge(change, sure);
}

// Not knowing is no pass: a contract that would deny does so, and any other warns.
function undecided({ id, severity }: Contract, error: unknown): Ruling {
  return {
    id,
    severity: severity === 'deny' ? 'deny' : 'warn',
    message: `could not be judged: ${sentence(messageOf(error))}`,
    remedy: `Try again; if it lasts, an admin can run Modwarden with --contract ${id}=off.`,
    error,
  };
}

/** Runs the contracts side by side. Never rejects, and resolves at the latest when `deadline` rejects. */
export async function judge(
  contracts: readonly Contract[],
  change: Change,
  views: Views,
  deadline: Promise<never>,
): Promise<Ruling[]> {
  const rulings = contracts.map(async (contract): Promise<Ruling[]> => {
    try {
      const found = await Promise.race([findings(contract, change, views), deadline]);
      return found.map((finding) => ({ ...finding, id: contract.id, severity: contract.severity }));
    } catch (error) {
      return [undecided(contract, error)];
    }
  });
  return (await Promise.all(rulings)).flat();
}
