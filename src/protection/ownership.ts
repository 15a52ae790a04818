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

/** What belongs to an operator. Everything else is a user's. */
export interface Ownership {
  /** The keys of the objects that it ships. What they own is the operator's too. */
  objects: ReadonlySet<string>;
  /** The kinds of its default CR. What objects of these kinds own is the operator's, even where a user made them. */
  moduleCrKinds?: readonly GroupKind[];
  /** A label selector for the objects that it makes without an owner reference. */
  operatorMade?: string;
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
    const { labels, namespace = '', ownerReferences = [] } = object.metadata;
    if (this.#ownership.objects.has(objectKey(object)) || this.#isOperatorMade?.(labels)) return 'operator';
    if (ownerReferences.some((owner) => this.#isOperators(owner, namespace))) return 'operator';
    return ownerReferences.length === 0 ? 'user' : undefined;
  }

  async originOf(object: KubeObject, path: readonly KubeObject[] = []): Promise<Origin> {
    const { namespace = '', ownerReferences = [] } = object.metadata;
    const evident = this.evidentOrigin(object);
    if (evident || path.includes(object)) return evident ?? 'user';

    let origin: Origin = 'garbage';
    for (const reference of ownerReferences) {
      const owner = await this.#find(reference, namespace);
      if (owner === 'gone') continue;
      // An owner that cannot be read proves nothing, and the safe guess is a user.
      const above = owner === 'unreadable' ? 'user' : await this.originOf(owner, [...path, object]);
      if (above === 'operator') return above;
      if (above === 'user') origin = above;
    }
    return origin;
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
