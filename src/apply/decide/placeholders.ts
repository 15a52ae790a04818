// Fields that a manifest leaves for another controller to fill. Applying them would undo that work.
import { isCrd, isHook } from '../../api/inventory.ts';
import { ANNOTATION } from '../../api/names.ts';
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
import { emptyKeysOf } from '../../protection/retention.ts';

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

/** Server-side apply cannot track `stringData`: it would never drop a key of it, or see one edited. */
export function withoutStringData(object: Unstructured): Unstructured {
  const { stringData, data, ...rest } = object;
  if (kindKey(kindOf(object)) !== 'Secret' || !isRecord(stringData)) return object;
  // Any other value is for the API server to refuse.
  if (!Object.values(stringData).every((text) => typeof text === 'string')) return object;
  const encoded = Object.entries(stringData).map(([key, text]) => [
    key,
    Buffer.from(String(text)).toString('base64'),
  ]);
  return { ...rest, data: { ...(isRecord(data) && data), ...Object.fromEntries(encoded) } };
}

/** The keys that the manifest leaves empty, and that have a value. They cannot just be left out: a TLS Secret needs its keys. */
export function filledPlaceholders(live: KubeObject | undefined, object: Unstructured): string[] {
  return emptyKeysOf(object).filter((key) => fieldAt(live, ['data', key]));
}

const KEEP = ['metadata', 'annotations', ANNOTATION.keep];

/** Whether what is sent depends on the live object. */
export function hasPlaceholders(object: Unstructured): boolean {
  return emptyKeysOf(object).length > 0 || fieldAt(object, KEEP) === 'false';
}

/**
 * Takes the live values for the empty keys, and a live wish to keep the object. It gets the live resourceVersion, so that
 * no newer value is undone.
 */
export function keepingValuesOf(live: KubeObject | undefined, object: Unstructured): Unstructured {
  const keys = filledPlaceholders(live, object).map((key): FieldPath => ['data', key]);
  const isOverruled = fieldAt(object, KEEP) === 'false' && fieldAt(live, KEEP) === 'true';
  const paths = isOverruled ? [...keys, KEEP] : keys;
  if (paths.length === 0) return object;
  return [...paths, ['metadata', 'resourceVersion']].reduce(
    (rest, path) => withField(rest, path, fieldAt(live, path)),
    object,
  );
}
