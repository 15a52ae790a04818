// A Helm release as Helm stores it: gzipped JSON in a Secret, in base64 twice.
import { gunzipSync, gzipSync } from 'node:zlib';
import { CRDS, SECRETS } from '../api/resources.ts';
import { type KubeObject, type Unstructured, fieldAt, withField } from '../api/object.ts';
import { describeObject } from '../api/describe.ts';
import { parseJson, toJson } from '../base/json.ts';
import { KubeClient } from '../kube/client.ts';
import { HELM_POLICY } from '../protection/retention.ts';
import { readYaml } from '../yaml/read.ts';
import { writeYaml } from '../yaml/write.ts';

// A Secret holds one MiB, and real manifests pack about twenty to one.
const LARGEST_RELEASE = 64 * 2 ** 20;
const SEPARATOR = /^(?=---\s*$)/m;

export interface ReleaseName {
  namespace: string;
  name: string;
}

interface StoredRelease {
  manifest?: string;
  chart?: { metadata?: { name?: string; version?: string }; files?: { name: string; data: string }[] | null };
  config?: Record<string, unknown> | null;
}

export interface HelmRelease {
  chartName: string;
  chartVersion: string;
  /** Those of the chart's crds/, and then those that it rendered. */
  files: { name: string; bytes: Uint8Array }[];
  /** As the user gave them. */
  values?: Record<string, unknown>;
}

/** The metadata of a release's Secrets, newest first. */
export async function revisionsOf(
  client: KubeClient,
  namespace: string,
  name: string,
): Promise<KubeObject[]> {
  const labelSelector = `owner=helm,name=${name}`;
  const { items } = await client.list(SECRETS, { namespace, labelSelector, metadataOnly: true });
  return items.toSorted((a, b) => Number(b.metadata.labels?.version) - Number(a.metadata.labels?.version));
}

/** The Secret of the revision that `helm uninstall` reads. Undefined where the release is not installed. */
export async function lastRevision(
  client: KubeClient,
  namespace: string,
  name: string,
): Promise<KubeObject | undefined> {
  const [last] = await revisionsOf(client, namespace, name);
  return last && last.metadata.labels?.status !== 'uninstalled'
    ? client.get(SECRETS, last.metadata)
    : undefined;
}

// The user's values are in here too, and are often secret. No message may repeat them.
function decode(secret: KubeObject): StoredRelease {
  try {
    const packed = Buffer.from(
      Buffer.from(String(fieldAt(secret, ['data', 'release'])), 'base64').toString(),
      'base64',
    );
    return parseJson(gunzipSync(packed, { maxOutputLength: LARGEST_RELEASE }).toString()) as StoredRelease;
  } catch (error) {
    throw new Error(`${describeObject(secret)} holds no release that Helm 3 or 4 wrote`, { cause: error });
  }
}

/** The CRD in one document of the manifest, if `helm uninstall` would delete it. */
function deletedCrdIn(text: string): Unstructured | undefined {
  if (!text.includes(CRDS.kind)) return undefined;
  const [{ value } = { value: undefined }] = readYaml(text, { uniqueKeys: false });
  const policy = fieldAt(value, ['metadata', 'annotations', HELM_POLICY]);
  const isKept = typeof policy === 'string' && policy.trim().toLowerCase() === 'keep';
  return fieldAt(value, ['kind']) === CRDS.kind && !isKept ? (value as Unstructured) : undefined;
}

/** Helm goes by the stored manifest, and not by the annotations of the live objects. */
export function crdsDeletedWith(secret: KubeObject): string[] {
  const { manifest = '' } = decode(secret);
  return manifest.split(SEPARATOR).flatMap((text) => deletedCrdIn(text)?.metadata.name ?? []);
}

/** The Secret with every CRD of its manifest marked to be kept. All other documents stay as they are. */
export function withCrdsKept<T extends KubeObject>(secret: T): T {
  const release = decode(secret);
  const documents = (release.manifest ?? '').split(SEPARATOR).map((text) => {
    const crd = deletedCrdIn(text);
    if (!crd) return text;
    const kept = withField(crd, ['metadata', 'annotations'], {
      ...crd.metadata.annotations,
      [HELM_POLICY]: 'keep',
    });
    const [heading = ''] = /^(?:(?:---|#).*\n)*/.exec(text) ?? [];
    return heading + writeYaml([kept]);
  });
  const packed = gzipSync(toJson({ ...release, manifest: documents.join('') }), { level: 9 });
  return withField(secret, ['data', 'release'], Buffer.from(packed.toString('base64')).toString('base64'));
}

export function readRelease(secret: KubeObject): HelmRelease {
  const { manifest = '', chart, config } = decode(secret);
  const crds = (chart?.files ?? []).filter(({ name }) => /^crds\/.*\.(ya?ml|json)$/i.test(name));
  const files = [
    ...crds.map(({ name, data }) => ({ name, bytes: Buffer.from(data, 'base64') })),
    { name: 'its manifest', bytes: Buffer.from(manifest) },
  ];
  return {
    chartName: chart?.metadata?.name ?? '',
    chartVersion: chart?.metadata?.version ?? '',
    files: files.filter(({ bytes }) => /^\s*[^\s#-]/m.test(bytes.toString())),
    values: config && Object.keys(config).length > 0 ? config : undefined,
  };
}
