// A stored object can fail our schema: it was written under another CRD, such as Lifecycle Manager's. It must fail
// only itself, so those who look at it as one among many get its sound fields, and nobody acts on it or writes it back.
import { isRecord } from '../base/json.ts';
import { memoizeByObject } from '../base/memoize.ts';
import { InputError } from '../problems/errors.ts';
import type { Explanation } from '../problems/problem.ts';
import { describeObject, kubectl } from './describe.ts';
import { fieldAt, type KubeObject, listAt } from './object.ts';
import { checker } from './validation/validate.ts';

// A symbol, so that a copy made by spreading has it too, and JSON does not.
const FAULT = Symbol('fault');

const checkerOf = memoizeByObject(checker);

/** Why the stored object is invalid, where this is only the sound part of it. */
export function faultOf(object: KubeObject | undefined): Explanation | undefined {
  return (object as { [FAULT]?: Explanation } | undefined)?.[FAULT];
}

export function assertWhole(object: KubeObject): void {
  const fault = faultOf(object);
  if (fault) throw new InputError(fault.message, fault);
}

/** Undefined where it lacks an object that it requires, which readers rely on. */
function soundFields(value: unknown, schema: unknown): Record<string, unknown> | undefined {
  const fields = Object.entries(isRecord(value) ? value : {}).filter(([name, field]) => {
    const own = fieldAt(schema, ['properties', name]);
    return !isRecord(own) || checkerOf(own)(field) === undefined;
  });
  const sound = Object.fromEntries(fields);
  const isNeeded = (name: string): boolean => fieldAt(schema, ['properties', name, 'type']) === 'object';
  const lacksObject = listAt(schema, ['required'])
    .map(String)
    .some((name) => isNeeded(name) && !(name in sound));
  return lacksObject || fields.length === 0 ? undefined : sound;
}

/** The object without the fields of its spec and status that are invalid. `error` begins with the first such field. */
export function soundPartOf(object: KubeObject, schema: object, error: string): KubeObject {
  const [spec, status] = ['spec', 'status'].map((part) =>
    soundFields(fieldAt(object, [part]), fieldAt(schema, ['properties', part])),
  );
  const fault: Explanation = {
    message: `${describeObject(object)} is invalid: ${error}`,
    remedy: 'Correct that field',
    command: kubectl('edit', [object], ...(error.startsWith('status') ? ['--subresource=status'] : [])),
  };
  return Object.assign({ ...object, spec, status }, { [FAULT]: fault });
}
