import assert from 'node:assert/strict';
import { proxyFor } from '../../../src/kube/config/proxy.ts';
import { dial } from '../../../src/kube/transport.ts';

const choose = (server, NO_PROXY, HTTPS_PROXY = 'proxy.test:3128') =>
  proxyFor(new URL(server), { HTTP_PROXY: '', HTTPS_PROXY, NO_PROXY });

describe('the proxy for an API server', () => {
  for (const [noProxy, direct, proxied] of [
    [
      '',
      ['localhost:6443', '127.8.0.1', '[::1]', '[::ffff:127.0.0.1]'],
      ['a.test', '10.0.0.1', 'a.localhost'],
    ],
    ['*', ['a.test', '10.0.0.1'], []],
    ['b.test, A.Test', ['a.test', 'api.a.test:6443'], ['data.test', 'test']],
    ['.a.test,*.b.test', ['api.a.test', 'api.b.test'], ['a.test', 'b.test']],
    ['a.test:443,10.0.0.1:6443', ['a.test', '10.0.0.1:6443'], ['a.test:6443', '10.0.0.1']],
    ['10.0.0.0/9,fd00::/64', ['10.127.0.1', '[fd00::5]'], ['10.128.0.1', '[fd00:1::5]', 'a.test']],
    ['fd00:0::1,[fd00::2]:6443', ['[fd00::1]', '[fd00::2]:6443'], ['[fd00::2]']],
    ['10.0.0.0/33,10.0.0.0/,:443,,0.1', [], ['10.0.0.1', 'a.test', 'a.test.']],
  ]) {
    it(`follows NO_PROXY=${noProxy}`, () => {
      const isDirect = (host) => choose(`https://${host}`, noProxy) === undefined;
      assert.deepEqual([...direct, ...proxied].filter(isDirect), direct);
    });
  }

  it("is that of the server's scheme, and plain HTTP where it has no scheme itself", () => {
    assert.deepEqual(
      [choose('https://a.test', ''), choose('http://a.test', '')],
      ['http://proxy.test:3128', undefined],
    );
  });

  it('is refused without its password where it is no URL, but only if it would be used', () => {
    const wrong = 'ftp://me:s3cret@proxy.test';
    assert.throws(() => choose('https://a.test', '', wrong), {
      name: 'InputError',
      message: /^HTTPS_PROXY(?!.*s3cret)/,
    });
    assert.equal(choose('https://a.test', 'a.test', wrong), undefined);
  });

  it('is refused where it is SOCKS5 and the server is an IPv6 address', () => {
    const credentials = { server: 'https://[::1]', proxy: 'socks5://127.0.0.1', tls: {}, headers: {} };
    assert.throws(() => dial(credentials, false), { name: 'InputError', message: /IPv6/ });
  });
});
