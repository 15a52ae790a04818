// What went wrong and what to do about it. Code decides by the reason, so any message may be reworded.
import { sentence } from '../text/wording.ts';
import { type ClusterChoice, type Command, commandText } from './command.ts';

export interface Problem<Reason extends string = string> {
  /** For programs, as the reason of a condition is. */
  reason: Reason;
  /** What is wrong, and with which objects. */
  message: string;
  /** What to do about it. With a command, it is the words that lead up to that. */
  remedy?: string;
  command?: Command;
  /** The error behind it. */
  cause?: unknown;
}

/** A problem whose reason is given by where it is reported, as a contract's is by its id. */
export type Explanation = Omit<Problem, 'reason'>;

/** A command gets no full stop, which would be copied along with it. */
export function remedyText({ remedy = '', command }: Explanation, cluster?: ClusterChoice): string {
  return command ? `${remedy}: ${commandText(command, cluster)}` : remedy && sentence(remedy);
}

export function problemText(problem: Explanation, cluster?: ClusterChoice): string {
  return `${problem.message && sentence(problem.message)} ${remedyText(problem, cluster)}`.trim();
}

/** Joins results of `problemText`, so that nothing runs on after a command. Only those end without a stop. */
export function joinProblems(texts: readonly string[]): string {
  const all = texts.filter(Boolean);
  const commands = all.filter((text) => sentence(text) !== text);
  return [...all.filter((text) => !commands.includes(text)), commands.join(' ; ')].join(' ').trim();
}
