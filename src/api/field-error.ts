import { InputError } from '../problems/errors.ts';
import { sentence } from '../text/wording.ts';
import { describePath } from './describe.ts';
import type { FieldPath } from './object.ts';

/** What is wrong with one field of an object. The last sentence is the remedy. */
export class Fault extends InputError {
  readonly path: FieldPath;
  /** For where each sort has a contract of its own. */
  readonly sort: 'value' | 'query' | 'unsupported' = 'value';

  constructor(path: FieldPath, message: string) {
    super(`in ${describePath(path)}, ${sentence(message)}`);
    this.path = path;
  }

  /** For a report that shows the two apart. */
  get parts(): { cause: string; remedy: string } {
    const sentences = this.message.replace(/; use /, '. Use ');
    const [, cause = this.message, remedy = 'Correct it.'] = /^(.*[.?]) ([A-Z].*)$/s.exec(sentences) ?? [];
    return { cause, remedy };
  }
}

/** Where `parse` finds bad input, that is a fault of this field. */
export function inField<T>(path: FieldPath, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    throw error instanceof InputError && !(error instanceof Fault) ? new Fault(path, error.message) : error;
  }
}

export function orFault<T>(read: () => T): T | Fault {
  try {
    return read();
  } catch (error) {
    if (error instanceof Fault) return error;
    throw error;
  }
}
