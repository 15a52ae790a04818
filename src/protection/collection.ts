// What Kubernetes' garbage collector would do after a deletion.
import { isTerminating, type KubeObject } from '../api/object.ts';
import { groupBy } from '../base/collections.ts';
import { isVolume } from './retention.ts';
import type { Survey, Uid } from './survey.ts';

export interface Collected {
  object: KubeObject;
  /** The deleted objects that it goes with. */
  after: KubeObject[];
}

export interface Detachment {
  object: KubeObject;
  /** The UIDs of the owners that it must lose, or it would be collected. */
  owners: string[];
  why: string;
}

/** Why an object is taken from its owners instead of being collected, if it is. */
type WhySpared = (object: KubeObject) => string | undefined;

export class Collection {
  readonly collected: Collected[] = [];
  readonly detachments: Detachment[] = [];
  readonly #survey: Survey;
  readonly #whySpared: WhySpared;
  readonly #known: Map<Uid, KubeObject>;
  readonly #dependents: Map<Uid, { object: KubeObject }[]>;
  /** For each object that goes, the deleted objects that it goes with. */
  readonly #causes = new Map<Uid, KubeObject[]>();
  readonly #spared = new Set<Uid>();

  constructor(survey: Survey, whySpared: WhySpared = () => undefined) {
    const { bystanders, nearby, going } = survey;
    const searched = new Set([...nearby, ...going]);
    this.#survey = survey;
    this.#whySpared = (object) => (searched.has(object) ? whySpared(object) : undefined);
    this.#known = new Map([...bystanders, ...searched].map((object) => [object.metadata.uid, object]));
    const links = [...this.#known.values()].flatMap((object) =>
      this.#ownersOf(object).map((owner) => ({ owner, object })),
    );
    this.#dependents = groupBy(links, ({ owner }) => owner);
  }

  takes({ metadata }: KubeObject): boolean {
    return this.#causes.has(metadata.uid);
  }

  /** Deletes these objects. */
  delete(objects: readonly KubeObject[]): this {
    for (const object of objects) this.#causes.set(object.metadata.uid, [object]);
    this.#collectAfter(objects);
    return this;
  }

  /** Deletes a CRD or a Namespace, which takes its contents along whoever owns them. */
  deleteWith(container: KubeObject, contents: readonly KubeObject[]): void {
    const rest = contents.filter((object) => !this.takes(object));
    for (const object of rest) this.#collect(object, [container]);
    this.delete([container]).#collectAfter(rest);
  }

  #ownersOf({ metadata }: KubeObject): string[] {
    const set = this.#survey.statefulSets.get(metadata.uid)?.metadata.uid;
    return [...new Set([...(metadata.ownerReferences ?? []).map(({ uid }) => uid), ...(set ? [set] : [])])];
  }

  // An owner that is terminating, or is garbage itself, will not be there to keep anything.
  #isLeaving(uid: string, path: readonly string[] = []): boolean {
    if (this.#causes.has(uid) || this.#survey.gone.has(uid)) return true;
    const owner = this.#known.get(uid);
    if (!owner || this.#spared.has(uid) || path.includes(uid)) return false;
    const above = this.#ownersOf(owner);
    const isGarbage =
      above.length > 0 &&
      above.every((other) => !this.#causes.has(other) && this.#isLeaving(other, [...path, uid]));
    return isTerminating(owner) || isGarbage;
  }

  #collect(object: KubeObject, after: KubeObject[]): void {
    this.#causes.set(object.metadata.uid, after);
    this.collected.push({ object, after });
  }

  #collectAfter(deleted: readonly KubeObject[]): void {
    const queue = [...deleted];
    for (const { metadata } of queue) {
      for (const { object } of this.#dependents.get(metadata.uid) ?? []) {
        const { uid } = object.metadata;
        const owners = this.#ownersOf(object);
        if (this.takes(object) || this.#spared.has(uid) || !owners.every((owner) => this.#isLeaving(owner)))
          continue;
        // A StatefulSet's controller would make itself the owner again.
        const why = this.#survey.statefulSets.has(uid) ? undefined : this.#whySpared(object);
        if (why === undefined) {
          this.#collect(object, [...new Set(owners.flatMap((owner) => this.#causes.get(owner) ?? []))]);
          queue.push(object);
        } else {
          this.#spared.add(uid);
          this.detachments.push({ object, owners, why });
        }
      }
    }
  }
}

/** The claims and volumes that are collected if someone deletes these objects by hand, which spares nothing. */
export function volumesLostWith(objects: readonly KubeObject[], survey: Survey): KubeObject[] {
  const { collected } = new Collection(survey).delete(objects);
  return collected.map(({ object }) => object).filter((object) => isVolume(object) && !isTerminating(object));
}
