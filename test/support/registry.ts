// Debian's docker-registry on loopback, behind a token service of ours, and OCM components pushed into it.
import assert from 'node:assert/strict';
import { createSign, randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { create } from 'tar';
import { issueAuthority } from '../../certs/x509.ts';
import { digestOf } from '../../src/base/hash.ts';
import { close, listen } from '../../src/controller/listen.ts';
import { writeYaml } from '../../src/yaml/write.ts';
import { eventually } from './eventually.ts';
import { needsProgram } from './optional.ts';
import { reservePorts } from './ports.ts';
import { start } from './process.ts';

const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

export function tarOf(files) {
  const cwd = mkdtempSync(join(tmpdir(), 'modwarden-tar-'));
  try {
    mkdirSync(join(cwd, 'folder'));
    for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
    create({ cwd, sync: true, file: join(cwd, 'out.tar') }, ['folder', ...Object.keys(files)]);
    return readFileSync(join(cwd, 'out.tar'));
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

class Registry {
  /** Repositories under public/ need no login, and anyone may push to charts/. */
  login = 'reader:first-password';
  identityToken = 'first-identity';

  async start() {
    this.directory = mkdtempSync(join(tmpdir(), 'modwarden-registry-'));
    this.signer = await issueAuthority(new Date());
    this.tokens = createServer((request, response) => void this.#grant(request, response));
    const realm = `http://127.0.0.1:${await listen(this.tokens, { host: '127.0.0.1', port: 0 })}/token`;
    this.host = `127.0.0.1:${(await reservePorts(1))[0]}`;
    const [rootcertbundle, file] = ['ca.pem', 'config.yml'].map((name) => join(this.directory, name));
    const config = {
      version: 0.1,
      log: { level: 'error' },
      storage: { filesystem: { rootdirectory: this.directory } },
      http: { addr: this.host },
      auth: { token: { realm, service: 'test', issuer: 'test', rootcertbundle } },
    };
    writeFileSync(rootcertbundle, this.signer.cert);
    writeFileSync(file, JSON.stringify(config));
    this.process = start('docker-registry', ['serve', file]);
    await eventually(async () => assert.equal((await fetch(`http://${this.host}/v2/`)).status, 401));
  }

  async stop() {
    await Promise.all([this.process?.stop('SIGKILL'), this.tokens && close(this.tokens, 0)]);
    if (this.directory) rmSync(this.directory, { recursive: true });
  }

  #token(name, actions) {
    const now = Math.floor(Date.now() / 1000);
    const x5c = [this.signer.cert.replaceAll(/-----.*|\n/g, '')];
    const claims = {
      iss: 'test',
      aud: 'test',
      sub: 'test',
      exp: now + 300,
      nbf: now - 60,
      iat: now,
      access: [{ type: 'repository', name, actions }],
    };
    const signed = `${encode({ typ: 'JWT', alg: 'RS256', x5c })}.${encode(claims)}`;
    return `${signed}.${createSign('RSA-SHA256').update(signed).sign(this.signer.key, 'base64url')}`;
  }

  async #grant(request, response) {
    const {
      url,
      method,
      headers: { authorization },
    } = request;
    const query =
      method === 'POST'
        ? new URLSearchParams(await text(request))
        : new URL(url, 'http://127.0.0.1').searchParams;
    const [, name = ''] = (query.get('scope') ?? '').split(':');
    const known =
      authorization === `Basic ${Buffer.from(this.login).toString('base64')}` ||
      query.get('refresh_token') === this.identityToken;
    if (query.get('service') !== 'test' || ((authorization || method === 'POST') && !known))
      return response.writeHead(401).end();
    const actions = name.startsWith('charts/')
      ? ['pull', 'push']
      : known || name.startsWith('public/')
        ? ['pull']
        : [];
    return response.end(
      JSON.stringify({ [method === 'POST' ? 'access_token' : 'token']: this.#token(name, actions) }),
    );
  }

  async #send(repository, method, path, body, type = 'application/octet-stream') {
    const headers = {
      authorization: `Bearer ${this.#token(repository, ['pull', 'push'])}`,
      'content-type': type,
    };
    const response = await fetch(new URL(path, `http://${this.host}/v2/${repository}/`), {
      method,
      headers,
      body,
    });
    assert.ok(response.ok, await response.text());
    return response;
  }

  async #blob(repository, content, mediaType) {
    const [bytes, digest] = [Buffer.from(content), digestOf(content)];
    const upload = (await this.#send(repository, 'POST', 'blobs/uploads/')).headers.get('location');
    await this.#send(repository, 'PUT', `${upload}&digest=${digest}`, bytes);
    return { mediaType, digest, size: bytes.length };
  }

  /** Gives the digest of the raw manifest's layer. */
  async push(
    path,
    name,
    version,
    layer,
    {
      mediaType = 'application/x-tar',
      images = [],
      files = {},
      describe = (resources) =>
        tarOf({
          'component-descriptor.yaml': writeYaml([
            { meta: { schemaVersion: 'v2' }, component: { name, version, resources } },
          ]),
        }),
    } = {},
  ) {
    const repository = `${path}/component-descriptors/${name}`;
    const raw = await this.#blob(repository, layer, mediaType);
    const resources = [
      ...images.map((imageReference, index) => ({
        name: `image-${index}`,
        access: { type: 'ociArtifact', imageReference },
      })),
      { name: 'docs', access: { type: 'localBlob', localReference: `sha256:${'0'.repeat(64)}` } },
      ...(await Promise.all(
        Object.entries(files).map(async ([file, content]) => ({
          name: file,
          access: {
            type: 'localBlob',
            localReference: (await this.#blob(repository, content, mediaType)).digest,
          },
        })),
      )),
      { name: 'raw-manifest', access: { type: 'localBlob', localReference: raw.digest, mediaType } },
    ];
    const componentDescriptorLayer = await this.#blob(
      repository,
      describe(resources),
      'application/vnd.ocm.software.component-descriptor.v2+yaml+tar',
    );
    const config = await this.#blob(
      repository,
      JSON.stringify({ componentDescriptorLayer }),
      'application/vnd.ocm.software.component.config.v1+json',
    );
    const type = 'application/vnd.oci.image.manifest.v1+json';
    const manifest = { schemaVersion: 2, mediaType: type, config, layers: [componentDescriptorLayer, raw] };
    await this.#send(
      repository,
      'PUT',
      `manifests/${version.replace('+', '.build-')}`,
      JSON.stringify(manifest),
      type,
    );
    return raw.digest;
  }

  /** Tags an image that differs from every other, alone or in a list of this type. Gives the digest that the tag has. */
  async pushImage(repository, tag, { labels = {}, listType } = {}) {
    const flavour = listType?.includes('docker')
      ? ['docker.container.image.v1+json', 'docker.distribution.manifest.v2+json']
      : ['oci.image.config.v1+json', 'oci.image.manifest.v1+json'];
    const [configType, mediaType] = flavour.map((type) => `application/vnd.${type}`);
    const platform = { os: 'linux', architecture: 'amd64' };
    const content = JSON.stringify({ ...platform, config: { Labels: labels }, author: randomUUID() });
    const config = await this.#blob(repository, content, configType);
    const image = JSON.stringify({ schemaVersion: 2, mediaType, config, layers: [] });
    await this.#send(repository, 'PUT', `manifests/${listType ? digestOf(image) : tag}`, image, mediaType);
    if (!listType) return digestOf(image);
    const manifests = [{ mediaType, digest: digestOf(image), size: image.length, platform }];
    const list = JSON.stringify({ schemaVersion: 2, mediaType: listType, manifests });
    await this.#send(repository, 'PUT', `manifests/${tag}`, list, listType);
    return digestOf(list);
  }

  /** Changes a blob on the registry's disk, which the registry does not notice. */
  tamper(digest, content) {
    const hex = digest.slice('sha256:'.length);
    writeFileSync(
      join(this.directory, 'docker/registry/v2/blobs/sha256', hex.slice(0, 2), hex, 'data'),
      content,
    );
  }
}

export function useRegistry() {
  const registry = new Registry();
  before(function () {
    needsProgram(this, 'docker-registry');
    return registry.start();
  });
  after(() => registry.stop());
  return registry;
}
