// An entry's `ignore`: fields that are set when an object is created, and then left to others.
import type { IgnoreRule } from '../../api/kinds.ts';
import { fieldAt, type FieldPath, type KubeObject, type ObjectRef } from '../../api/object.ts';
import { pointerPath } from '../../api/validation/validate.ts';
import { InputError } from '../../problems/errors.ts';
import type { Target } from '../decide/plan.ts';
import { PatchMismatch } from './apply.ts';
import { PatchError, readTarget } from './read.ts';

const IDENTITY = /^\/(apiVersion|kind|metadata|metadata\/(name|namespace))$/;

/** Throws a PatchError where it is malformed. */
export function readIgnore({ target, paths }: IgnoreRule): ReturnType<typeof readTarget> {
  for (const [at, pointer] of paths.entries()) {
    if (!/^(\/([^/~]|~[01])+)+$/.test(pointer))
      throw new PatchError(`${JSON.stringify(pointer)} is no JSON pointer, such as /spec/replicas`, [
        'paths',
        at,
      ]);
    if (IDENTITY.test(pointer))
      throw new PatchError(`${pointer} names the object, and cannot be ignored`, ['paths', at]);
  }
  return readTarget(target);
}

/** An index is a number only where the object has a list. */
function pathIn(object: KubeObject, pointer: string): FieldPath {
  const path: (string | number)[] = [];
  for (const step of pointerPath(pointer))
    path.push(Array.isArray(fieldAt(object, path)) && /^\d+$/.test(step) ? Number(step) : step);
  return path;
}

export function pointerTo(path: FieldPath): string {
  return path.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

export interface Ignoring {
  targets: Target[];
  /** The first rule that is malformed or matches no object. It is passed over. */
  mismatch?: PatchMismatch;
  /** The pointers that lead to nothing which the manifest sets. */
  idle: string[];
}

export function withIgnored(all: readonly Target[], rules: readonly IgnoreRule[] = []): Ignoring {
  const result: Ignoring = { targets: [...all], idle: [] };
  for (const [index, rule] of rules.entries()) {
    try {
      const { selects, wanted } = readIgnore(rule);
      const chosen = result.targets.filter((target) => selects(target.object, namespaceAliases(target)));
      if (chosen.length === 0) throw new InputError(`no object of the manifest matches ${wanted}`);
      const isIdle = (pointer: string): boolean =>
        chosen.every(({ object }) => fieldAt(object, pathIn(object, pointer)) === undefined);
      result.idle.push(...rule.paths.filter(isIdle));
      result.targets = result.targets.map((target) => {
        const paths = chosen.includes(target)
          ? rule.paths.map((pointer) => pathIn(target.object, pointer))
          : [];
        return paths.length === 0 ? target : { ...target, ignored: [...(target.ignored ?? []), ...paths] };
      });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      result.mismatch ??= new PatchMismatch(index, error.message, 'ignore');
    }
  }
  return result;
}

function namespaceAliases({ ref: { namespace }, isInTargetNamespace }: Target): string[] {
  if (namespace === '') return [];
  return isInTargetNamespace ? ['', 'default', namespace] : [namespace];
}

/** The rule for these fields of one object. Its name is escaped, because a target is a regular expression. */
export function ruleFor({ kind, name }: Pick<ObjectRef, 'kind' | 'name'>, paths: string[]): IgnoreRule {
  return { target: { kind, name: name.replaceAll(/[^\w:-]/g, '[$&]') }, paths };
}
