import { ANNOTATION } from '../api/names.ts';
import {
  type GroupKind,
  kindOf,
  type KubeObject,
  objectKey,
  type ObjectRef,
  type OwnerReference,
  refKey,
  sameKind,
} from '../api/object.ts';
import type { ObjectReader } from '../api/reader.ts';
import { parseSelector, type Selector } from '../api/selector.ts';
import { mapParallel } from '../base/map-parallel.ts';
import { InputError } from '../problems/errors.ts';
import type { DataMark } from './retention.ts';

/** What belongs to an operator. Everything else is a user's. */
export interface Ownership {
  /** The keys of the objects that it ships. What they own is the operator's too. */
  objects: ReadonlySet<string>;
  /** The kinds of its default CR. What objects of these kinds own is the operator's, even where a user made them. */
  moduleCrKinds?: readonly GroupKind[];
  /** A label selector for the objects that it makes without an owner reference. */
  operatorMade?: string;
  /** More of those, by kind or by name. */
  operatorMadeObjects?: readonly ObjectPattern[];
  /** The objects behind the keys. Missing where it is not known what the operator ships. */
  inventory?: readonly ObjectRef[];
  /** What its manifest says of their data, by their keys. */
  marks?: ReadonlyMap<string, DataMark>;
}

/** Without a name, every object of the kind. */
export interface ObjectPattern extends GroupKind {
  name?: string;
}

const PATTERN =
  /^([A-Z][A-Za-z0-9]*)(?:\.((?!v\d+((?:alpha|beta)\d+)?(?:\.|\/|$))[a-z0-9.-]+))?(?:\/([^\s/]+))?$/;

/** Reads `Kind.group[/name],…`. */
export function parseObjectPatterns(text: string): ObjectPattern[] {
  return text.split(',').map((part) => {
    const [, kind, group = '', , name] = PATTERN.exec(part.trim()) ?? [];
    if (kind !== undefined) return { group, kind, name };
    throw new InputError(
      `${JSON.stringify(part)} names no objects. Write it as Kind.group or Kind.group/name.`,
    );
  });
}

/** Garbage is an object whose owners are all gone. Kubernetes is about to delete it, and whose it was is unknown. */
export type Origin = 'operator' | 'user' | 'garbage';

type OwnerReader = Pick<ObjectReader, 'get' | 'serves'>;
type Owner = KubeObject | 'gone' | 'unreadable';

/** Follows ownerReferences, reading each owner at most once. */
class OwnerTracer {
  readonly #ownership: Ownership;
  readonly #isOperatorMade: Selector | undefined;
  readonly #reader: OwnerReader;
  readonly #owners = new Map<string | undefined, Owner | Promise<Owner>>();

  constructor(ownership: Ownership, reader: OwnerReader, known: readonly KubeObject[]) {
    this.#ownership = ownership;
    this.#isOperatorMade =
      ownership.operatorMade === undefined ? undefined : parseSelector(ownership.operatorMade);
    this.#reader = reader;
    for (const object of known) this.#owners.set(object.metadata.uid, object);
  }

  /** Where no owner has to be read, as for most objects. */
  evidentOrigin(object: KubeObject): Origin | undefined {
    const { labels, annotations, name, namespace = '', ownerReferences = [] } = object.metadata;
    const { objects, operatorMadeObjects = [] } = this.#ownership;
    if (objects.has(objectKey(object))) return 'operator';
    // It has been handed over, though it may still have the operator's labels.
    if (annotations?.[ANNOTATION.retainedFrom] !== undefined) return 'user';
    const isNamed = (pattern: ObjectPattern): boolean =>
      sameKind(pattern, kindOf(object)) && (pattern.name ?? name) === name;
    if (this.#isOperatorMade?.(labels) || operatorMadeObjects.some(isNamed)) return 'operator';
    if (ownerReferences.length === 0) return 'user';
    return ownerReferences.every((owner) => this.#isOperators(owner, namespace)) ? 'operator' : undefined;
  }

  /** One owner that is a user's makes it a user's. */
  async originOf(object: KubeObject, path: readonly KubeObject[] = []): Promise<Origin> {
    const { namespace = '', ownerReferences = [] } = object.metadata;
    const evident = this.evidentOrigin(object);
    if (evident || path.includes(object)) return evident ?? 'user';

    let origin: Origin = 'garbage';
    for (const reference of ownerReferences) {
      const above = await this.#originOfOwner(reference, namespace, [...path, object]);
      if (above === 'user') return above;
      if (above === 'operator') origin = above;
    }
    return origin;
  }

  async #originOfOwner(
    reference: OwnerReference,
    namespace: string,
    path: readonly KubeObject[],
  ): Promise<Origin> {
    if (this.#isOperators(reference, namespace)) return 'operator';
    const owner = await this.#find(reference, namespace);
    if (owner === 'gone') return 'garbage';
    // An owner that cannot be read proves nothing, and the safe guess is a user.
    return owner === 'unreadable' ? 'user' : this.originOf(owner, path);
  }

  // By name and not by UID, so that it still holds once the owner has been deleted.
  #isOperators(owner: OwnerReference, namespace: string): boolean {
    const { objects, moduleCrKinds = [] } = this.#ownership;
    const ref = { ...kindOf(owner), name: owner.name };
    return (
      moduleCrKinds.some((kind) => sameKind(kind, ref)) ||
      [namespace, ''].some((scope) => objects.has(refKey({ ...ref, namespace: scope })))
    );
  }

  async #find(owner: OwnerReference, namespace: string): Promise<Owner> {
    const found =
      this.#owners.get(owner.uid) ?? this.#read({ ...kindOf(owner), namespace, name: owner.name }, owner.uid);
    this.#owners.set(owner.uid, found);
    return found;
  }

  async #read(ref: ObjectRef, uid: string): Promise<Owner> {
    try {
      const object = await this.#reader.get(ref);
      if (object?.metadata.uid === uid) return object;
      // Kubernetes cannot look up an owner whose kind is gone either, and so never collects what it owned.
      return (await this.#reader.serves(ref)) ? 'gone' : 'unreadable';
    } catch {
      return 'unreadable';
    }
  }
}

export async function sortByOrigin(
  objects: readonly KubeObject[],
  ownership: Ownership,
  reader: OwnerReader,
): Promise<Record<Origin, KubeObject[]>> {
  const tracer = new OwnerTracer(ownership, reader, objects);
  const origins = new Map(objects.map((object) => [object, tracer.evidentOrigin(object)]));
  const unclear = objects.filter((object) => !origins.get(object));
  await mapParallel(unclear, async (object) => origins.set(object, await tracer.originOf(object)));
  const of = (origin: Origin): KubeObject[] => objects.filter((object) => origins.get(object) === origin);
  return { operator: of('operator'), user: of('user'), garbage: of('garbage') };
}
