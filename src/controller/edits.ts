import { sameJson } from '../api/json.ts';
import type { KubeObject } from '../api/object.ts';

/** Tells an edit from a status write. Our own come back as events, and waking on them would defeat any backoff. */
export class Edits {
  readonly #seen = new Map<string, unknown>();
  readonly #also: 'finalizers' | 'ownerReferences' | undefined;

  /** `also` is a field that counts besides the spec, the labels and the annotations. */
  constructor(also?: 'finalizers' | 'ownerReferences') {
    this.#also = also;
  }

  /** Takes each change, and gives whether it is more than one of the status. */
  isEdit({ kind, metadata }: KubeObject, exists: boolean): boolean {
    const { namespace, name, uid, generation, labels, annotations } = metadata;
    const key = `${kind}/${namespace}/${name}`;
    const edit = [uid, generation, labels, annotations, this.#also && metadata[this.#also]];
    if (exists && sameJson(edit, this.#seen.get(key))) return false;
    if (exists) this.#seen.set(key, edit);
    else this.#seen.delete(key);
    return true;
  }

  /** For when anything may have changed unseen. */
  clear(): void {
    this.#seen.clear();
  }
}
