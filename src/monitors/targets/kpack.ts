// The kinds of kpack that monitors write to. Their CRDs have no schema, so any field may be missing or of any type.
import { describeObject } from '../../api/describe.ts';
import { fieldAt, type KubeObject } from '../../api/object.ts';
import type { Resource } from '../../api/resources.ts';
import type { ParsedMonitor } from '../sources/source.ts';
import { PollError } from '../spec/monitor.ts';

function resource(kind: string, namespaced: boolean): Resource {
  return { group: 'kpack.io', version: 'v1alpha2', kind, plural: `${kind.toLowerCase()}s`, namespaced };
}

export const CLUSTER_STORES = resource('ClusterStore', false);
export const CLUSTER_STACKS = resource('ClusterStack', false);
export const IMAGES = resource('Image', true);

export function imageSource(name: string): Pick<ParsedMonitor, 'target' | 'fields'> {
  return {
    target: { resource: IMAGES, name, path: ['spec', 'image'] },
    fields: [{ id: 'source', description: 'spec.source' }],
  };
}

/** An Image has one kind of source, and replacing another would lose what its author wrote. */
export function sourcePatch(image: KubeObject, kind: 'git' | 'blob', fields: object): object {
  const other = ['git', 'blob', 'registry'].find(
    (name) => name !== kind && fieldAt(image, ['spec', 'source', name]),
  );
  if (other === undefined) return { source: { [kind]: fields } };
  const message = `${describeObject(image)} builds from spec.source.${other}.`;
  throw new PollError('TargetUnfit', message, `Change that to spec.source.${kind}, or delete this monitor.`);
}
