// The operators of files, or of a cluster that the files are applied to, as their contracts read them.
import {
  fieldAt,
  kindOf,
  type KubeObject,
  objectKey,
  type ObjectRef,
  refOf,
  sameKind,
  withField,
} from '../../api/object.ts';
import type { ListPage } from '../../api/reader.ts';
import type { Crd } from '../../api/resources.ts';
import { validateAgainstCrd } from '../../apply/schema/crd-fit.ts';
import { groupBy } from '../../base/collections.ts';
import { sameJson } from '../../base/json.ts';
import { discoverOperators, type OperatorMap } from '../../protection/operators/discover.ts';
import { type CrdFact, type Fact, factOf, factsAmong, isFactKind } from '../../protection/operators/facts.ts';
import type { Installer } from '../../protection/operators/installer.ts';
import type { OperatorReader } from '../../protection/operators/use.ts';
import type { Document } from '../documents.ts';
import { FileState } from '../file-state.ts';
import { appliedOver } from '../file-view.ts';

export interface LiveOperators {
  facts: readonly Fact[];
  reader: Pick<OperatorReader, 'get' | 'pages'>;
}

export interface OperatorState {
  head: readonly Document[];
  base: readonly Document[];
  /** Those that the files no longer have, and that their installer would delete. */
  deleted: readonly Document[];
  live?: LiveOperators;
}

const [LONG_AGO, FAR_AHEAD] = ['1970-01-01T00:00:00Z', '9999-01-01T00:00:00Z'];

function factIn({ object, file }: Document, creationTimestamp: string, installer?: Installer): Fact {
  const fact = factOf(object);
  return {
    ...fact,
    file,
    installer: installer ?? fact.installer,
    metadata: { ...fact.metadata, creationTimestamp },
  };
}

/** The same object, where one of the two may leave its namespace to whoever applies it. */
function mayBe(inFile: KubeObject, other: KubeObject): boolean {
  const [a, b] = [refOf(inFile), refOf(other)];
  return a.name === b.name && sameKind(a, b) && (a.namespace === '' || a.namespace === b.namespace);
}

/** A change is applied before anything is pruned, so at first it has the facts of both sides. */
export class FileOperators implements OperatorReader {
  readonly #state: OperatorState;
  readonly #files: FileState;
  readonly #facts = new Map<string, Fact>();
  #map: OperatorMap | undefined;
  /** Set when a kind was listed that may have objects outside the files. */
  wasPartial = false;

  constructor(state: OperatorState) {
    this.#state = state;
    this.#files = new FileState(
      state.head.map(({ object }) => object),
      '',
    );
    for (const fact of state.live?.facts ?? []) this.#facts.set(objectKey(fact), fact);
    for (const document of state.live ? [] : state.base) this.#apply(document, LONG_AGO);
    for (const document of state.head) this.#apply(document, FAR_AHEAD);
  }

  #apply(document: Document, createdAt: string): void {
    if (!isFactKind(document.object)) return;
    const object = this.placed(document.object);
    const before = this.#facts.get(objectKey(object));
    const fact = factIn(
      { ...document, object },
      before?.metadata.creationTimestamp ?? createdAt,
      before?.installer,
    );
    this.#facts.set(objectKey(object), this.#state.live ? appliedOver(fact, before) : fact);
  }

  /** The object in the namespace in which the cluster has it, where the file names none and only one fits. */
  placed(object: KubeObject): KubeObject {
    if (object.metadata.namespace !== undefined) return object;
    const [one, ...more] = this.#state.live?.facts.filter((fact) => mayBe(object, fact)) ?? [];
    return one && more.length === 0
      ? withField(object, ['metadata', 'namespace'], one.metadata.namespace)
      : object;
  }

  fact(object: KubeObject): Fact | undefined {
    return this.#facts.get(objectKey(object));
  }

  forget(object: KubeObject): void {
    if (this.#facts.delete(objectKey(object))) this.#map = undefined;
  }

  async map(): Promise<OperatorMap> {
    return (this.#map ??= discoverOperators(factsAmong([...this.#facts.values()])));
  }

  async get(ref: ObjectRef): Promise<KubeObject | undefined> {
    return (await this.#state.live?.reader.get(ref)) ?? this.#files.find(ref);
  }

  async *pages(crd: Crd, options: { namespace?: string; whole?: boolean } = {}): AsyncGenerator<ListPage> {
    const { live, deleted } = this.#state;
    const kind = { group: crd.spec.group, kind: crd.spec.names.kind };
    const inFiles = this.#files.list(kind);
    const isWanted = ({ metadata }: KubeObject): boolean =>
      !options.namespace || (metadata.namespace ?? options.namespace) === options.namespace;
    const installed = live?.facts.find((fact) => objectKey(fact) === objectKey(crd)) as CrdFact | undefined;
    this.wasPartial ||= !live;
    yield { objects: inFiles.filter(isWanted), isLast: !installed };
    if (!live || !installed) return;
    const going = deleted.map(({ object }) => object).filter((object) => sameKind(kindOf(object), kind));
    const known = groupBy([...inFiles, ...going], ({ metadata }) => metadata.name);
    for await (const { objects, isLast } of live.reader.pages(installed, options))
      yield {
        objects: objects.filter(
          (object) => !known.get(object.metadata.name)?.some((other) => mayBe(other, object)),
        ),
        isLast,
      };
  }

  async isUpgrading(workload: Fact): Promise<boolean> {
    const [before, after] = [this.#state.base, this.#state.head].map(
      (side) => side.find(({ object }) => mayBe(object, workload))?.object,
    );
    return (
      after !== undefined &&
      !sameJson(fieldAt(before, ['spec', 'template']), fieldAt(after, ['spec', 'template']))
    );
  }

  async settle(): Promise<void> {}

  crdsDeletedWith(): string[] {
    throw new Error('files hold no Helm release');
  }

  async misfits(crd: Crd, objects: readonly KubeObject[]): Promise<(string | undefined)[]> {
    return validateAgainstCrd({ crd, objects, stored: true, lenient: true }).map((error) => error?.message);
  }
}
