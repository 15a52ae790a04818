import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { Connection } from '../../../src/kube/connection.ts';
import { contextFor, kubeconfigCredentials, podCredentials } from '../../../src/kube/config/credentials.ts';
import { InputError } from '../../../src/problems/errors.ts';
import { useFolder } from '../../support/checking.ts';
import { eventually } from '../../support/eventually.ts';
import { SECRET, V1 } from '../../support/kubeconfig-cases.ts';
import { naming } from '../../support/messages.ts';
import { edited } from '../../support/objects.ts';

const CONFIG = {
  clusters: [{ name: 'c', cluster: { server: 'https://a.example' } }],
  users: [{ name: 'u', user: {} }],
  contexts: [{ name: 'x', context: { cluster: 'c', user: 'u' } }],
  'current-context': 'x',
};
const [CLUSTER, USER] = ['clusters.0.cluster', 'users.0.user'];
const exec = (fields) => ({ exec: { apiVersion: V1, interactiveMode: 'Never', command: 'sh', ...fields } });
const printing = (status, apiVersion = V1) =>
  exec({ apiVersion, command: 'printf', args: ['%s', JSON.stringify({ apiVersion, status })] });

describe('credentials', () => {
  const folder = useFolder();
  let caller, warnings;
  beforeEach(() => {
    warnings = [];
    const warn = (warning) => warnings.push(warning);
    caller = { variables: process.env, hasTerminal: false, warn, logins: new Map(), pipes: new Map() };
  });

  it('stay with their cluster when the current context is switched meanwhile', async () => {
    const source = sourceOf({});
    await source(false);
    sourceOf({
      'clusters.1': { name: 'other', cluster: { server: 'https://b.example' } },
      'contexts.1': { name: 'y', context: { cluster: 'other', user: 'u' } },
      'current-context': 'y',
    });
    assert.match((await source(true)).server, /a\.example/);
  });

  function sourceOf(edits) {
    folder.write('config', JSON.stringify(edited(CONFIG, edits)));
    return kubeconfigCredentials([{ path: join(folder.path, 'config'), caller }]);
  }

  it("are a pod's ServiceAccount's, as its files are now", () => {
    const write = (name, text) => folder.write(`var/run/secrets/kubernetes.io/serviceaccount/${name}`, text);
    write('ca.crt', 'ca');
    for (const token of ['first', 'rotated']) {
      write('token', token);
      const { server, tls, headers } = podCredentials({ host: 'fd00::1', port: '443' }, folder.path);
      assert.deepEqual(
        [server, `${tls.ca}`, tls.rejectUnauthorized, headers],
        ['https://[fd00::1]:443', 'ca', true, { Authorization: `Bearer ${token}` }],
      );
    }
  });

  for (const [name, edits, says] of [
    ['no current context', { 'current-context': '' }, /use-context/],
    ['a cluster that is not there', { 'clusters.0.name': 'other' }, /no cluster "c"/],
    ['no server', { [`${CLUSTER}.server`]: null }, /no server/],
    ['a server that is no URL', { [`${CLUSTER}.server`]: `ftp://me:${SECRET}@a` }, /its server/],
    ['a path after a server with no scheme', { [`${CLUSTER}.server`]: 'a.example/k8s' }, /its server/],
    ['an unknown kind of proxy', { [`${CLUSTER}.proxy-url`]: `socks4://me:${SECRET}@a` }, /proxy-url/],
    ['a flag in quotes', { [`${CLUSTER}.insecure-skip-tls-verify`]: 'true' }, /true or false/],
    ['an empty CA file', { [`${CLUSTER}.certificate-authority`]: 'empty' }, naming('/empty', 'is empty')],
    ['a CA that is no PEM', { [`${CLUSTER}.certificate-authority-data`]: 'abcd' }, /no certificate/],
    ['an empty tokenFile', { [USER]: { tokenFile: 'empty' } }, /tokenFile/],
    ['a token where a path belongs', { [USER]: { tokenFile: SECRET } }, naming('tokenFile', 'ENOENT')],
    ['a token of two lines', { [USER]: { token: `${SECRET}\nb` } }, /one line/],
    ['a certificate with no key', { [USER]: { 'client-certificate-data': btoa(SECRET) } }, /client-key/],
    ['one group that is no list', { [USER]: { as: 'a', 'as-groups': 'b' } }, naming('as-groups', 'list')],
    ['a line break in a name', { [USER]: { as: 'a\nb' } }, /control character/],
    ['an unknown interactiveMode', { [USER]: exec({ interactiveMode: 'never' }) }, /IfAvailable/],
    ['a plugin with no command', { [USER]: exec({ command: '' }) }, /exec.command/],
    ['a plugin that is not executable', { [USER]: exec({ command: './empty' }) }, /EACCES/],
    ['a plugin that gives nothing', { [USER]: printing({}) }, /neither/],
    ['a plugin that gives only a key', { [USER]: printing({ clientKeyData: SECRET }) }, /not a pair/],
    [
      'a plugin that gives no time',
      { [USER]: printing({ token: SECRET, expirationTimestamp: 'soon' }) },
      /expirationTimestamp/,
    ],
    [
      'an oidc token that is no JWT',
      { [USER]: { 'auth-provider': { name: 'oidc', config: { 'id-token': SECRET } } } },
      /id-token/,
    ],
    [
      'a provider that prints no JSON',
      { [USER]: { 'auth-provider': { name: 'gcp', config: { 'cmd-path': 'echo', 'cmd-args': SECRET } } } },
      /no token/,
    ],
  ] as const) {
    it(`are refused for ${name}, with no credential in the message`, async () => {
      folder.write('empty', '\n');
      await assert.rejects(
        sourceOf(edits)(false),
        ({ message }) => says.test(message) && !message.includes(SECRET),
      );
    });
  }

  it('are refused, and not quoted, where a kubeconfig is given in place of its path', () =>
    assert.rejects(
      kubeconfigCredentials([`users:\n- token: ${SECRET}`])(false),
      ({ message }) => !message.includes(SECRET),
    ));

  it('are refused once an oidc token has expired, until kubectl has renewed it in the file', async () => {
    const token = (exp) => `a.${Buffer.from(JSON.stringify({ exp })).toString('base64url')}.b`;
    const oidc = (exp) => ({
      [USER]: { 'auth-provider': { name: 'oidc', config: { 'id-token': token(exp) } } },
    });
    const source = sourceOf(oidc(5));
    await assert.rejects(source(false), naming('expired', 'kubectl'));
    sourceOf(oidc(2 ** 32));
    assert.equal((await source(false)).headers.Authorization, `Bearer ${token(2 ** 32)}`);
  });

  it("are those of the client library's own providers", async () => {
    folder.write('token', 'a\n');
    for (const provider of [
      { name: 'azure', config: { 'access-token': 'a' } },
      { name: 'tokenFile', config: { tokenFile: join(folder.path, 'token') } },
    ]) {
      const { headers } = await sourceOf({ [USER]: { 'auth-provider': provider } })(false);
      assert.equal(headers.Authorization, 'Bearer a');
    }
  });

  it('are not those of the pod where a context is asked for', () =>
    assert.rejects(kubeconfigCredentials([{ host: 'a.example', port: '443' }], 'x')(false), /context "x"/));

  for (const [name, edits, says, authorization] of [
    ['a misspelt field', { [USER]: { tokenfile: 'a' } }, /tokenfile/],
    ['a value within its key', { [USER]: { [`token:${SECRET}`]: 1 } }, /unknown field token/],
    ['a user that is not there', { 'users.0.name': 'other' }, /no user "u"/],
    [
      'a user that is there twice',
      { [USER]: { token: 'a' }, 'users.1': { name: 'u', user: { token: 'b' } } },
      /more than once/,
      'Bearer a',
    ],
    [
      'a token beside a username',
      { [USER]: { token: SECRET, username: 'a', password: 'b' } },
      /its token/,
      `Basic ${btoa('a:b')}`,
    ],
    ['a password alone', { [USER]: { password: SECRET } }, /username/],
    ['a key alone', { [USER]: { 'client-key-data': SECRET } }, /client-certificate/],
    ['a password in the server', { [`${CLUSTER}.server`]: `https://me:${SECRET}@a.example` }, /password/],
    ['a v1alpha1 plugin', { [USER]: printing({ token: 'a' }, `${V1}alpha1`) }, /apiVersion/, 'Bearer a'],
  ] as const) {
    it(`come with a warning for ${name}`, async () => {
      const { server, headers } = await sourceOf(edits)(false);
      assert.deepEqual(
        [server, headers.Authorization, warnings.length],
        ['https://a.example', authorization, 1],
      );
      assert.match(warnings[0], says);
      assert.ok(!warnings[0].includes(SECRET));
    });
  }

  it('are either given or refused with a reason, whatever one field holds', () => {
    const fields = [
      'current-context',
      'contexts',
      'contexts.0.context',
      'contexts.0.context.user',
      CLUSTER,
      USER,
      ...['server', 'proxy-url', 'certificate-authority-data', 'extensions'].map(
        (key) => `${CLUSTER}.${key}`,
      ),
      ...['token', 'as', 'as-groups', 'as-user-extra', 'client-key-data'].map((key) => `${USER}.${key}`),
    ];
    return fc.assert(
      fc.asyncProperty(fc.constantFrom(...fields), fc.jsonValue({ maxDepth: 2 }), (field, value) =>
        sourceOf({ [USER]: { as: 'a' }, [field]: value })(false).then(
          ({ server }) => server.startsWith('http'),
          (error) => error instanceof InputError,
        ),
      ),
      { seed: 8, numRuns: 300 },
    );
  });

  describe('from a plugin', () => {
    const runs = () => readFileSync(join(folder.path, 'runs'), 'utf8').length;
    /** Its token is the number of its runs. */
    function counting(first = 'true') {
      const answer = JSON.stringify({ apiVersion: V1, status: { token: '%d' } });
      const script = `cd '${folder.path}' && echo >> runs && ${first} && printf '${answer}' $(wc -l < runs)`;
      return sourceOf({ [USER]: exec({ args: ['-c', script] }) });
    }
    const tokens = async (sources, rejected) =>
      (await Promise.all(sources.map((source) => source(rejected)))).map(
        ({ headers }) => headers.Authorization,
      );

    it('are shared by the connections of a process, and renewed once when all are rejected', async () => {
      const sources = [counting(), counting()];
      assert.deepEqual(await tokens(sources, false), ['Bearer 1', 'Bearer 1']);
      assert.deepEqual(await tokens([counting()], false), ['Bearer 1']);
      for (const source of sources) assert.deepEqual(await tokens([source], true), ['Bearer 2']);
    });

    it('are waited for while other work goes on', async () => {
      const waiting = tokens([counting(`timeout 10 sh -c 'until test -e go; do sleep 0.02; done'`)], false);
      await eventually(() => assert.ok(existsSync(join(folder.path, 'runs'))));
      folder.write('go', '');
      assert.deepEqual(await waiting, ['Bearer 1']);
    });

    it('are asked for again after the plugin has failed', async () => {
      const source = counting('test -e go');
      await assert.rejects(source(false), /exit code 1/);
      folder.write('go', '');
      assert.deepEqual(await tokens([source], false), ['Bearer 2']);
    });

    it('are renewed once for requests that are rejected one after another', async () => {
      const held = [];
      const server = createServer(({ headers }, response) => {
        if (headers.authorization === 'Bearer 1') held.push(response);
        else response.end('{}');
        // The first is rejected once all have come, and each other after the one before has succeeded.
        if (held.length === 3 || response.writableEnded) held.pop()?.writeHead(401).end();
      });
      await once(server.listen(0, '127.0.0.1'), 'listening');
      const source = counting();
      const address = `http://127.0.0.1:${server.address().port}`;
      const connection = new Connection(async (rejected) => ({
        ...(await source(rejected)),
        server: address,
      }));
      try {
        await Promise.all([1, 2, 3].map(() => connection.json({ method: 'GET', path: '/api' })));
        assert.equal(runs(), 2);
      } finally {
        await connection.close();
        server.close();
      }
    });
  });
});

describe('the context for a server', () => {
  const folder = useFolder();
  function file(name, servers, contexts, current?) {
    const content = {
      clusters: Object.entries(servers).map(([key, server]) => ({ name: key, cluster: { server } })),
      contexts: Object.entries(contexts).map(([key, value]) => ({ name: key, context: { cluster: value } })),
      'current-context': current,
    };
    folder.write(name, JSON.stringify(content));
    return join(folder.path, name);
  }

  it('is the current one where that fits, or else the first, by the first entry of each name', () => {
    const files = [
      file('first', { a: 'https://a.example:443/' }, { a1: 'a', b1: 'b', lost: 'none' }),
      file('second', { a: 'https://hidden.example', b: 'https://b.example/k8s' }, { a2: 'a', b2: 'b' }, 'a2'),
    ];
    const servers = [
      'https://a.example',
      'https://b.example/k8s/',
      'https://b.example',
      'https://hidden.example',
      '',
    ];
    assert.deepEqual(
      servers.map((server) => contextFor(files, server)),
      ['a2', 'b1', undefined, undefined, undefined],
    );
  });

  it('is none where the kubeconfig came through a pipe or a device, which cannot be read again', () => {
    assert.equal(contextFor(['/dev/null'], 'https://a.example'), undefined);
  });

  it('is none in a pod', () => {
    assert.equal(contextFor([{ host: 'a.example', port: '443' }], 'https://a.example'), undefined);
  });
});
