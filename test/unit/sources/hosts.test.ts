// The guard is tried as a function, with a resolver that is made up. Nothing here opens a connection.
import assert from 'node:assert/strict';
import { MockAgent } from 'undici';
import { checkAddress, resolveChecked } from '../../../src/http/addresses/hosts.ts';
import { exchange } from '../../../src/http/exchange.ts';

const ANY = { allowHttp: true };
const REFUSED = /link-local or cloud metadata/;

describe('the hosts that an add-on may send requests to', () => {
  it('are never link-local, however the address is written', () => {
    for (const host of [
      '169.254.1.1',
      '2851995905',
      '0xa9.0xfe.1.1',
      '[fe80::1]',
      '[::ffff:169.254.1.1]',
      '[64:ff9b::a9fe:101]',
      '[fd00:ec2::254]',
    ])
      assert.throws(
        () => checkAddress(new URL(`http://${host}/`), { ...ANY, allowedHosts: ['*'] }),
        REFUSED,
        host,
      );
    for (const host of ['10.0.0.1', '169.255.0.1', '[2001:db8::1]'])
      checkAddress(new URL(`http://${host}/`), ANY);
  });

  it('are not names of which any address is link-local', async () => {
    const resolving =
      (...addresses) =>
      async () =>
        addresses.map((address) => ({ address, family: 4 }));
    await assert.rejects(resolveChecked('a.example', resolving('192.0.2.1', '169.254.1.1')), REFUSED);
    await assert.rejects(resolveChecked('a.example', resolving('fe80::1%eth0')), REFUSED);
    assert.deepEqual(await resolveChecked('a.example', resolving('192.0.2.1')), [
      { address: '192.0.2.1', family: 4 },
    ]);
  });

  it('are those of --allowed-hosts, by name, domain and port', () => {
    const policy = { allowHttp: false, allowedHosts: ['ghcr.io', '*.example.com', 'git.example.org:8443'] };
    const check = (host) => checkAddress(new URL(`https://${host}/`), policy);
    for (const host of ['ghcr.io', 'GHCR.io.:444', 'a.b.example.com', 'git.example.org:8443']) check(host);
    for (const host of [
      'xghcr.io',
      'ghcr.io.example.net',
      'example.com',
      'badexample.com',
      'git.example.org',
    ])
      assert.throws(() => check(host), /not among the --allowed-hosts/, host);
  });

  describe('after a redirect', () => {
    /** Through a dispatcher that answers from memory. Gives the credentials that the second host saw. */
    async function redirectedTo(location) {
      const agent = new MockAgent();
      agent.disableNetConnect();
      agent.get('https://a.example').intercept({ path: '/' }).reply(302, '', { headers: { location } });
      agent
        .get('https://b.example')
        .intercept({ path: '/' })
        .reply(200, ({ headers }) => headers.authorization ?? 'none');
      const route = (url) => (checkAddress(url, ANY), agent);
      const request = {
        url: new URL('https://a.example/'),
        headers: { authorization: 'Bearer t' },
        limit: 100,
      };
      return (await exchange(request, { route })).body.toString();
    }

    it('are checked again', () => assert.rejects(redirectedTo('http://169.254.1.1/'), REFUSED));

    it('get no credentials that were meant for the first', async () => {
      assert.equal(await redirectedTo('https://b.example/'), 'none');
    });
  });
});
