// A control plane may be split among several deployments, each with the Kymas that its selector matches.
import { MODULES_COMPONENT } from '../api/names.ts';
import { parseSelector, type Selector } from '../api/selector.ts';
import { sha256 } from '../base/hash.ts';

/** The name of a shard's Deployment, Service, Lease and webhook configurations. */
export function componentName(kymaSelector: string | undefined): string {
  if (kymaSelector === undefined) return MODULES_COMPONENT;
  return `${MODULES_COMPONENT}-${sha256(kymaSelector).slice(0, 8)}`;
}

export function isComponentName(name: string): boolean {
  return new RegExp(`^${MODULES_COMPONENT}(-[0-9a-f]{8})?$`).test(name);
}

export function shardOf(kymaSelector: string | undefined): Selector {
  return kymaSelector === undefined ? () => true : parseSelector(kymaSelector);
}
