import { keysOf } from '../../../api/inventory.ts';
import type { Manifest } from '../../../api/kinds.ts';
import { moduleOf, neighboursOf, shippedBy } from '../../../api/manifest.ts';
import { refKey } from '../../../api/object.ts';
import type { Target } from '../../../apply/decide/plan.ts';
import type { Claim, Claims } from '../../../apply/decide/sharing.ts';

export interface Holdings {
  /** Missing where its raw manifest is not at hand. */
  installed?: readonly Target[];
  proposed?: readonly Target[];
}

/** Gives the objects of another module. It is asked only where that shares one. */
export type HoldingsOf = (other: Manifest) => Promise<Holdings>;

function byKey(targets: readonly Target[] = []): Map<string, Target> {
  return new Map(targets.map((target) => [refKey(target.ref), target]));
}

/** What other modules say of these objects. */
export async function claimsOn(
  targets: readonly Target[],
  manifest: Manifest,
  all: readonly Manifest[],
  holdingsOf: HoldingsOf,
): Promise<Claims> {
  const wanted = keysOf(targets.map(({ ref }) => ref));
  const claims = new Map<string, Claim[]>();
  for (const other of neighboursOf(manifest, all)) {
    const common = shippedBy(other)
      .map(refKey)
      .filter((key) => wanted.has(key));
    if (common.length === 0) continue;
    const holdings = await holdingsOf(other);
    const [installed, proposed] = [byKey(holdings.installed), byKey(holdings.proposed)];
    for (const key of common) {
      const claim = { module: moduleOf(other), installed: installed.get(key), proposed: proposed.get(key) };
      claims.set(key, [...(claims.get(key) ?? []), claim]);
    }
  }
  return claims;
}
