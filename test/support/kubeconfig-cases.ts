// Kubeconfigs, each with what kubectl and Modwarden must make of it.
//   cluster, user   fields over those of a cluster that works, and the whole user
//   is              who the API server sees. A case with `refused` has nobody, and that is Modwarden's message.
//   kubectl         kubectl's message, where it refuses
//   warns           Modwarden's warning. Without it, there must be none.
//   proxy           the login that a proxy sees. Without it, no proxy may be used.
//   types           what is typed, where both run on a terminal
//   runs            how often Modwarden runs the plugin, and `told` is what it must tell it
// `{name}` in a text stands for a port, and `{name.crt}` for a file's content in base64.
import { naming } from './messages.ts';
import { GATEWAY_PATH } from './routes.ts';

/** Each credential has this in it, and no output may. */
export const SECRET = 's3cret';
const part = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
export const TOKENS = {
  alice: `alice-${SECRET}`,
  bob: `bob-${SECRET}`,
  olga: `${part({ alg: 'none' })}.${part({ exp: 2 ** 32 })}.${SECRET}`,
};

export const V1 = 'client.authentication.k8s.io/v1';
const V1BETA1 = `${V1}beta1`;

/** It keeps a record in the working directory, and answers with its argument for this run, or else its last. */
export const PLUGIN = `#!/bin/sh
echo "$KUBERNETES_EXEC_INFO" >> runs
echo 'plugin speaks' >&2
test "$(wc -l < runs)" -gt 1 && test $# -gt 1 && shift
test -t 0 && read -r WHO
test "$1" = fail && exit 3
printf '%s\n' "$1" | sed "s/WHO/$WHO/"
`;

const answer = (status, apiVersion = V1) => JSON.stringify({ apiVersion, kind: 'ExecCredential', status });
export const plugin = (fields = {}, ...answers) => ({
  exec: {
    apiVersion: V1,
    command: './bin/get-token',
    interactiveMode: 'IfAvailable',
    args: answers.length > 0 ? answers : [answer({ token: TOKENS.bob })],
    ...fields,
  },
});
const TYPED = answer({ token: `WHO-${SECRET}` });

export const kubeconfig = (cluster = {}, user = { token: TOKENS.alice }, more = {}) => ({
  clusters: [{ name: 'c', cluster: { ...API, ...cluster } }],
  users: [{ name: 'u', user }],
  contexts: [{ name: 'x', context: { cluster: 'c', user: 'u' } }],
  'current-context': 'x',
  ...more,
});

const API = {
  server: 'https://127.0.0.1:{api}',
  'certificate-authority': 'root.crt',
  'tls-server-name': 'api.test',
};
const NO_TLS = { 'certificate-authority': undefined, 'tls-server-name': undefined };
const GATEWAY = { server: `https://127.0.0.1:{gateway}${GATEWAY_PATH}/`, 'tls-server-name': undefined };
const PLAIN_GATEWAY = { ...NO_TLS, server: `http://127.0.0.1:{plainGateway}${GATEWAY_PATH}` };
// This address leads to loopback, and Go does not count it as loopback.
export const REMOTE = { server: 'https://0.0.0.0:{api}', 'certificate-authority': 'intermediate.crt' };
const CAROL = { 'client-certificate': 'carol.crt', 'client-key': 'carol.key' };
const withContext = (context) => ({ contexts: [{ name: 'x', context }] });

export const CASES = {
  'a CA that is an intermediate, behind a gateway with a path': {
    cluster: {
      ...GATEWAY,
      'certificate-authority': undefined,
      'certificate-authority-data': '{intermediate.crt}',
    },
    is: 'alice',
  },
  "the server's own certificate as the CA": { cluster: { 'certificate-authority': 'leaf.crt' }, is: 'alice' },
  'another intermediate of the same root': {
    cluster: { 'certificate-authority': 'sibling.crt' },
    kubectl: /unknown authority/,
    refused: naming('certificate-authority'),
  },
  'a tls-server-name that the certificate lacks': {
    cluster: { ...GATEWAY, 'tls-server-name': 'other.test' },
    kubectl: /not other.test/,
    refused: naming('other.test', 'tls-server-name'),
  },
  'an address as tls-server-name': {
    cluster: { server: `https://0.0.0.0:{gateway}${GATEWAY_PATH}`, 'tls-server-name': '127.0.0.1' },
    is: 'alice',
  },
  'an IPv6 address': { cluster: { ...GATEWAY, server: `https://[::1]:{ipv6}${GATEWAY_PATH}` }, is: 'alice' },
  'insecure-skip-tls-verify beside a CA': {
    cluster: { 'certificate-authority': 'sibling.crt', 'insecure-skip-tls-verify': true },
    is: 'alice',
    kubectl: /insecure flag/,
    warns: naming('certificate-authority', 'insecure-skip-tls-verify'),
  },
  'a CA both as a file and as data': {
    cluster: { 'certificate-authority-data': '{sibling.crt}' },
    is: 'alice',
    kubectl: /both specified/,
    warns: naming('certificate-authority-data'),
  },

  'kubectl proxy, with no scheme and no user': {
    files: [kubeconfig({ ...NO_TLS, server: '127.0.0.1:{kubectlProxy}' }, {}, withContext({ cluster: 'c' }))],
    is: 'admin',
  },
  'a token for a plain HTTP server': {
    cluster: PLAIN_GATEWAY,
    kubectl: /from server/,
    refused: /anonymous/,
    warns: naming('token', 'HTTP'),
  },
  'the same with insecure-skip-tls-verify': {
    cluster: { ...PLAIN_GATEWAY, 'insecure-skip-tls-verify': true },
    is: 'alice',
    kubectl: /from server/,
  },

  'a client certificate': { user: CAROL, is: 'carol' },
  'a certificate with the wrong key': {
    user: { ...CAROL, 'client-key': 'root.key' },
    kubectl: /does not match/,
    refused: /client-key/,
  },
  'a tokenFile beside a token': { user: { token: TOKENS.alice, tokenFile: 'bob.token' }, is: 'bob' },
  'a missing tokenFile beside a token': {
    user: { token: TOKENS.alice, tokenFile: 'missing' },
    is: 'alice',
    warns: naming('tokenFile', 'ENOENT'),
  },
  'a token that the server does not know': {
    user: { token: SECRET },
    kubectl: /credentials|Unauthorized/,
    refused: /credentials/,
  },
  'auth-provider oidc': {
    user: {
      'auth-provider': {
        name: 'oidc',
        config: {
          'idp-issuer-url': 'https://127.0.0.1:{gateway}',
          'client-id': 'a',
          'id-token': TOKENS.olga,
        },
      },
    },
    is: 'olga',
  },
  'an unknown auth-provider': {
    user: { 'auth-provider': { name: 'other' } },
    kubectl: /no Auth Provider/,
    refused: naming('"other"'),
  },
  impersonation: {
    user: {
      token: TOKENS.alice,
      as: 'zoë',
      'as-uid': '7',
      'as-groups': ['a,b', '組'],
      'as-user-extra': { 'example.com/(scope)%': ['x', 'y'] },
    },
    is: 'alice',
    as: {
      username: 'zoë',
      uid: '7',
      groups: ['a,b', '組', 'system:authenticated'],
      extra: { 'example.com/(scope)%': ['x', 'y'] },
    },
  },
  'as-groups without as': {
    user: { token: TOKENS.alice, 'as-groups': ['a'] },
    kubectl: /without impersonating/,
    refused: /as-groups/,
  },

  'empty and missing files in KUBECONFIG': {
    files: ['', undefined, '# nothing\n', kubeconfig()],
    is: 'alice',
  },
  'several files, of which the first gives a whole entry and the current context': {
    files: [
      {
        users: [{ name: 'u', user: { ...CAROL, 'client-key': undefined, 'client-key-data': '{carol.key}' } }],
      },
      { 'current-context': 'x' },
      kubeconfig({}, { token: TOKENS.alice, as: 'nobody' }, { 'current-context': 'other' }),
    ],
    is: 'carol',
  },
  'a broken file in KUBECONFIG': {
    files: [kubeconfig(), `token: *${SECRET}`],
    kubectl: /error loading/,
    refused: /line 1/,
  },
  'a context that is not there': { flags: ['--context=other'], kubectl: /other/, refused: /"other"/ },

  'HTTPS_PROXY before https_proxy, with a login, to a CA that is an intermediate': {
    cluster: REMOTE,
    env: {
      HTTPS_PROXY: `me:${SECRET}%40@127.0.0.1:{proxy}`,
      https_proxy: '127.0.0.1:{brokenProxy}',
      NO_PROXY: '10.0.0.0/8',
    },
    is: 'alice',
    proxy: `me:${SECRET}@`,
  },
  'a range in NO_PROXY': {
    cluster: REMOTE,
    env: { HTTPS_PROXY: '127.0.0.1:{proxy}', no_proxy: 'a.test, 0.0.0.0/8' },
    is: 'alice',
  },
  'HTTPS_PROXY and a server on loopback': { env: { HTTPS_PROXY: '127.0.0.1:{proxy}' }, is: 'alice' },
  'HTTP_PROXY and a plain HTTP server': {
    cluster: { ...NO_TLS, server: 'http://0.0.0.0:{kubectlProxy}' },
    user: {},
    env: { HTTP_PROXY: 'http://me@127.0.0.1:{proxy}', HTTPS_PROXY: '127.0.0.1:{brokenProxy}' },
    is: 'admin',
    proxy: 'me:',
  },
  'a proxy that fails': {
    cluster: REMOTE,
    env: { https_proxy: `me:${SECRET}@127.0.0.1:{brokenProxy}` },
    kubectl: /Bad Gateway/,
    refused: naming('502', 'HTTPS_PROXY'),
  },
  'proxy-url, which the variables do not change': {
    cluster: { 'proxy-url': 'http://127.0.0.1:{proxy}' },
    user: CAROL,
    env: { HTTPS_PROXY: '127.0.0.1:{brokenProxy}', NO_PROXY: '*' },
    is: 'carol',
    proxy: '',
  },
  'a proxy to an IPv6 address': {
    cluster: {
      ...GATEWAY,
      server: `https://[::1]:{gateway}${GATEWAY_PATH}`,
      'proxy-url': 'http://127.0.0.1:{proxy}',
    },
    is: 'alice',
    proxy: '',
  },
  'a SOCKS5 proxy-url': {
    cluster: { ...REMOTE, 'proxy-url': `socks5://me:${SECRET}%40@127.0.0.1:{socks}` },
    is: 'alice',
    proxy: `me:${SECRET}@`,
  },

  'a plugin beside the file, with env and the cluster that it asks for': {
    cluster: { extensions: [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'a' } }] },
    user: plugin({ provideClusterInfo: true, env: [{ name: 'WHO', value: 'bob' }] }, TYPED),
    env: { WHO: 'alice' },
    is: 'bob',
    runs: 1,
    told: { interactive: false, config: { audience: 'a' } },
  },
  'a v1beta1 plugin in PATH, with the nulls that kubectl writes': {
    user: plugin(
      { apiVersion: V1BETA1, command: 'get-token', interactiveMode: undefined, env: null },
      answer({ token: `WHO-${SECRET}` }, V1BETA1),
    ),
    env: { WHO: 'alice' },
    is: 'alice',
    runs: 1,
  },
  'a plugin that gives a client certificate': {
    user: plugin(
      {},
      answer({ clientCertificateData: '{carol.crt as JSON}', clientKeyData: '{carol.key as JSON}' }),
    ),
    is: 'carol',
    runs: 1,
  },
  'a plugin that prompts on a terminal': {
    user: plugin({}, TYPED),
    types: 'bob\n',
    is: 'bob',
    runs: 1,
    told: { interactive: true },
  },
  'a plugin that may never prompt, on a terminal': {
    user: plugin({ interactiveMode: 'Never' }, TYPED),
    env: { WHO: 'alice' },
    types: '',
    is: 'alice',
    runs: 1,
    told: { interactive: false },
  },
  'a plugin that must prompt, with no terminal': {
    user: plugin({ interactiveMode: 'Always' }),
    kubectl: /not a terminal/,
    refused: /terminal/,
  },
  'a plugin whose first token is rejected': {
    user: plugin({}, answer({ token: SECRET }), answer({ token: TOKENS.bob })),
    is: 'bob',
    runs: 2,
  },
  'a plugin whose first token has expired': {
    user: plugin(
      {},
      answer({ token: TOKENS.bob, expirationTimestamp: '2020-01-01T00:00:00Z' }),
      answer({ token: TOKENS.bob }),
    ),
    is: 'bob',
    runs: 2,
  },
  'a plugin that is not installed': {
    user: plugin({ command: 'no-such-login', installHint: 'Ask the platform team.' }),
    kubectl: /Ask the platform team/,
    refused: naming('no-such-login', 'Ask the platform team.'),
  },
  'a plugin that fails': {
    user: plugin({}, 'fail'),
    kubectl: /exit code 3/,
    refused: /exit code 3/,
    runs: 1,
  },
  'a plugin that prints a bare token': {
    user: plugin({}, TOKENS.bob),
    kubectl: /decoding stdout/,
    refused: /ExecCredential/,
    runs: 1,
  },
  'a token beside a plugin': {
    user: { ...plugin(), token: TOKENS.alice },
    is: 'alice',
    warns: naming('exec', 'token'),
  },
  'a certificate beside a plugin': {
    user: { ...plugin(), ...CAROL },
    is: 'carol',
    warns: naming('exec', 'client-certificate'),
  },
  'a v1 plugin with no interactiveMode': {
    user: plugin({ interactiveMode: undefined }),
    is: 'bob',
    kubectl: /interactiveMode/,
    runs: 1,
    warns: /interactiveMode/,
  },
};
