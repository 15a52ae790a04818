// Reads from one repository of an OCI registry.
import { createHash } from 'node:crypto';
import { fieldAt, listAt } from '../../api/object.ts';
import { digestOf } from '../../base/hash.ts';
import { isRecord } from '../../base/json.ts';
import { basicAuthorization, bodyOf, FORM, type HttpGet, type HttpResponse } from '../../http/exchange.ts';
import type { RegistryAddress } from '../references/registry-address.ts';

// All four by name: asked for anything, a registry may hide an index, or convert a list and give another digest.
const MANIFEST_TYPES = [
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.docker.distribution.manifest.v2+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
].join();

// Some registries refuse a larger page.
const TAGS_A_PAGE = 100;
const MAX_PAGES = 500;
const MAX_TAGS = 100_000;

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

export class NoSuchRepository extends Error {
  constructor() {
    super('the registry has no such repository, or shows it only with other credentials (401)');
  }
}

export class Repository {
  readonly #registry: RegistryAddress;
  readonly #name: string;
  readonly #get: HttpGet;
  #credentials: Record<string, string> = {};

  constructor(registry: RegistryAddress, name: string, get: HttpGet) {
    this.#registry = registry;
    this.#name = [registry.prefix, name].filter(Boolean).join('/');
    this.#get = get;
    if (registry.token !== undefined && registry.login === undefined)
      this.#credentials = { authorization: `Bearer ${registry.token}` };
  }

  /** Undefined where the registry has no such tag. */
  async tagged(tag: string): Promise<unknown> {
    const response = await this.#read(`manifests/${encodeURIComponent(tag)}`, MANIFEST_TYPES);
    if (response.status === 404) return undefined;
    const [content, digest] = [bodyOf(response), response.headers['docker-content-digest']];
    return jsonOf(
      digest === undefined ? content : verified(content, checkedDigest(digest)),
      'its OCI manifest',
    );
  }

  /** By HEAD, which does not count against a registry's pull limit. */
  async digestOf(tag: string): Promise<string> {
    const path = `manifests/${encodeURIComponent(tag)}`;
    const head = await this.#read(path, MANIFEST_TYPES, 'HEAD');
    if (head.status === 404) throw new Error('the registry has no such repository or tag (404)');
    if (head.status !== 405) bodyOf(head);
    const stated = head.headers['docker-content-digest'];
    if (head.status === 200 && stated !== undefined) return checkedDigest(stated);
    const content = bodyOf(await this.#read(path, MANIFEST_TYPES));
    if (fieldAt(jsonOf(content, 'its OCI manifest'), ['schemaVersion']) !== 2)
      throw new Error('the answer is no OCI manifest');
    return digestOf(content);
  }

  /** Of an index, those of the image for linux/amd64, or else of its first. */
  async labelsOf(digest: string): Promise<Record<string, unknown>> {
    const top = await this.manifest(digest);
    const images = listAt(top, ['manifests']);
    const platform = (image: unknown): string =>
      ['os', 'architecture'].map((key) => fieldAt(image, ['platform', key])).join('/');
    const chosen = images.find((image) => platform(image) === 'linux/amd64') ?? images[0];
    const manifest = chosen === undefined ? top : await this.manifest(fieldAt(chosen, ['digest']));
    const config = jsonOf(await this.blob(fieldAt(manifest, ['config', 'digest'])), 'its OCI config');
    const labels = fieldAt(config, ['config', 'Labels']);
    return isRecord(labels) ? labels : {};
  }

  async tags(): Promise<string[]> {
    const tags = new Set<string>();
    let path = `tags/list?n=${TAGS_A_PAGE}`;
    for (let pages = 0; pages < MAX_PAGES && tags.size <= MAX_TAGS; pages++) {
      const response = await this.#read(path, 'application/json');
      if (response.status === 404) throw new Error('the registry has no such repository (404)');
      const [page, known] = [listAt(jsonOf(bodyOf(response), 'its list of tags'), ['tags']), tags.size];
      for (const tag of page) if (typeof tag === 'string' && tag.length <= 128) tags.add(tag);
      const [, link] = /<([^<>]+)>[^<>]*?rel="?next/.exec(String(response.headers.link)) ?? [];
      if (link === undefined) return [...tags];
      const next = new URL(link, response.url);
      if (page.length > 0 && tags.size === known) throw new Error('its pages of tags lead in a circle');
      // A registry behind a gateway may name its inner address, and only this one is given the credentials.
      path = next.pathname.replace(/^\/+/, '/') + next.search;
    }
    throw new Error(`it has more than ${MAX_TAGS} tags or ${MAX_PAGES} pages of them`);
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
    const response = await this.#read(`blobs/${digest}`, '*/*');
    if (response.status === 404) throw new Error(`the registry lacks its blob ${digest}`);
    return verified(bodyOf(response), digest);
  }

  async #read(path: string, accept: string, method?: 'HEAD'): Promise<HttpResponse> {
    const url = new URL(path, new URL(`/v2/${this.#name}/`, this.#registry.origin));
    const send = (): Promise<HttpResponse> => this.#get(url, { accept, ...this.#credentials }, method);
    const first = await send();
    // Only the registry itself may say where its credentials go.
    if (first.status !== 401 || first.url.origin !== url.origin) return this.#permitted(first);
    this.#credentials = await this.#answerChallenge(String(first.headers['www-authenticate'] ?? ''));
    const second = await send();
    // Docker Hub hands out a token for any name, and then answers 401 where other registries answer 404.
    if (second.status === 401 && String(second.headers['www-authenticate']).includes('insufficient_scope'))
      throw new NoSuchRepository();
    return this.#permitted(second);
  }

  async #answerChallenge(challenge: string): Promise<Record<string, string>> {
    const { login, identityToken } = this.#registry;
    const basic: Record<string, string> =
      login === undefined ? {} : { authorization: basicAuthorization(login) };
    if (!/^bearer\s/i.test(challenge)) return basic;

    const parameter = (name: string): string | undefined =>
      new RegExp(String.raw`[\s,]${name}=(?:"([^"]*)"|([^\s,]*))`, 'i').exec(challenge)?.slice(1).join('');
    const realm = URL.parse(parameter('realm') ?? '');
    if (!realm) throw new Error('the registry asks for a token, and does not say where to get one');
    const service = parameter('service');
    if (service !== undefined) realm.searchParams.set('service', service);
    // A mirror may know the repository under another name.
    for (const scope of (parameter('scope') || `repository:${this.#name}:pull`).split(' '))
      realm.searchParams.append('scope', scope);
    const response = this.#permitted(
      await (identityToken === undefined ? this.#get(realm, basic) : this.#refresh(realm, identityToken)),
    );
    const grant = jsonOf(bodyOf(response), "the answer of the registry's token service");
    const token = fieldAt(grant, ['token']) || fieldAt(grant, ['access_token']);
    if (typeof token !== 'string') throw new Error("the registry's token service gave no token");
    return { authorization: `Bearer ${token}` };
  }

  #refresh(realm: URL, token: string): Promise<HttpResponse> {
    const { searchParams: asked } = realm;
    const form = new URLSearchParams({
      grant_type: 'refresh_token',
      client_id: 'modwarden',
      service: asked.get('service') ?? '',
      scope: asked.getAll('scope').join(' '),
      refresh_token: token,
    });
    return this.#get(new URL(realm.pathname, realm), { 'content-type': FORM }, 'POST', form.toString());
  }

  #permitted(response: HttpResponse): HttpResponse {
    if (response.status !== 401 && response.status !== 403) return response;
    const why =
      (this.#registry.login ?? this.#registry.token ?? this.#registry.identityToken) === undefined
        ? 'asks for credentials'
        : 'refuses the credentials';
    throw new Error(`the registry ${why} (${response.status})`);
  }
}
