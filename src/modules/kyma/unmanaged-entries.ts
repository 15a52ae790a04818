import { decodeKyma } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/object.ts';

/**
 * Remembers each `managed: false` that the watch showed. A reconciliation sees only the latest Kyma, and an entry that was
 * unmanaged and at once taken out would look to it like one that was disabled.
 */
export class UnmanagedEntries {
  readonly #modules = new Map<string | undefined, Set<string>>();

  see(kyma: KubeObject, exists: boolean): void {
    const { uid } = kyma.metadata;
    const modules = this.#modules.get(uid) ?? new Set();
    for (const { name, managed } of decodeKyma(kyma).spec?.modules ?? []) {
      if (managed === false) modules.add(name);
      else modules.delete(name);
    }
    if (exists && modules.size > 0) this.#modules.set(uid, modules);
    else this.#modules.delete(uid);
  }

  /** Gives those of them that are installed, and forgets the others. */
  among(kyma: KubeObject, installed: readonly string[]): Set<string> {
    const modules = this.#modules.get(kyma.metadata.uid) ?? new Set<string>();
    for (const name of modules) if (!installed.includes(name)) modules.delete(name);
    return new Set(modules);
  }
}
