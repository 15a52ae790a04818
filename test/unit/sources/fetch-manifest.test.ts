import assert from 'node:assert/strict';
import { digestOf } from '../../../src/base/hash.ts';
import { fetchManifest, missingFlagHint } from '../../../src/sources/fetch-manifest.ts';
import { sourceKey } from '../../../src/sources/kinds/all.ts';
import { parseRegistry } from '../../../src/sources/references/registry-address.ts';
import { fileServer } from '../../support/file-server.ts';

const manifestNamed = (name) => JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });
const STORED = Buffer.from(manifestNamed('stored'));
const STORE_LINK = `modwarden://${digestOf(STORED).replace(':', '/')}`;
const IMAGES = ['mirror.example/app:1'];

describe('the sources of a manifest', () => {
  let web, links, settings;
  before(async () => {
    web = await fileServer();
    const path = '/v2/component-descriptors/app';
    const put = (content) => {
      web.serve(`${path}/blobs/${digestOf(content)}`, content);
      return { digest: digestOf(content) };
    };
    const resources = [
      { name: 'raw-manifest', access: { type: 'localBlob', ...put(manifestNamed('component')) } },
      { name: 'image', access: { type: 'ociArtifact', imageReference: IMAGES[0] } },
    ];
    const componentDescriptorLayer = put(JSON.stringify({ component: { resources } }));
    const config = put(JSON.stringify({ componentDescriptorLayer }));
    web.serve(`${path}/manifests/present`, JSON.stringify({ config }));
    web.serve(`${path}/manifests/failing`, (_request, response) => response.writeHead(500).end());
    links = {
      live: web.serve('/live', manifestNamed('linked')),
      dead: `${web.origin}/dead`,
      store: STORE_LINK,
    };
    settings = {
      allowHttp: false,
      registry: async () => parseRegistry(web.origin),
      store: { read: async (digest) => (digest === digestOf(STORED) ? STORED : undefined) },
    };
  });
  after(() => web.stop());

  /** The version says how the registry answers. */
  async function fetched(link, version, more = {}) {
    const request = { link: links[link], component: 'app', version, ...more };
    const { objects, images } = await fetchManifest(request, settings);
    return [objects[0].metadata.name, images];
  }

  it('are the link first and then the component, which gives the images either way', async () => {
    assert.deepEqual(await fetched('live', 'present'), ['linked', IMAGES]);
    assert.deepEqual(await fetched('store', 'present'), ['stored', IMAGES]);
    assert.deepEqual(await fetched('dead', 'present'), ['component', IMAGES]);
    assert.deepEqual(await fetched('none', 'present'), ['component', IMAGES]);
    assert.deepEqual(await fetched('live', 'absent'), ['linked', undefined]);
  });

  it('fail where the registry fails, even if the link works, and name each failure', async () => {
    await assert.rejects(fetched('live', 'failing'), /app:failing.* 500 /);
    await assert.rejects(fetched('dead', 'failing'), /\/dead.* 404 .*app:failing.* 500 /);
    await assert.rejects(
      fetched('dead', 'absent'),
      ({ message }) => /\/dead/.test(message) && !/absent/.test(message),
    );
    await assert.rejects(fetched('none', 'absent'), /app:absent/);
  });

  it('give way to the store for a pin, and for a fallback that is needed or preferred', async () => {
    const [pin, images] = [digestOf(STORED), ['earlier.example/app:1']];
    const fallback = { digest: pin, images };
    assert.deepEqual(await fetched('dead', 'absent', { pin }), ['stored', undefined]);
    assert.deepEqual(await fetched('dead', 'failing', { fallback }), ['stored', images]);
    assert.deepEqual(await fetched('live', 'present', { fallback }), ['linked', IMAGES]);
    assert.deepEqual(await fetched('live', 'present', { fallback, prefersFallback: true }), [
      'stored',
      images,
    ]);
  });

  it('name the flag that check lacks for the preferred one', async () => {
    const bare = { ...settings, registry: async () => undefined, store: { read: async () => undefined } };
    assert.match(await missingFlagHint({ component: 'app' }, bare, true), /--oci-registry-host/);
    assert.match(await missingFlagHint({ link: STORE_LINK }, bare, false), /--cluster/);
    assert.equal(await missingFlagHint({ link: STORE_LINK }, bare, true), undefined);
    assert.equal(await missingFlagHint({ link: STORE_LINK }, settings, false), undefined);
    assert.equal(await missingFlagHint({ link: links.live, component: 'app' }, bare, false), undefined);
  });

  it('have a key that changes with the link, the component and the version, and with nothing else', () => {
    const release = { link: 'https://a.example', component: 'a', version: '1' };
    const changes = [
      { link: 'https://b.example' },
      { link: STORE_LINK },
      { component: 'b' },
      { version: '2' },
    ];
    for (const change of changes) assert.notEqual(sourceKey({ ...release, ...change }), sourceKey(release));
    assert.equal(sourceKey({ ...release, pin: digestOf(''), allowReplace: true }), sourceKey(release));
  });
});
