import { InputError, messageOf } from '../api/errors.ts';
import { ANNOTATION } from '../api/names.ts';
import type { Unstructured } from '../api/object.ts';
import { sentence } from '../api/wording.ts';
import { digestOf } from './digest.ts';
import { download } from './download.ts';
import { parseLink, showLink } from './link.ts';
import type { ManifestStore } from './manifest-store.ts';
import { parseManifest } from './parse.ts';

export interface RawManifest {
  digest: string;
  bytes: Uint8Array;
  objects: Unstructured[];
}

export interface Source {
  link?: string;
  pin?: string;
  /** Content to make do with when the link fails. */
  fallback?: string;
}

export interface ObtainOptions {
  store: Pick<ManifestStore, 'read'>;
  allowHttp: boolean;
  signal?: AbortSignal;
  /** Saves parsing the same content again. */
  previous?: RawManifest;
}

async function fetchBytes({ link = '', pin, fallback }: Source, options: ObtainOptions): Promise<Uint8Array> {
  const parsed = parseLink(link, options.allowHttp);
  const digest = parsed.from === 'store' ? parsed.digest : pin;
  const stored = digest === undefined ? undefined : await options.store.read(digest);
  if (stored) return stored;
  if (parsed.from === 'store') throw new InputError('the manifest store does not hold it');
  try {
    return await download(parsed.url, options);
  } catch (error) {
    const kept = fallback === undefined ? undefined : await options.store.read(fallback);
    if (kept) return kept;
    throw error;
  }
}

/** Fetches, verifies and parses a raw manifest. Every error says what to fix. */
export async function obtainManifest(source: Source, options: ObtainOptions): Promise<RawManifest> {
  const where = showLink(source.link ?? '');
  const bytes = await fetchBytes(source, options).catch((error: unknown) => {
    const cause = sentence(messageOf(error));
    throw new Error(`cannot fetch ${where}: ${cause} Fix the template's rawManifest link, or its server.`);
  });
  const digest = digestOf(bytes);
  if (source.pin !== undefined && digest !== source.pin) {
    throw new InputError(
      `${where} has the digest ${digest}, but the template pins ${source.pin}. Restore the file, or correct ${ANNOTATION.manifestDigest}.`,
    );
  }
  if (options.previous?.digest === digest) return options.previous;
  const objects = await parseManifest(bytes).catch((error: unknown) => {
    throw new InputError(`cannot read ${where}: ${sentence(messageOf(error))} Fix the manifest.`);
  });
  return { digest, bytes, objects };
}
