// Reads from one repository of an OCI registry.
import { createHash } from 'node:crypto';
import { fieldAt } from '../api/object.ts';
import type { RegistryAddress } from './registry-address.ts';
import { type Answer, basicAuthorization, bodyOf, type Get } from './web.ts';

const MANIFEST_TYPES = [
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.docker.distribution.manifest.v2+json',
].join();

const DIGEST = /^(?:sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128})$/;

// Digests come from other people's documents and go into URLs.
function checkedDigest(digest: unknown): string {
  if (typeof digest === 'string' && DIGEST.test(digest)) return digest;
  throw new Error(
    `it refers to ${JSON.stringify(digest)?.slice(0, 100)}, which is no SHA-256 or SHA-512 digest`,
  );
}

function verified(content: Buffer, digest: string): Buffer {
  const [algorithm = ''] = digest.split(':');
  const actual = `${algorithm}:${createHash(algorithm).update(content).digest('hex')}`;
  if (actual === digest) return content;
  throw new Error(
    `what the registry sent for ${digest} has the digest ${actual}, so it is damaged or was altered`,
  );
}

export function jsonOf(content: Buffer, what: string): unknown {
  try {
    return JSON.parse(content.toString());
  } catch {
    throw new Error(`${what} is not JSON`);
  }
}

export class Repository {
  readonly #registry: RegistryAddress;
  readonly #name: string;
  readonly #get: Get;
  #authorization: string | undefined;

  constructor(registry: RegistryAddress, name: string, get: Get) {
    this.#registry = registry;
    this.#name = [registry.prefix, name].filter(Boolean).join('/');
    this.#get = get;
  }

  /** Undefined where the registry has no such tag. */
  async tagged(tag: string): Promise<unknown> {
    const answer = await this.#read(`manifests/${encodeURIComponent(tag)}`, MANIFEST_TYPES);
    if (answer.status === 404) return undefined;
    const [content, digest] = [bodyOf(answer), answer.headers['docker-content-digest']];
    return jsonOf(
      digest === undefined ? content : verified(content, checkedDigest(digest)),
      'its OCI manifest',
    );
  }

  async manifest(reference: unknown): Promise<unknown> {
    const digest = checkedDigest(reference);
    return jsonOf(
      verified(bodyOf(await this.#read(`manifests/${digest}`, MANIFEST_TYPES)), digest),
      'its OCI manifest',
    );
  }

  async blob(reference: unknown): Promise<Buffer> {
    const digest = checkedDigest(reference);
    const answer = await this.#read(`blobs/${digest}`, '*/*');
    if (answer.status === 404) throw new Error(`the registry lacks its blob ${digest}`);
    return verified(bodyOf(answer), digest);
  }

  async #read(path: string, accept: string): Promise<Answer> {
    const url = new URL(`/v2/${this.#name}/${path}`, this.#registry.origin);
    const ask = (): Promise<Answer> =>
      this.#get(url, {
        accept,
        ...(this.#authorization !== undefined && { authorization: this.#authorization }),
      });
    const first = await ask();
    // Only the registry itself may say where its credentials go.
    if (first.status !== 401 || first.url.origin !== url.origin) return this.#permitted(first);
    this.#authorization = await this.#answerChallenge(String(first.headers['www-authenticate'] ?? ''));
    return this.#permitted(await ask());
  }

  async #answerChallenge(challenge: string): Promise<string | undefined> {
    const { login } = this.#registry;
    const basic = login === undefined ? undefined : basicAuthorization(login);
    if (!/^bearer\s/i.test(challenge)) return basic;

    const parameter = (name: string): string | undefined =>
      new RegExp(String.raw`[\s,]${name}=(?:"([^"]*)"|([^\s,]*))`, 'i').exec(challenge)?.slice(1).join('');
    const realm = URL.parse(parameter('realm') ?? '');
    if (!realm) throw new Error('the registry asks for a token, and does not say where to get one');
    const service = parameter('service');
    if (service !== undefined) realm.searchParams.set('service', service);
    realm.searchParams.set('scope', `repository:${this.#name}:pull`);
    const answer = this.#permitted(
      await this.#get(realm, basic === undefined ? {} : { authorization: basic }),
    );
    const grant = jsonOf(bodyOf(answer), "the answer of the registry's token service");
    const token = fieldAt(grant, ['token']) || fieldAt(grant, ['access_token']);
    if (typeof token !== 'string') throw new Error("the registry's token service gave no token");
    return `Bearer ${token}`;
  }

  #permitted(answer: Answer): Answer {
    if (answer.status !== 401 && answer.status !== 403) return answer;
    const why = this.#registry.login === undefined ? 'asks for credentials' : 'refuses the credentials';
    throw new Error(`the registry ${why} (${answer.status})`);
  }
}
