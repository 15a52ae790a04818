// What server-side apply would make of an object, worked out here. The API server does not show a result that is invalid.
import type { FieldPath, KubeObject, Unstructured } from '../../api/object.ts';
import { isRecord, sameJson } from '../../base/json.ts';
import { isVolume } from '../../protection/retention.ts';
import { ownFields } from './field-owners.ts';
import { childSet, type FieldSet, isSameItem, isWholeValue, listKeysOf } from './field-sets.ts';

export interface Merged {
  object: Unstructured;
  /** Where it has what the manifest does not set: other managers' fields, and defaults. */
  foreign: FieldPath[];
}

interface Owners {
  ours?: FieldSet;
  theirs: FieldSet[];
}

class Merger {
  readonly foreign: FieldPath[] = [];

  merge(wanted: unknown, live: unknown, owners: Owners, path: FieldPath): unknown {
    const sets = [...(owners.ours ? [owners.ours] : []), ...owners.theirs];
    if (sets.length > 0 && sets.every(isWholeValue) && !sameJson(wanted, {})) return wanted;
    if (isRecord(wanted) && isRecord(live)) return this.#map(wanted, live, owners, path);
    const keys = listKeysOf(sets);
    return keys && Array.isArray(wanted) && Array.isArray(live)
      ? this.#list(wanted, live, keys, owners, path)
      : wanted;
  }

  #below({ ours, theirs }: Owners, step: string | number, value: unknown): Owners {
    return {
      ours: childSet(ours, step, value),
      theirs: theirs.map((set) => childSet(set, step, value)).filter((set) => set !== undefined),
    };
  }

  /** What stays of a value that the manifest does not have. */
  #rest(live: unknown, owners: Owners, path: FieldPath): unknown {
    if (owners.ours && owners.theirs.length === 0) return undefined;
    if (owners.ours && typeof live === 'object' && !isWholeValue(owners.ours))
      return this.merge(Array.isArray(live) ? [] : {}, live, owners, path);
    this.foreign.push(path);
    return live;
  }

  #map(
    wanted: Record<string, unknown>,
    live: Record<string, unknown>,
    owners: Owners,
    path: FieldPath,
  ): unknown {
    const fields = Object.entries(live).map(([key, value]) => {
      const [below, at] = [this.#below(owners, key, value), [...path, key]];
      return [
        key,
        Object.hasOwn(wanted, key) ? this.merge(wanted[key], value, below, at) : this.#rest(value, below, at),
      ];
    });
    return { ...wanted, ...Object.fromEntries(fields) };
  }

  #list(wanted: unknown[], live: unknown[], keys: string[], owners: Owners, path: FieldPath): unknown[] {
    const items = wanted.map((item, at) => {
      const old = live.find((other) => isSameItem(item, other, keys));
      return old === undefined ? item : this.merge(item, old, this.#below(owners, at, old), [...path, at]);
    });
    for (const item of live.filter((other) => !wanted.some((own) => isSameItem(own, other, keys)))) {
      if (this.#below(owners, items.length, item).ours) continue;
      this.foreign.push([...path, items.length]);
      items.push(item);
    }
    return items;
  }
}

export function mergeWithLive(wanted: Unstructured, live: KubeObject): Merged {
  const others = (live.metadata.managedFields ?? []).filter(({ fieldsV1 }) => fieldsV1 !== ownFields(live));
  const merger = new Merger();
  const owners = {
    ours: ownFields(live),
    theirs: others.map(({ fieldsV1 }) => fieldsV1).filter((set) => set !== undefined),
  };
  const object = merger.merge(wanted, live, owners, []) as Unstructured;
  // These are never given up to make an object valid.
  const isSafe = ([field]: FieldPath): boolean =>
    !['metadata', 'status', 'data', 'binaryData'].includes(String(field));
  return { object, foreign: isVolume(live) ? [] : merger.foreign.filter(isSafe) };
}

/** For each field that validation refused, such as `spec.ports[1].name`, those of the candidates that are nearest to it. */
export function nearestTo(refused: readonly string[], candidates: readonly FieldPath[]): FieldPath[] {
  const nearest = refused.flatMap((field) => {
    const steps = field.split(/[.[\]]+/);
    const shared = candidates.map((path) => {
      const first = path.findIndex((step, at) => String(step) !== steps[at]);
      // A field that is itself refused is nearer than its neighbours.
      return first < 0 ? Infinity : first;
    });
    const most = Math.max(...shared);
    return candidates.filter((_, at) => shared[at] === most);
  });
  return [...new Set(nearest)];
}
