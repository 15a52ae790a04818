// One kind of place that a raw manifest can come from. To add a kind, write a file in this folder and list it in all.ts.
// docs/architecture.md says what else a new link scheme, protocol or template field needs.
// A kind does I/O only through `SourceIo`, so that the contracts can use its validation.
import type { Release } from '../../api/kinds.ts';
import { messageOf } from '../../problems/errors.ts';
import { sentence } from '../../text/wording.ts';
import type { RegistryAddress } from '../references/registry-address.ts';

export interface ManifestSource {
  /** The release's fields for this kind, as one text. Undefined where the release does not use this kind. */
  key(release: Release): string | undefined;
  /** Throws where those fields cannot be used. */
  validate(release: Release, allowHttp: boolean): unknown;
  /** `withManifest` is false where an earlier source has given the manifest, and only the images are needed. */
  fetch(release: Release, io: SourceIo, withManifest: boolean): Promise<Fetched>;
  /** Where the manifest is and which flag to add, if `check` cannot look there with the flags that it has. */
  missingFlagHint?(release: Release, io: SourceIo, hasCluster: boolean): Promise<string | undefined>;
}

export interface Fetched {
  /** `where` is for messages, and holds no credentials. */
  manifest?: { bytes: Uint8Array; where: string };
  images?: string[];
  /** Why the source has no manifest. That is an error only if no other source has one. */
  notFound?: string;
}

export interface SourceIo {
  allowHttp: boolean;
  /** With the credentials of this Secret, where one is named. */
  download(url: URL, secret?: string): Promise<Uint8Array>;
  /** Undefined where the manifest store does not hold it. */
  readStored(digest: string): Promise<Uint8Array | undefined>;
  /** Undefined where none is configured. */
  registry(): Promise<RegistryAddress | undefined>;
  /** Undefined where the registry does not have that version. */
  readComponent(registry: RegistryAddress, request: OcmRequest): Promise<OcmComponent | undefined>;
}

export interface OcmRequest {
  name: string;
  version: string;
  withManifest: boolean;
}

export interface OcmComponent {
  /** The references of its images, as they are after any transfer to another registry. */
  images: string[];
  /** Missing unless `withManifest` was set. */
  rawManifest?: Uint8Array;
}

/** Adds the place and the remedy to any error of `fetch`. */
export async function fetchFrom<T>(where: string, remedy: string, fetch: () => Promise<T>): Promise<T> {
  try {
    return await fetch();
  } catch (error) {
    throw new Error(`cannot fetch ${where}: ${sentence(messageOf(error))} ${remedy}`, { cause: error });
  }
}
