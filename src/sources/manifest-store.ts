import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import pLimit from 'p-limit';
import { ANNOTATION, LABEL } from '../api/names.ts';
import type { KubeObject } from '../api/object.ts';
import { SECRETS } from '../api/resources.ts';
import { secretBytes } from '../api/secret.ts';
import { digestOf } from '../base/hash.ts';
import { memoizeByObject } from '../base/memoize.ts';
import { MAX_MANIFEST_BYTES } from '../http/download.ts';
import { unless } from '../kube/api-error.ts';
import type { KubeClient } from '../kube/client.ts';

// A Secret holds 1 MiB.
const CHUNK_BYTES = 900 * 1024;
const KEY = 'manifest.yaml.gz';

interface Chunk extends KubeObject {
  type?: string;
  immutable?: boolean;
  data?: Record<string, string>;
}

const packedOf = memoizeByObject((bytes: Uint8Array) => promisify(gzip)(bytes));

function chunkName(digest: string, index: number): string {
  return `modwarden-manifest-${digest.replace(':', '-')}-${index}`;
}

/** `printed` Secrets belong to whoever applies them, perhaps long before their template, and are never swept. */
export async function chunksOf(
  bytes: Uint8Array,
  namespace: string,
  label: 'true' | 'printed',
): Promise<Chunk[]> {
  const digest = digestOf(bytes);
  const packed = await packedOf(bytes);
  const count = Math.ceil(packed.length / CHUNK_BYTES);
  return Array.from({ length: count }, (_, index) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: {
      name: chunkName(digest, index),
      namespace,
      labels: { [LABEL.storedManifest]: label },
      annotations: { [ANNOTATION.manifestDigest]: digest, [ANNOTATION.chunks]: String(count) },
    },
    type: 'modwarden.dev/manifest',
    immutable: true,
    data: { [KEY]: packed.toString('base64', index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES) },
  }));
}

/** Undefined where the manifest is missing, incomplete or damaged. */
export async function readChunks(
  digest: string,
  secretNamed: (name: string) => Promise<Chunk | undefined>,
): Promise<Buffer | undefined> {
  const parts: Buffer[] = [];
  for (let count = 1; parts.length < count;) {
    const chunk = await secretNamed(chunkName(digest, parts.length));
    if (!chunk) return undefined;
    count = Number(chunk.metadata.annotations?.[ANNOTATION.chunks]);
    parts.push(secretBytes(chunk, KEY) ?? Buffer.of());
  }
  const limit = { maxOutputLength: MAX_MANIFEST_BYTES };
  const bytes = await promisify(gunzip)(Buffer.concat(parts), limit).catch(() => undefined);
  return bytes && digestOf(bytes) === digest ? bytes : undefined;
}

/** Raw manifests by digest, gzipped and cut into Secrets: a manifest may itself hold Secrets. */
export class ManifestStore {
  readonly #client: KubeClient;
  readonly #namespace: string;
  readonly #inTurn = pLimit(1);
  /** Those that are being stored, or are about to be referred to. */
  readonly #pinned = new Map<string, { stored: Promise<void>; users: number }>();

  constructor(client: KubeClient, namespace: string) {
    this.#client = client;
    this.#namespace = namespace;
  }

  read(digest: string): Promise<Buffer | undefined> {
    return readChunks(digest, (name) => this.#client.get(SECRETS, { namespace: this.#namespace, name }));
  }

  /** Starts to compress a manifest that will likely be kept. That runs beside whatever this thread does next. */
  prepare(bytes: Uint8Array): void {
    packedOf(bytes).catch(() => {});
  }

  /** Stores a manifest and then runs `refer`. No sweep takes it for unused in between, and none waits for that. */
  async keep<T>(bytes: Uint8Array, refer?: () => Promise<T>): Promise<T | undefined> {
    const digest = digestOf(bytes);
    const store = async (): Promise<void> => {
      if (!(await this.read(digest))) await this.#write(bytes);
    };
    const pin = this.#pinned.get(digest) ?? { stored: this.#inTurn(store), users: 0 };
    this.#pinned.set(digest, pin);
    pin.users++;
    try {
      await pin.stored;
      return await refer?.();
    } finally {
      if (--pin.users === 0) this.#pinned.delete(digest);
    }
  }

  /**
   * Drops every manifest that is not in use, and gives whether it did: one that is younger than `graceMs`, or is being
   * kept just now, is left for a later sweep.
   */
  sweep(inUse: () => Promise<ReadonlySet<string>>, graceMs: number = 0): Promise<boolean> {
    return this.#inTurn(async () => {
      const pinned = new Set(this.#pinned.keys());
      const scope = {
        namespace: this.#namespace,
        labelSelector: `${LABEL.storedManifest}=true`,
        metadataOnly: true,
      };
      const { items } = await this.#client.list(SECRETS, scope);
      const used = await inUse();
      let done = true;
      for (const { metadata } of items) {
        const digest = metadata.annotations?.[ANNOTATION.manifestDigest] ?? '';
        if (used.has(digest)) continue;
        const young = graceMs > 0 && Date.now() - Date.parse(metadata.creationTimestamp ?? '') < graceMs;
        if (young || pinned.has(digest)) done = false;
        else await this.#client.delete(SECRETS, metadata, { uid: metadata.uid });
      }
      return done;
    });
  }

  async #write(bytes: Uint8Array): Promise<void> {
    for (const chunk of await chunksOf(bytes, this.#namespace, 'true')) {
      if (await unless([409], this.#client.create(SECRETS, chunk))) continue;
      // Left by an interrupted write, perhaps of another zlib whose chunks do not fit ours.
      await this.#client.delete(SECRETS, chunk.metadata);
      await this.#client.create(SECRETS, chunk);
    }
  }
}
