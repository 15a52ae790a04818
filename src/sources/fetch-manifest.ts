// From where a template says that its raw manifest is, to its objects.
import { ANNOTATION } from '../api/names.ts';
import type { Unstructured } from '../api/object.ts';
import { digestOf } from '../base/hash.ts';
import { showLink } from '../http/addresses/web-address.ts';
import { download, type DownloadOptions } from '../http/download.ts';
import { attempt, InputError, messageOf } from '../problems/errors.ts';
import { sentence } from '../text/wording.ts';
import { type OcmComponent, readComponent } from './oci/ocm.ts';
import { parseManifest } from './parse.ts';
import { parseLink } from './references/link.ts';
import { type RegistryAddress, showRegistry } from './references/registry-address.ts';

export interface RawManifest {
  digest: string;
  bytes: Uint8Array;
  objects: Unstructured[];
  /** The images that its OCM component names. */
  images?: string[];
}

export interface ManifestRequest {
  link?: string;
  pin?: string;
  component?: string;
  version?: string;
  /** Content to make do with when the source fails. */
  fallback?: Pick<RawManifest, 'digest' | 'images'>;
  /** The source is asked only where the store lacks the fallback. */
  prefersFallback?: boolean;
}

/** The places that manifests come from. */
export interface FetchSettings extends Pick<DownloadOptions, 'allowHttp' | 'proxies'> {
  store: { read(digest: string): Promise<Uint8Array | undefined> };
  /** Undefined where none is configured. */
  registry(): Promise<RegistryAddress | undefined>;
}

export interface FetchOptions extends FetchSettings {
  signal?: AbortSignal;
  /** Saves parsing the same content again. */
  previous?: RawManifest;
}

interface Content extends Pick<RawManifest, 'bytes' | 'images'> {
  where: string;
}

async function fromLink(link: string, pin: string | undefined, options: FetchOptions): Promise<Uint8Array> {
  try {
    const parsed = parseLink(link, options.allowHttp);
    const digest = parsed.from === 'store' ? parsed.digest : pin;
    const stored = digest === undefined ? undefined : await options.store.read(digest);
    if (stored) return stored;
    if (parsed.from === 'store') throw new InputError('the manifest store does not hold it');
    return await download(parsed.url, options);
  } catch (error) {
    const remedy = "Fix the template's rawManifest link, or its server.";
    throw new Error(`cannot fetch ${showLink(link)}: ${sentence(messageOf(error))} ${remedy}`, {
      cause: error,
    });
  }
}

async function fromRegistry(
  { component: name, version = '' }: ManifestRequest,
  withManifest: boolean,
  options: FetchOptions,
): Promise<{ where: string; component?: OcmComponent } | undefined> {
  const registry = name === undefined ? undefined : await options.registry();
  if (!registry || name === undefined) return undefined;
  const where = `the component ${name}:${version} in ${showRegistry(registry)}`;
  try {
    return { where, component: await readComponent(registry, { name, version, withManifest }, options) };
  } catch (error) {
    const remedy = 'Fix the component, the registry or its credentials.';
    throw new Error(`cannot fetch ${where}: ${sentence(messageOf(error))} ${remedy}`, { cause: error });
  }
}

// The registry is asked even where the link works: only the component says where the images were mirrored to.
async function fetchContent(source: ManifestRequest, options: FetchOptions): Promise<Content> {
  const { link, pin } = source;
  const linked = link === undefined ? undefined : await attempt(() => fromLink(link, pin, options));
  const asked = await attempt(() => fromRegistry(source, !linked?.known, options));
  const failures = linked && !linked.known ? [linked.reason] : [];
  if (!asked.known) throw new Error([...failures, asked.reason].join(' '));

  const { where = '', component } = asked.value ?? {};
  const images = component?.images.length ? component.images : undefined;
  if (linked?.known) return { bytes: linked.value, images, where: showLink(link ?? '') };
  if (component?.rawManifest) return { bytes: component.rawManifest, images, where };
  const lack = asked.value
    ? `cannot fetch ${where}: the registry does not have it. Push it, or correct ocmComponentName or the version.`
    : 'its template has no rawManifest link, and no OCI registry is configured. Add the link, or pass --oci-registry-host.';
  throw new Error(failures[0] ?? lack);
}

/** Fetches, verifies and parses a raw manifest. Every error says what to fix. */
export async function fetchManifest(source: ManifestRequest, options: FetchOptions): Promise<RawManifest> {
  const { pin, fallback, prefersFallback } = source;
  const kept = async (): Promise<Content | undefined> => {
    const bytes = fallback && (await options.store.read(fallback.digest));
    return bytes && { bytes, images: fallback?.images, where: 'the installed manifest' };
  };
  const fetched = (): Promise<Content> =>
    fetchContent(source, options).catch(async (error: unknown) => (await kept()) ?? Promise.reject(error));
  const { bytes, images, where } = (prefersFallback ? await kept() : undefined) ?? (await fetched());
  const digest = digestOf(bytes);
  if (pin !== undefined && digest !== pin) {
    throw new InputError(
      `${where} has the digest ${digest}, but the template pins ${pin}. Restore the file, or correct ${ANNOTATION.manifestDigest}.`,
    );
  }
  if (options.previous?.digest === digest) return { ...options.previous, images };
  const objects = await parseManifest(bytes).catch((error: unknown) => {
    throw new InputError(`cannot read ${where}: ${sentence(messageOf(error))} Fix the manifest.`);
  });
  return { digest, bytes, objects, images };
}
