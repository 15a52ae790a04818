import assert from 'node:assert/strict';
import { showLink } from '../../../src/http/addresses/web-address.ts';
import { download } from '../../../src/http/download.ts';
import { sourcesOf } from '../../../src/sources/kinds/all.ts';
import { parseWebLink } from '../../../src/sources/kinds/web-link.ts';
import { fileServer } from '../../support/file-server.ts';
import { reservePorts } from '../../support/ports.ts';

describe('a link', () => {
  const validate = (link, allowHttp) =>
    sourcesOf({ link }).map((source) => source.validate({ link }, allowHttp));

  it('may be plain HTTP only on loopback, or where that is allowed', () => {
    for (const link of [
      'https://example.com/a',
      'http://localhost/a',
      'http://127.1.2.3/a',
      'http://[::1]/a',
    ]) {
      assert.equal(parseWebLink(link, false).href, link);
    }
    for (const link of ['http://example.com/a', 'http://127.0.0.1.example.com/a']) {
      assert.throws(() => validate(link, false), /--allow-http/);
      assert.equal(parseWebLink(link, true).href, link);
    }
    for (const link of ['file:///a', 'modwarden://sha256/abc', 'a.yaml'])
      assert.throws(() => validate(link, true), { name: 'InputError' });
  });

  it('is shown without its password or query', () => {
    assert.equal(showLink('https://me:secret@example.com/a?token=secret'), 'https://example.com/a');
    assert.throws(() => validate('https://me:sec/ret@example.com/a?token=secret', false), {
      message: '"https://example.com/a" is not a URL; percent-encode its password',
    });
  });
});

describe('a download', () => {
  let web;
  before(async () => (web = await fileServer()));
  after(() => web.stop());
  const get = (answer, options = {}) =>
    download(new URL(web.serve('/a', answer)), { allowHttp: false, ...options });
  const redirect = (location) => (_request, response) => response.writeHead(302, { location }).end('moved');

  it('does not begin once it has been cancelled', () =>
    assert.rejects(get('content', { signal: AbortSignal.abort() }), /was cancelled/));

  it('follows redirects, but not in a circle or to another kind of link', async () => {
    web.serve('/b', 'content');
    assert.equal(String(await get(redirect('/b'))), 'content');
    await assert.rejects(get(redirect('/a')), /redirects more than 10 times/);
    await assert.rejects(get(redirect('ftp://127.0.0.1/b')), /not an https:\/\/ link/);
  });

  it('gives up on a server that is silent, or that only trickles', async () => {
    await assert.rejects(
      get(() => {}, { idleMs: 500 }),
      /silent for 0.5 s/,
    );
    const trickle = (_request, response) => {
      const timer = setInterval(() => response.write('#'), 20);
      response.on('close', () => clearInterval(timer));
    };
    await assert.rejects(get(trickle, { idleMs: 250 }), /did not arrive within 2 s/);
  });

  it('refuses what is too large, whether or not the server announces it', async () => {
    const announce = (_request, response) =>
      response.writeHead(200, { 'content-length': 2 ** 30 }).flushHeaders();
    await assert.rejects(get(announce), /limit of 32 MiB/);
    await assert.rejects(
      get((_request, response) => response.write(Buffer.alloc(33 * 2 ** 20))),
      /limit of 32 MiB/,
    );
  });

  it('says when it is the proxy or TLS that fails', async () => {
    const url = new URL(web.origin.replace('http', 'https'));
    await assert.rejects(download(url, { allowHttp: false }), /does not speak TLS/);
    const [port] = await reservePorts(1);
    const proxies = { httpsProxy: `http://127.0.0.1:${port}`, httpProxy: '', noProxy: '' };
    await assert.rejects(download(url, { allowHttp: false, proxies }), /the proxy cannot be reached/);
  });

  it('does not take half a file for the whole', async () => {
    const cut = (_request, response) =>
      response.writeHead(200, { 'content-length': 100 }).write('half', () => response.destroy());
    await assert.rejects(get(cut), /closed|length/);
  });
});
