// Fields that a manifest leaves for another controller to fill. Applying them would undo that work.
import { isCrd, isHook } from '../../api/inventory.ts';
import {
  fieldAt,
  type FieldPath,
  kindKey,
  kindOf,
  type KubeObject,
  listAt,
  type Unstructured,
  withField,
} from '../../api/object.ts';
import { isRecord } from '../../base/json.ts';

const INJECTION = /^(cert-manager\.io\/inject-|service\.(alpha|beta)\.openshift\.io\/inject-cabundle)/;

function bundlePaths(object: Unstructured): FieldPath[] {
  if (isCrd(kindOf(object))) return [['spec', 'conversion', 'webhook', 'clientConfig', 'caBundle']];
  if (!isHook(kindOf(object))) return [];
  const hooks = listAt(object, ['webhooks']).map((_, index) => ['webhooks', index, 'clientConfig']);
  return [['spec'], ...hooks].map((holder) => [...holder, 'caBundle']);
}

function isCertificate(bundle: unknown): boolean {
  return typeof bundle === 'string' && Buffer.from(bundle, 'base64').includes('-----BEGIN CERTIFICATE-----');
}

export function withoutPlaceholders(object: Unstructured): Unstructured {
  const aggregated = object.kind === 'ClusterRole' && isRecord(object.aggregationRule);
  const injected = Object.keys(object.metadata.annotations ?? {}).some((key) => INJECTION.test(key));
  const bundles = bundlePaths(object).filter((path) => {
    const bundle = fieldAt(object, path);
    return bundle !== undefined && (injected || !isCertificate(bundle));
  });
  const paths = aggregated ? [...bundles, ['rules']] : bundles;
  return paths.reduce((rest, path) => withField(rest, path, undefined), object);
}

/** The empty values of a Secret. They cannot just be left out: a TLS Secret is not created without its keys. */
export function emptySecretKeys(object: Unstructured): [string, string][] {
  if (kindKey(kindOf(object)) !== 'Secret') return [];
  return ['data', 'stringData'].flatMap((field) => {
    const values = object[field];
    return Object.entries(isRecord(values) ? values : {})
      .filter(([, value]) => value === '')
      .map(([key]): [string, string] => [field, key]);
  });
}

/** Fills the empty keys with the live values. It gets the live resourceVersion, so that no newer value is undone. */
export function keepingValuesOf(live: KubeObject | undefined, object: Unstructured): Unstructured {
  return emptySecretKeys(object)
    .filter(([, key]) => fieldAt(live, ['data', key]))
    .reduce((rest, [field, key]) => {
      const { data, metadata, ...others } = withField(rest, [field, key], undefined);
      const kept = { ...(isRecord(data) && data), [key]: fieldAt(live, ['data', key]) };
      const resourceVersion = live?.metadata.resourceVersion;
      return { ...others, data: kept, metadata: { ...metadata, resourceVersion } };
    }, object);
}
