import { faultOf } from '../../api/invalid.ts';
import { readKyma } from '../../api/kinds.ts';
import type { KubeObject } from '../../api/object.ts';
import type { SeenEntry } from './decide/plan.ts';

/**
 * Remembers each entry as the watch last showed it. A reconciliation sees only the latest Kyma, and would miss a
 * `managed: false` or a policy that was set just before the entry was taken out.
 */
export class SeenEntries {
  readonly #entries = new Map<string | undefined, Map<string, SeenEntry>>();

  see(kyma: KubeObject, exists: boolean): void {
    const { uid } = kyma.metadata;
    const entries = this.#entries.get(uid) ?? new Map<string, SeenEntry>();
    const read = readKyma(kyma);
    for (const { name, managed, customResourcePolicy } of read.spec?.modules ?? []) {
      // A policy that cannot be read is not the default one.
      const isUnreadable = faultOf(read) !== undefined && customResourcePolicy === undefined;
      entries.set(name, isUnreadable ? { managed } : { managed, customResourcePolicy });
    }
    if (exists) this.#entries.set(uid, entries);
    else this.#entries.delete(uid);
  }

  /** Gives those of the installed modules, and forgets the others. */
  among(kyma: KubeObject, installed: readonly string[]): Map<string, SeenEntry> {
    const entries = this.#entries.get(kyma.metadata.uid) ?? new Map<string, SeenEntry>();
    for (const name of entries.keys()) if (!installed.includes(name)) entries.delete(name);
    return new Map(entries);
  }
}
