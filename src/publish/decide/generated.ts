// The values that a chart makes up at each rendering: passwords, certificates, and checksums of those.

import { describeObject, describePath, summarise } from '../../api/describe.ts';
import { ANNOTATION } from '../../api/names.ts';
import {
  fieldAt,
  type FieldPath,
  kindOf,
  type KubeObject,
  listAt,
  objectKey,
  sameKind,
  type Unstructured,
  withField,
} from '../../api/object.ts';
import { SECRETS } from '../../api/resources.ts';
import { groupBy } from '../../base/collections.ts';
import { sameJson } from '../../base/json.ts';
import { InputError } from '../../problems/errors.ts';
import { helmHookEvents } from '../../protection/retention.ts';
import { them } from '../../text/wording.ts';

interface Generated {
  key: string;
  path: FieldPath;
  value: unknown;
}

export interface Settled {
  objects: Unstructured[];
  /** The Secrets that became create-once. */
  secrets: Unstructured[];
  /** Other objects with a value that is made up, and that the version before could not supply. */
  others: Unstructured[];
  /** The fields of other objects that were kept whole, though a part of them may have been meant to change. */
  frozen: string[];
}

function differences(a: unknown, b: unknown, path: FieldPath = []): FieldPath[] {
  if (sameJson(a, b)) return [];
  if (typeof a !== 'object' || a === null || typeof b !== 'object' || b === null) return [path];
  const steps = Array.isArray(a) ? a.keys() : Object.keys(a);
  return [...steps].flatMap((step) => differences(fieldAt(a, [step]), fieldAt(b, [step]), [...path, step]));
}

/** What `old` has where `now` has this path. An item of a list that has a name is found by that. */
function counterpart(now: unknown, old: unknown, [step, ...rest]: FieldPath): unknown {
  if (step === undefined) return old;
  const name = typeof step === 'number' ? fieldAt(now, [step, 'name']) : undefined;
  const same =
    name === undefined
      ? fieldAt(old, [step])
      : listAt(old, []).find((item) => fieldAt(item, ['name']) === name);
  return counterpart(fieldAt(now, [step]), same, rest);
}

function isSecret(object: KubeObject): boolean {
  return sameKind(kindOf(object), SECRETS);
}

/** The chart's own word on it stands. */
export function createdOnce(secret: Unstructured): Unstructured {
  return withField(secret, ['metadata', 'annotations'], {
    [ANNOTATION.createOnce]: 'true',
    ...secret.metadata.annotations,
  });
}

/**
 * A Secret with such a value is created once. Each value is also taken from `previous`, the manifest of the version
 * before, or a webhook would be given the CA of a certificate that is never stored.
 */
export function settleGenerated(
  first: readonly Unstructured[],
  second: readonly Unstructured[],
  previous: readonly Unstructured[],
): Settled {
  const [byKey, again, before] = [first, second, previous].map(
    (objects) => new Map(objects.map((object) => [objectKey(object), object])),
  );
  const renamed = first.filter(
    (object) => !again?.has(objectKey(object)) && helmHookEvents(object).length === 0,
  );
  if (renamed.length > 0)
    throw new InputError(
      `the chart gives ${summarise(renamed)} another name each time, so every upgrade would replace ${them(renamed)}. Fix the name with the chart's values.`,
    );

  const generated = first.flatMap((object): Generated[] => {
    const key = objectKey(object);
    return differences(object, again?.get(key) ?? object).map((path) => ({
      key,
      path,
      value: fieldAt(object, path),
    }));
  });
  // By value, since one CA may be in several webhooks, and some of those may be new.
  const earlier = new Map(
    generated.flatMap(({ key, path, value }) => {
      const old = counterpart(byKey?.get(key), before?.get(key), path);
      return old === undefined ? [] : [[value, old] as const];
    }),
  );
  const byObject = groupBy(generated, ({ key }) => key);
  const result: Settled = { objects: [], secrets: [], others: [], frozen: [] };
  for (const object of first) {
    const own = byObject.get(objectKey(object)) ?? [];
    const kept = own.reduce(
      (next, { path, value }) => withField(next, path, earlier.get(value) ?? value),
      object,
    );
    const isOnce = own.length > 0 && isSecret(object);
    result.objects.push(isOnce ? createdOnce(kept) : kept);
    const frozen = own.filter(
      ({ path, value }) => !isOnce && earlier.has(value) && path.at(-1) !== 'caBundle',
    );
    result.frozen.push(...frozen.map(({ path }) => `${describePath(path)} of ${describeObject(object)}`));
    if (isOnce) result.secrets.push(object);
    else if (previous.length > 0 && own.some(({ value }) => !earlier.has(value))) result.others.push(object);
  }
  return result;
}

/** Helm has run these when it installed the release, and would not run them again. One may set up an empty database. */
export function isInstallJob(object: KubeObject): boolean {
  const events = helmHookEvents(object);
  return (
    ['Job', 'Pod'].includes(object.kind) &&
    events.length > 0 &&
    !events.some((event) => event.endsWith('-upgrade'))
  );
}
