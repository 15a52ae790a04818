// The URL paths of the Kubernetes API.
import type { Resource } from '../api/resources.ts';
import { InputError } from '../problems/errors.ts';

export interface ObjectName {
  name: string;
  namespace?: string;
}

function segment(name: string): string {
  // These would address the collection or its parent, and a DELETE there takes everything.
  if (['', '.', '..'].includes(name) || name.includes('/')) {
    throw new InputError(`${JSON.stringify(name)} is not a valid name`);
  }
  return encodeURIComponent(name);
}

export function groupPath({ group, version }: { group: string; version: string }): string {
  return group === '' ? `/api/${segment(version)}` : `/apis/${segment(group)}/${segment(version)}`;
}

export function collectionPath(resource: Resource, namespace?: string): string {
  const scope = resource.namespaced && namespace ? `/namespaces/${segment(namespace)}` : '';
  return `${groupPath(resource)}${scope}/${segment(resource.plural)}`;
}

export function objectPath(
  resource: Resource,
  { namespace, name }: ObjectName,
  subresource?: string,
): string {
  return `${collectionPath(resource, namespace)}/${segment(name)}${subresource ? `/${subresource}` : ''}`;
}
