import { type KubeObject, objectKey } from '../api/object.ts';
import { sameJson } from '../base/json.ts';
import type { WatchCache } from '../kube/watch-cache.ts';

/** Tells an edit from a status write. Our own status writes come back as events, and waking on them would defeat any backoff. */
export class EditFilter {
  readonly #seen = new Map<string, unknown>();
  readonly #also: 'finalizers' | 'ownerReferences' | undefined;

  /** `also` is a field that counts besides the spec, the labels and the annotations. */
  constructor(also?: 'finalizers' | 'ownerReferences') {
    this.#also = also;
  }

  /** Takes each watch event, and gives whether more than the status changed. */
  isEdit({ kind, metadata }: KubeObject, exists: boolean): boolean {
    const { namespace, name, uid, generation, labels, annotations } = metadata;
    const key = `${kind}/${namespace}/${name}`;
    const edit = [uid, generation, labels, annotations, this.#also && metadata[this.#also]];
    if (exists && sameJson(edit, this.#seen.get(key))) return false;
    if (exists) this.#seen.set(key, edit);
    else this.#seen.delete(key);
    return true;
  }

  /** For when watch events may have been missed. */
  clear(): void {
    this.#seen.clear();
  }
}

/** Calls back for each object that exists now, and for each later edit or deletion. Returns the function that unsubscribes. */
export function followEdits(
  cache: Pick<WatchCache, 'get' | 'list' | 'subscribe'>,
  onEdit: (object: KubeObject) => void,
): () => void {
  const [edits, known] = [new EditFilter(), new Map<string, KubeObject>()];
  const see = (changed?: KubeObject): void => {
    // A new list does not say what was deleted meanwhile.
    const vanished = (): KubeObject[] => [...known.values()].filter(({ metadata }) => !cache.get(metadata));
    for (const object of changed ? [changed] : [...vanished(), ...cache.list()]) {
      const exists = cache.get(object.metadata) !== undefined;
      if (exists) known.set(objectKey(object), object);
      else known.delete(objectKey(object));
      if (edits.isEdit(object, exists)) onEdit(object);
    }
  };
  see();
  return cache.subscribe(see);
}
