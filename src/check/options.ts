// What `check` is given.
import type { Manifest } from '../api/kinds.ts';
import type { ClusterChoice } from '../problems/command.ts';
import type { ClusterView, Contract, LifecycleView, Settings } from '../rules/contract.ts';
import type { Difference, Write } from './changes.ts';
import type { Contents } from './documents.ts';
import type { Inspection, Rule } from './result.ts';

export type CatalogueView = Pick<LifecycleView, 'kymas' | 'releaseMeta' | 'template'>;

/** A change as a whole: its writes in Modwarden's namespace, and the catalogue before and after them. */
export interface ChangeSet {
  writes: readonly Write[];
  earlier: CatalogueView;
  later: CatalogueView;
  /** The cluster's Manifests. */
  installed: readonly Manifest[];
  hasEarlier: boolean;
  hasCluster: boolean;
}

/** Rules that are not contracts, because they take longer than admission could wait. */
export interface Inspector {
  rules: Rule[];
  inspect(changes: ChangeSet): Promise<Inspection>;
}

export interface CheckOptions {
  contracts: readonly Contract[];
  settings: Settings;
  head: Contents;
  base?: Contents;
  live?: ClusterView;
  inspector?: Inspector;
  /** Judges what the change does to operators, CRDs and claims. It needs a base or a cluster. */
  operators?: { rules: Rule[]; inspect(changed: Difference): Promise<Inspection> };
  /** The flags that chose the live cluster. */
  choice?: ClusterChoice;
}
