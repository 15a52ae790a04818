// How objects and fields are named in messages.
import { groupBy } from '../base/collections.ts';
import type { Command } from '../problems/command.ts';
import { counted, firstFew } from '../text/wording.ts';
import {
  type FieldPath,
  foreignFinalizers,
  kindKey,
  kindOf,
  type KubeObject,
  type ObjectRef,
  refOf,
} from './object.ts';

const KINDS_SHOWN = 5;

function qualifiedName(ref: ObjectRef): string {
  return ref.namespace === '' ? ref.name : `${ref.namespace}/${ref.name}`;
}

/** `Deployment kyma-system/manager` */
export function describeRef(ref: ObjectRef): string {
  return `${ref.kind} ${qualifiedName(ref)}`;
}

export function describeObject(object: KubeObject): string {
  return describeRef(refOf(object));
}

/** Puts objects into words for someone who may not be told all their names. */
export interface Namer {
  /** `2 Queues (shop/mail, shop/orders)`: short, and in the same order, however many there are. */
  summarise: (objects: readonly KubeObject[], kindsShown?: number) => string;
  /** `Queue shop/mail`, or else `unnamed`, which by default is `a Queue`. */
  describe: (object: KubeObject, unnamed?: string) => string;
}

export function namerOf(mayName: (object: KubeObject) => boolean): Namer {
  const ofKind = (objects: readonly [KubeObject, ...KubeObject[]]): string => {
    const [count, named] = [counted(objects.length, objects[0].kind), objects.filter(mayName)];
    const names = named.map((object) => qualifiedName(refOf(object))).toSorted();
    return names.length === 0 ? count : `${count} (${firstFew(names, undefined, objects.length)})`;
  };
  return {
    summarise(objects, kindsShown = KINDS_SHOWN) {
      const byKind = [...groupBy(objects, (object) => kindKey(kindOf(object))).values()];
      return firstFew(byKind.toSorted((a, b) => a[0].kind.localeCompare(b[0].kind)).map(ofKind), kindsShown);
    },
    describe: (object, unnamed = `${/^[AEIOU]/.test(object.kind) ? 'an' : 'a'} ${object.kind}`) =>
      mayName(object) ? describeObject(object) : unnamed,
  };
}

export const ALL_NAMES: Namer = namerOf(() => true);

export const { summarise } = ALL_NAMES;

/** `spec.ports[0].name` */
export function describePath(path: FieldPath): string {
  return path
    .map((step, index) => (/^\d+$/.test(String(step)) ? `[${step}]` : index === 0 ? step : `.${step}`))
    .join('');
}

/** A kubectl command for objects of one kind and namespace. */
export function kubectl(
  verb: string,
  objects: readonly [KubeObject, ...KubeObject[]],
  ...flags: string[]
): Command {
  const { namespace } = objects[0].metadata;
  const names = objects.map(({ metadata }) => metadata.name).toSorted();
  const kind = kindKey(kindOf(objects[0])).toLowerCase();
  const scope = namespace ? ['-n', namespace] : [];
  // RBAC objects and the like may have a name that starts with a dash.
  const end = names.some((name) => name.startsWith('-')) ? ['--'] : [];
  return ['kubectl', verb, kind, ...scope, ...flags, ...end, ...names];
}

/** Replaces a list of its metadata, and fails if that has changed since it was shown. */
export function replaceList(
  object: KubeObject,
  field: 'finalizers' | 'ownerReferences',
  value: readonly unknown[],
): Command {
  const path = `/metadata/${field}`;
  const patch = [
    { op: 'test', path, value: object.metadata[field] ?? [] },
    { op: 'replace', path, value },
  ];
  return kubectl('patch', [object], '--type=json', '-p', JSON.stringify(patch));
}

/** Kubernetes' own finalizers stay: without them, a CRD leaves its objects in etcd, and a claim goes from under its pod. */
export function removeFinalizers(object: KubeObject): Command[] {
  const foreign = foreignFinalizers(object);
  const kept = (object.metadata.finalizers ?? []).filter((finalizer) => !foreign.includes(finalizer));
  return foreign.length === 0 ? [] : [replaceList(object, 'finalizers', kept)];
}

/** `that Queue`, `those Queues` or `those objects`, for a sentence in which `it` could be something else. */
export function those(objects: readonly KubeObject[]): string {
  const [kind = 'object', ...others] = new Set(objects.map((object) => object.kind));
  const noun = others.length === 0 ? kind : 'object';
  return objects.length === 1 ? `that ${noun}` : counted(objects.length, noun).replace(/^\S+/, 'those');
}
