import assert from 'node:assert/strict';
import { join } from 'node:path';
import * as fc from 'fast-check';
import {
  contextFor,
  kubeconfigCredentials,
  plainCredentials,
  podCredentials,
} from '../../../src/kube/credentials.ts';
import { useFolder } from '../../support/checking.ts';

const some = (fields, requiredKeys = []) =>
  fc.record(
    Object.fromEntries(Object.entries(fields).map(([key, values]) => [key, fc.constantFrom(...values)])),
    { requiredKeys, noNullPrototype: true },
  );
const cluster = some(
  {
    server: ['https://a.example', 'https://a.example:6443/k8s/'],
    'certificate-authority': ['ca'],
    'certificate-authority-data': [btoa('inline ca')],
    'tls-server-name': ['b.example'],
    'insecure-skip-tls-verify': [true, false],
  },
  ['server'],
);
const user = some({
  token: ['t', 'u\n'],
  tokenFile: ['token'],
  'client-certificate': ['./cert'],
  'client-certificate-data': [btoa('inline cert')],
  'client-key-data': [btoa('inline key')],
});
const kubeconfig = (clusterFields, userFields, more) => ({
  clusters: [{ name: 'c', cluster: clusterFields }],
  users: [{ name: 'u', user: userFields }],
  contexts: [{ name: 'x', context: { cluster: 'c', user: 'u' } }],
  ...more,
});

describe('plain credentials', () => {
  const folder = useFolder();

  it('are those that the client library gives, from the first file that has each part', () => {
    for (const name of ['ca', 'cert', 'token'])
      for (const file of [0, 1]) folder.write(`${file}/${name}`, `${name} ${file}\n`);
    const paths = [0, 1].map((file) => join(folder.path, `${file}/config`));
    return fc.assert(
      fc.asyncProperty(cluster, user, user, fc.boolean(), async (c, first, second, hasUser) => {
        const contents = (more) => [
          kubeconfig({ ...c, ...more }, first, hasUser ? {} : { users: [] }),
          kubeconfig(c, second, { 'current-context': 'x' }),
        ];
        const files = (more) => contents(more).map((content, index) => ({ path: paths[index], content }));
        // A key that means nothing to the library, and leaves the rest to it.
        const unknown = { 'disable-compression': true };
        assert.equal(plainCredentials(files(unknown)), undefined);
        for (const [index, content] of contents(unknown).entries())
          folder.write(`${index}/config`, JSON.stringify(content));
        const expected = await kubeconfigCredentials(paths)(false);
        // The library holds PEM as bytes, and we hold it as text.
        for (const key of ['ca', 'cert', 'key']) expected.tls[key] = expected.tls[key]?.toString();
        assert.deepEqual(plainCredentials(files({})), expected);
      }),
      { seed: 8, numRuns: 100 },
    );
  });

  it('are not those of a plugin, an impersonation or a proxy', () => {
    const server = { server: 'https://a.example' };
    for (const [c, u] of [
      [server, { exec: {} }],
      [server, { token: 't', as: 'a' }],
      [{ ...server, 'proxy-url': 'http://p' }, {}],
      [{ server: 'http://a' }, {}],
    ])
      assert.equal(plainCredentials([{ path: 'a', content: kubeconfig(c, u) }], 'x'), undefined);
  });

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

  it('are refused where the CA file is empty, instead of trusting the public CAs', () => {
    folder.write('empty/ca', '');
    const content = kubeconfig(
      { server: 'https://a.example', 'certificate-authority': 'ca' },
      { token: 't' },
    );
    const files = [{ path: join(folder.path, 'empty/config'), content }];
    assert.throws(() => plainCredentials(files, 'x'), { name: 'InputError', message: /empty\/ca/ });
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
