// Components of the Open Component Model, laid out in an OCI registry as Lifecycle Manager expects them.
import { fieldAt, listAt } from '../../api/object.ts';
import { type DownloadOptions, withDownloads } from '../../http/download.ts';
import { messageOf } from '../../problems/errors.ts';
import { decodeText, readYaml } from '../../yaml/read.ts';
import type { OcmComponent, OcmRequest } from '../kinds/manifest-source.ts';
import type { RegistryAddress } from '../references/registry-address.ts';
import { fileOfLayer } from './layer.ts';
import { jsonOf, NoSuchRepository, Repository } from './repository.ts';

// A descriptor is parsed beside admission. Real ones have a few kilobytes.
const MAX_DESCRIPTOR_BYTES = 1024 * 1024;

async function readDescriptor(repository: Repository, tagged: unknown): Promise<unknown> {
  const listed = listAt(tagged, ['manifests']);
  const entry =
    listed.find((m) => fieldAt(m, ['annotations', 'software.ocm.descriptor']) === 'true') ?? listed[0];
  const manifest = entry === undefined ? tagged : await repository.manifest(fieldAt(entry, ['digest']));
  const config = jsonOf(await repository.blob(fieldAt(manifest, ['config', 'digest'])), 'its OCI config');
  const layer = fieldAt(config, ['componentDescriptorLayer', 'digest']);
  if (layer === undefined) throw new Error('what the registry has under that name is no OCM component');

  const file = await fileOfLayer(await repository.blob(layer));
  if (file.length > MAX_DESCRIPTOR_BYTES) throw new Error('its descriptor is larger than the limit of 1 MiB');
  try {
    return readYaml(decodeText(file))[0]?.value;
  } catch (error) {
    throw new Error(`its descriptor cannot be read: ${messageOf(error)}`, { cause: error });
  }
}

// A type may carry a version, as in localBlob/v1.
function accessType(resource: unknown): string {
  const type = fieldAt(resource, ['access', 'type']);
  return typeof type === 'string' ? type.replace(/\/.*/, '') : 'missing';
}

function imagesOf(resources: readonly unknown[]): string[] {
  return resources
    .filter((resource) => /^oci(Artifact|Image|Registry)$/i.test(accessType(resource)))
    .map((resource) => fieldAt(resource, ['access', 'imageReference']))
    .filter((reference) => typeof reference === 'string');
}

/** Undefined where it has no resource of that name. */
async function readResource(
  repository: Repository,
  resources: readonly unknown[],
  name: string,
): Promise<Buffer | undefined> {
  const resource = resources.find((candidate) => fieldAt(candidate, ['name']) === name);
  if (resource === undefined) return undefined;
  if (!/^local(Oci)?Blob$/i.test(accessType(resource))) {
    throw new Error(`the access type of its ${name} is ${accessType(resource)}, and must be localBlob`);
  }
  const digest = fieldAt(resource, ['access', 'localReference']) ?? fieldAt(resource, ['access', 'digest']);
  return fileOfLayer(await repository.blob(digest));
}

async function readRawManifest(repository: Repository, resources: readonly unknown[]): Promise<Buffer> {
  const file = await readResource(repository, resources, 'raw-manifest');
  if (!file) throw new Error('it has no resource named raw-manifest');
  return file;
}

async function resourcesOf(repository: Repository, version: string): Promise<unknown[] | undefined> {
  // A tag cannot hold a plus, so OCM spells it out.
  const tagged = await repository.tagged(version.replace('+', '.build-'));
  if (tagged === undefined) return undefined;
  const descriptor = await readDescriptor(repository, tagged);
  // Schema v2 has them in the first place, and v3alpha1 in the second.
  return [...listAt(descriptor, ['component', 'resources']), ...listAt(descriptor, ['spec', 'resources'])];
}

/** The three files that modulectl packs, of which two may be left out. */
export async function filesOfComponent(
  repository: Repository,
  version: string,
): Promise<{ rawManifest: Buffer; defaultCr?: Buffer; template?: Buffer }> {
  const resources = await resourcesOf(repository, version);
  if (!resources) throw new Error('the registry lists it, but does not have it');
  return {
    rawManifest: await readRawManifest(repository, resources),
    defaultCr: await readResource(repository, resources, 'default-cr'),
    template: await readResource(repository, resources, 'moduletemplate'),
  };
}

/** Undefined where the registry does not have that version. Every blob is verified against its digest. */
export function readComponent(
  registry: RegistryAddress,
  { name, version, withManifest }: OcmRequest,
  options: DownloadOptions,
): Promise<OcmComponent | undefined> {
  // An http:// registry is the admin's own explicit choice.
  const allowHttp = options.allowHttp || registry.origin.protocol === 'http:';
  return withDownloads({ ...options, allowHttp }, async (get) => {
    const repository = new Repository(registry, `component-descriptors/${name}`, get);
    const resources = await resourcesOf(repository, version).catch((error: unknown) =>
      error instanceof NoSuchRepository && !withManifest ? undefined : Promise.reject(error),
    );
    if (!resources) return undefined;
    const rawManifest = withManifest ? await readRawManifest(repository, resources) : undefined;
    return { images: imagesOf(resources), rawManifest };
  });
}
