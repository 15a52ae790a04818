// From a release to the objects of its raw manifest. Each kind of source is a file in kinds/.
import type { Release } from '../api/kinds.ts';
import { ANNOTATION } from '../api/names.ts';
import type { Unstructured } from '../api/object.ts';
import { digestOf } from '../base/hash.ts';
import { download, type DownloadOptions } from '../http/download.ts';
import { attempt, InputError, messageOf } from '../problems/errors.ts';
import { sentence } from '../text/wording.ts';
import { sourcesOf } from './kinds/all.ts';
import type { Fetched, SourceIo } from './kinds/manifest-source.ts';
import { downloadAs, type Login } from './login.ts';
import { readComponent } from './oci/ocm.ts';
import { parseManifest } from './parse.ts';

const NO_SOURCE =
  'its template has no rawManifest link, and no OCI registry is configured. Add the link, or pass --oci-registry-host.';

export interface RawManifest {
  digest: string;
  bytes: Uint8Array;
  objects: Unstructured[];
  /** The images that its OCM component names. */
  images?: string[];
}

export interface ManifestRequest extends Release {
  /** The stored manifest to use when the sources fail. */
  fallback?: Pick<RawManifest, 'digest' | 'images'>;
  /** The sources are tried only where the store lacks the fallback. */
  prefersFallback?: boolean;
}

export interface FetchSettings extends Pick<DownloadOptions, 'allowHttp' | 'proxies'> {
  store: { read: SourceIo['readStored']; prepare?: (bytes: Uint8Array) => void };
  registry: SourceIo['registry'];
  /** Reads a Secret of Modwarden's namespace. Missing where there is no cluster. */
  login?: (secret: string) => Promise<Login>;
}

export interface FetchOptions extends FetchSettings {
  signal?: AbortSignal;
  /** Saves parsing the same content again. */
  previous?: RawManifest;
}

interface Content extends Pick<RawManifest, 'bytes' | 'images'> {
  where: string;
}

function ioOf(options: FetchOptions): SourceIo {
  return {
    allowHttp: options.allowHttp,
    registry: options.registry,
    async download(url, secret) {
      if (secret === undefined) return download(url, options);
      if (!options.login)
        throw new InputError(`its credentials are in the Secret ${secret}, and no cluster is given`);
      return downloadAs(await options.login(secret), url, options);
    },
    readStored: (digest) => options.store.read(digest),
    readComponent: (registry, request) => readComponent(registry, request, options),
  };
}

/** Tries every source of the release. One that fails is an error, unless a later one gives the manifest. */
async function fromSources(release: Release, io: SourceIo): Promise<Content> {
  const found: Fetched = {};
  let failures: string[] = [];
  for (const source of sourcesOf(release)) {
    const result = await attempt(() => source.fetch(release, io, !found.manifest));
    if (!result.known) {
      failures.push(result.reason);
      continue;
    }
    if (!found.manifest && result.value.manifest) failures = [];
    found.manifest ??= result.value.manifest;
    found.images ??= result.value.images;
    found.notFound ??= result.value.notFound;
  }
  if (failures.length > 0) throw new Error(failures.join(' '));
  if (!found.manifest) throw new Error(found.notFound ?? NO_SOURCE);
  return { ...found.manifest, images: found.images };
}

/** Fetches, verifies and parses a raw manifest. Every error says what to fix. */
export async function fetchManifest(request: ManifestRequest, options: FetchOptions): Promise<RawManifest> {
  const { pin, fallback, prefersFallback } = request;
  const stored = async (): Promise<Content | undefined> => {
    const bytes = fallback && (await options.store.read(fallback.digest));
    return bytes && { bytes, images: fallback?.images, where: 'the installed manifest' };
  };
  const fetched = (): Promise<Content> =>
    fromSources(request, ioOf(options)).catch(
      async (error: unknown) => (await stored()) ?? Promise.reject(error),
    );
  const { bytes, images, where } = (prefersFallback ? await stored() : undefined) ?? (await fetched());
  const digest = digestOf(bytes);
  if (pin !== undefined && digest !== pin) {
    throw new InputError(
      `${where} has the digest ${digest}, but the template pins ${pin}. Restore the file, or correct ${ANNOTATION.manifestDigest}.`,
    );
  }
  if (options.previous?.digest === digest) return { ...options.previous, images };
  if (digest !== fallback?.digest) options.store.prepare?.(bytes);
  // What is installed already must stay readable, or it could not be repaired.
  const maxObjects = digest === fallback?.digest ? Infinity : undefined;
  const objects = await parseManifest(bytes, maxObjects).catch((error: unknown) => {
    throw new InputError(`cannot read ${where}: ${sentence(messageOf(error))} Fix the manifest.`);
  });
  return { digest, bytes, objects, images };
}

/** Where the manifest is and which flag to add, if its preferred source cannot be read with these settings. */
export async function missingFlagHint(
  release: Release,
  settings: FetchSettings,
  hasCluster: boolean,
): Promise<string | undefined> {
  return sourcesOf(release)[0]?.missingFlagHint?.(release, ioOf(settings), hasCluster);
}
