import { type ClusterChoice, forCluster } from './command.ts';
import { type Explanation, type Problem, problemText } from './problem.ts';

/** Arguments or input that cannot be used. Its message names the cause and then the remedy. */
export class InputError extends Error {
  override readonly name: string = 'InputError';
  /** The cause and the remedy apart, for a report that shows them so. */
  readonly explanation: Explanation;

  constructor(message: string, advice: Omit<Explanation, 'message'> = {}) {
    const { remedy, cause } = advice;
    super(remedy === undefined ? message : problemText({ message, ...advice }), cause ? { cause } : {});
    this.explanation = { message, ...advice };
  }
}

/** A problem that is thrown. Extend it, so that `instanceof` tells which reasons it may have. */
export class ProblemError<Reason extends string> extends Error {
  readonly problem: Problem<Reason>;

  constructor(
    reason: Reason,
    message: string,
    remedy?: string,
    more: Pick<Problem, 'command' | 'cause'> = {},
  ) {
    super(problemText({ message, remedy, ...more }), more.cause ? { cause: more.cause } : {});
    this.problem = { reason, message, remedy, ...more };
  }
}

/** A failure to do with one object, which not everyone who is told of it may know of. */
export class ObjectError extends Error {
  readonly unnamed: string;

  constructor(message: string, unnamed: string, cause: unknown) {
    super(message, { cause });
    this.unnamed = unnamed;
  }
}

export function unnamedMessageOf(error: unknown): string {
  return error instanceof ObjectError ? error.unnamed : messageOf(error);
}

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // Node reports a host whose every address refused as an AggregateError with no message.
  if (error instanceof AggregateError && error.message === '') return messageOf(error.errors[0]);
  return error.message;
}

/** An error's message, with the remedy apart if it has one. */
export function explanationOf(error: unknown): Explanation {
  return error instanceof InputError ? error.explanation : { message: messageOf(error) };
}

/** For a person who chose the cluster with these flags. */
export function errorText(error: unknown, cluster: ClusterChoice): string {
  const explanation = error instanceof ProblemError ? error.problem : explanationOf(error);
  if (explanation.command) return problemText(explanation, cluster);
  // An error in the input quotes the user's text. Any other may come from the server.
  return error instanceof InputError ? error.message : forCluster(messageOf(error), cluster);
}

/** The outcome of a read that may fail. It exists so that "could not tell" is never mistaken for "none". */
export type Known<T> = { known: true; value: T } | { known: false; reason: string; cause?: unknown };

/** An error that `isThrownOn` picks is not an outcome, and rejects. */
export async function attempt<T>(
  read: () => Promise<T>,
  isThrownOn?: (error: unknown) => boolean,
): Promise<Known<T>> {
  try {
    return { known: true, value: await read() };
  } catch (error) {
    if (isThrownOn?.(error)) throw error;
    return { known: false, reason: messageOf(error), cause: error };
  }
}
