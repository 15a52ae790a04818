import { InputError, ProblemError } from '../problems/errors.ts';
import { sentence } from '../text/wording.ts';
import { describePath } from './describe.ts';
import type { FieldPath } from './object.ts';

/** A bad value, bad PromQL, or a valid feature that we do not support. Each has a contract of its own. */
export type FieldReason = 'value' | 'query' | 'unsupported';

/** What is wrong with one field of an object. */
export class FieldError extends ProblemError<FieldReason> {
  readonly path: FieldPath;

  constructor(path: FieldPath, message: string, remedy: string, reason: FieldReason = 'value') {
    super(reason, `in ${describePath(path)}, ${sentence(message)}`, remedy);
    this.path = path;
  }
}

/** Reports bad input that `parse` finds as an error in this field. */
export function inField<T>(path: FieldPath, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new FieldError(path, error.explanation.message, error.explanation.remedy ?? 'Correct it.');
  }
}

export function orFieldError<T>(read: () => T): T | FieldError {
  try {
    return read();
  } catch (error) {
    if (error instanceof FieldError) return error;
    throw error;
  }
}
