// A file server stands in for the answers that docker-registry cannot be made to give.
import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import { digestOf } from '../../../src/base/hash.ts';
import { fetchManifest } from '../../../src/sources/fetch-manifest.ts';
import { fileOfLayer } from '../../../src/sources/oci/layer.ts';
import { readComponent } from '../../../src/sources/oci/ocm.ts';
import {
  chooseRegistry,
  parseRegistry,
  readDockerConfig,
  showRegistry,
} from '../../../src/sources/references/registry-address.ts';
import { fileServer } from '../../support/file-server.ts';
import { tarOf } from '../../support/registry.ts';

describe('the choice of registry', () => {
  const known = readDockerConfig(
    JSON.stringify({
      auths: {
        'not a host': {},
        'https://a.example.com/v1/': { username: 'all', password: 'p:w' },
        'https://a.example.com/team': { auth: btoa('team:pw') },
        'https://index.docker.io/v1/': { auth: btoa('hub:pw') },
      },
    }),
  );
  const login = (host, subpath) => chooseRegistry({ host: parseRegistry(host), subpath }, known).login;

  it('takes the credentials of the longest path that fits, and never those of another host', () => {
    assert.deepEqual(
      [
        login('a.example.com', 'team/x'),
        login('a.example.com/teams'),
        login('docker.io/me'),
        login('b.example.com'),
        login('a.example.com:5000'),
      ],
      ['team:pw', 'all:p:w', 'hub:pw', undefined, undefined],
    );
  });

  it('is the one entry of the credentials where no host is given', () => {
    assert.equal(showRegistry(chooseRegistry({ subpath: 'x' }, known.slice(1, 2))), 'a.example.com/team/x');
    assert.throws(() => chooseRegistry({}, known), /several registries.*--oci-registry-host/);
  });

  it('repeats no password in an error', () => {
    for (const read of [
      () => readDockerConfig('{"auths": hunter2'),
      () => parseRegistry('me:hunter2@a.example.com'),
    ]) {
      assert.throws(read, (error) => error.name === 'InputError' && !error.message.includes('hunter2'));
    }
  });
});

describe('a layer', () => {
  it('is refused where it is empty, cut short, or unpacks to more than the limit', async () => {
    await assert.rejects(fileOfLayer(tarOf({ '._only': 'x' })), /no file in it/);
    await assert.rejects(fileOfLayer(tarOf({ 'a.yaml': 'x'.repeat(5000) }).subarray(0, 2048)), /damaged tar/);
    const bomb = gzipSync(Buffer.alloc(33 * 2 ** 20));
    await assert.rejects(fileOfLayer(bomb), /limit of 32 MiB/);
    await assert.rejects(fileOfLayer(gzipSync(bomb)), /compressed twice/);
  });
});

describe('reading a component', () => {
  let [web, storage] = [];
  before(async () => ([web, storage] = [await fileServer(), await fileServer()]));
  after(() => Promise.all([web.stop(), storage.stop()]));
  const PATH = '/v2/component-descriptors/example.com/a';
  const registry = () => ({ ...parseRegistry(web.origin), login: 'me:pw' });
  const read = () =>
    readComponent(
      registry(),
      { name: 'example.com/a', version: '1.0.0', withManifest: true },
      { allowHttp: false },
    );

  function put(kind, value) {
    const content = JSON.stringify(value);
    web.serve(`${PATH}/${kind}/${digestOf(content)}`, content);
    return { digest: digestOf(content) };
  }
  function publish(access) {
    const componentDescriptorLayer = put('blobs', {
      component: { resources: [{ name: 'raw-manifest', access }] },
    });
    const manifest = put('manifests', { config: put('blobs', { componentDescriptorLayer }) });
    const index = {
      manifests: [
        { digest: digestOf('other') },
        { ...manifest, annotations: { 'software.ocm.descriptor': 'true' } },
      ],
    };
    web.serve(`${PATH}/manifests/1.0.0`, ({ headers }, response) =>
      headers.authorization === `Basic ${btoa('me:pw')}`
        ? response.end(JSON.stringify(index))
        : response.writeHead(401, { 'www-authenticate': 'Basic realm="x"' }).end(),
    );
  }

  it('follows an index, logs in by Basic, and keeps the login from the storage that a blob is redirected to', async () => {
    const seen = [];
    const location = storage.serve('/blob', ({ headers }, response) =>
      response.end('content', () => seen.push(headers.authorization)),
    );
    web.serve(`${PATH}/blobs/${digestOf('content')}`, (_request, response) =>
      response.writeHead(307, { location }).end(),
    );
    publish({ type: 'localBlob/v1', localReference: digestOf('content') });
    assert.equal(String((await read()).rawManifest), 'content');
    assert.deepEqual(seen, [undefined]);
  });

  it('refuses what is no digest or no name, and an access type that it cannot read', async () => {
    publish({ type: 'localBlob', localReference: '../../other' });
    await assert.rejects(read(), /no SHA-256 or SHA-512 digest/);
    publish({ type: 's3' });
    await assert.rejects(read(), /access type of its raw-manifest is s3/);
    await assert.rejects(
      fetchManifest({ component: '../other', version: '1.0.0' }, { registry }),
      /no name of an OCM component/,
    );
  });
});
