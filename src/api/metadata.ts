// What is kept of an object among many. Any tenant can make objects, and fill their metadata.
import { digestOf } from '../base/hash.ts';
import { type KubeObject, withoutManagedFields } from './object.ts';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
// Far more than any annotation that is read from a list.
const LONGEST_ANNOTATION = 512;

/** Without the two fields that repeat the whole object and make up most of its size. */
export function withoutApplyMetadata<T extends KubeObject>(object: T): T {
  const { managedFields: _fields, annotations, ...metadata } = object.metadata;
  const { [LAST_APPLIED]: _copy, ...kept } = annotations ?? {};
  return {
    ...object,
    metadata: Object.keys(kept).length > 0 ? { ...metadata, annotations: kept } : metadata,
  };
}

/** Its field managers lose their fields, and a long annotation becomes its digest, which still shows an edit. */
export function withShortMetadata<T extends KubeObject>(object: T): T {
  const metadata = { ...object.metadata };
  const entries = Object.entries(metadata.annotations ?? {});
  const isLong = (value: string): boolean => value.length > LONGEST_ANNOTATION;
  if (entries.some(([, value]) => isLong(value)))
    metadata.annotations = Object.fromEntries(
      entries.map(([key, value]) => [key, isLong(value) ? digestOf(value) : value]),
    );
  if (metadata.managedFields)
    metadata.managedFields = metadata.managedFields.map(({ manager, operation }) => ({ manager, operation }));
  return { ...object, metadata };
}

/** Its type and metadata alone, for keeping many objects in little memory. */
export function headerOf(object: KubeObject): KubeObject {
  const { apiVersion, kind, metadata } = withShortMetadata(withoutManagedFields(object));
  return { apiVersion, kind, metadata };
}
