import { keysOf } from '../../../api/inventory.ts';
import type { Manifest } from '../../../api/kinds.ts';
import { inventoryOf, moduleKinds } from '../../../api/manifest.ts';
import { parseSelector } from '../../../api/selector.ts';
import type { Ownership } from '../../../protection/ownership.ts';

export function makerOf(manifest: Manifest): Ownership {
  const selector = manifest.status?.installed?.operatorMade;
  return {
    objects: keysOf(inventoryOf(manifest)),
    ownerKinds: moduleKinds(manifest),
    operatorMade: selector === undefined ? undefined : parseSelector(selector),
  };
}
