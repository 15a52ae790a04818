// kubectl and Modwarden get the same files and environment, and the API server's audit log says who came.
import assert from 'node:assert/strict';
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { Connection } from '../../src/kube/connection.ts';
import { secretCredentials } from '../../src/kube/config/secret-kubeconfig.ts';
import { FILES } from '../../src/sandbox/arguments.ts';
import { eventually } from '../support/eventually.ts';
import { CASES, kubeconfig, plugin, PLUGIN, REMOTE, SECRET, TOKENS } from '../support/kubeconfig-cases.ts';
import { needsProgram, skipWithout } from '../support/optional.ts';
import { reservePorts } from '../support/ports.ts';
import { CLI, ROOT, start } from '../support/process.ts';
import { issueCertificates, startRoutes } from '../support/routes.ts';
import { World } from '../support/world.ts';

const PROXIES = ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]);
const UNSET = Object.fromEntries(
  [...PROXIES, 'KUBERNETES_SERVICE_HOST', 'NODE_EXTRA_CA_CERTS'].map((name) => [name, undefined]),
);

const linesOf = (path) =>
  existsSync(path)
    ? readFileSync(path, 'utf8')
        .split('\n')
        .slice(0, -1)
        .filter(Boolean)
        .map((line) => JSON.parse(line))
    : [];

function prepareApiServer(folder) {
  const at = (name) => join(folder, name);
  issueCertificates(folder);
  for (const [name, token] of Object.entries(TOKENS))
    appendFileSync(at(FILES.tokens), `${token},${name},${name}\n`);
  writeFileSync(at('bob.token'), `${TOKENS.bob}\n`);
  mkdirSync(at('bin'));
  writeFileSync(at('bin/get-token'), PLUGIN, { mode: 0o755 });
  const rules = [{ level: 'Metadata', nonResourceURLs: ['/api'], omitStages: ['RequestReceived'] }];
  writeFileSync(at('audit.json'), JSON.stringify({ apiVersion: 'audit.k8s.io/v1', kind: 'Policy', rules }));
  return [
    `--client-ca-file=${at('root.crt')}`,
    `--tls-sni-cert-key=${at('server.crt')},${at('server.key')}:api.test`,
    `--audit-policy-file=${at('audit.json')}`,
    `--audit-log-path=${at('audit.log')}`,
  ];
}

describe('a kubeconfig', () => {
  const world = new World();
  const at = (name) => join(world.plane.directory, name);
  let routes, ports, kubectlProxy;
  let serial = 0;

  before(async function () {
    needsProgram(this, 'openssl');
    await world.start({ extraApiServerArguments: prepareApiServer });
    await world.plane.stopControllerManager();
    const api = Number(new URL(world.plane.server).port);
    routes = await startRoutes(api, {
      cert: readFileSync(at('server.crt')),
      key: readFileSync(at('server.key')),
    });
    kubectlProxy = start(world.binaries.kubectl, ['proxy', '--port=0', '--accept-hosts=.*'], {
      env: { ...UNSET, KUBECONFIG: world.plane.kubeconfig },
    });
    await world.shell(
      'kubectl create clusterrolebinding all --clusterrole=cluster-admin --group=system:authenticated',
    );
    ports = {
      ...routes.ports,
      api,
      kubectlProxy: await eventually(() => /:(\d+)\n/.exec(kubectlProxy.stdout)[1]),
    };
  });
  beforeEach(() => routes.proxied.splice(0));
  after(async () => {
    routes?.stop();
    await kubectlProxy?.stop('SIGKILL');
    await world.stop();
  });

  function filled(value) {
    return JSON.stringify(value).replaceAll(/\{([\w.]+)( as JSON)?\}/g, (_all, name, isJson) => {
      if (!name.includes('.')) return ports[name];
      const content = readFileSync(at(name), 'utf8');
      // JSON within JSON has its line breaks escaped twice.
      return isJson ? content.replaceAll('\n', String.raw`\\n`) : btoa(content);
    });
  }

  function environmentOf({ cluster, user, files = [kubeconfig(cluster, user)], env = {} }) {
    const paths = files.map((content) => {
      const path = at(`config-${serial++}`);
      if (content !== undefined) writeFileSync(path, typeof content === 'string' ? content : filled(content));
      return path;
    });
    const PATH = `${at('bin')}${delimiter}${process.env.PATH}`;
    return {
      ...UNSET,
      PATH,
      KUBECACHEDIR: at(`cache-${serial}`),
      KUBECONFIG: paths.join(delimiter),
      ...JSON.parse(filled(env)),
    };
  }

  /** With `types`, it runs on a terminal, where that text is typed. */
  async function run(command, env, types?) {
    const cwd = mkdtempSync(at('run-'));
    const onTerminal = ['script', '-qec', command.map((word) => `'${word}'`).join(' '), '/dev/null'];
    const [program, ...args] = types === undefined ? command : onTerminal;
    const { code, stdout, stderr } = await start(program, args, { cwd, env, input: types }).ended;
    return { code, output: stdout + stderr, runs: linesOf(join(cwd, 'runs')) };
  }

  /** Who the API server let in, where the program succeeded. */
  function visitor({ code }, program, from) {
    if (code !== 0) return null;
    return eventually(() => {
      const { user, impersonatedUser } = linesOf(at('audit.log'))
        .slice(from)
        .findLast(
          ({ userAgent, responseStatus }) => userAgent.startsWith(program) && responseStatus.code === 200,
        );
      return { is: user.username, as: impersonatedUser };
    }, 5000);
  }

  function checkPlugin({ runs = 0, told, kubectl }, theirs, ours) {
    assert.equal(ours.runs.length, runs);
    assert.equal(ours.output.includes('plugin speaks'), runs !== 0);
    if (!kubectl) assert.deepEqual(ours.runs[0], theirs.runs[0]);
    if (!told) return;
    const { interactive, cluster } = ours.runs[0].spec;
    assert.deepEqual({ interactive, config: cluster?.config }, { config: undefined, ...told });
  }

  for (const [name, given] of Object.entries(CASES)) {
    const { is, as, kubectl, refused, warns, proxy, types, flags = [] } = given;
    const outcome = refused
      ? 'is refused by both'
      : kubectl
        ? 'works, though kubectl refuses it'
        : 'works in both';

    it(`${outcome}: ${name}`, async function () {
      if (types !== undefined) needsProgram(this, 'script');
      if (given.cluster?.server?.includes('{ipv6}') && !ports.ipv6) skipWithout(this, 'IPv6 on loopback');
      const [env, from] = [environmentOf(given), linesOf(at('audit.log')).length];
      const logins = () => [...new Set(routes.proxied.splice(0))];
      const reference = run([world.binaries.kubectl, 'api-versions', ...flags], env, types);
      // A proxy cannot tell the two apart, so where one is used they take turns.
      const theirLogins = proxy === undefined ? [] : await reference.then(logins);
      const [theirs, ours] = await Promise.all([
        reference,
        run([process.execPath, CLI, 'list', ...flags], env, types),
      ]);

      const expected = refused ? null : { is, as };
      assert.deepEqual(await visitor(theirs, 'kubectl', from), kubectl ? null : expected, theirs.output);
      assert.deepEqual(await visitor(ours, 'modwarden', from), expected, ours.output);
      assert.deepEqual([theirLogins, logins()], proxy === undefined ? [[], []] : [[proxy], [proxy]]);
      if (kubectl) assert.match(theirs.output, kubectl);
      if (refused) assert.match(/^modwarden: .*/ms.exec(ours.output)[0], refused);
      assert.match(ours.output.match(/^Warning: .*/gm)?.join('\n') ?? '', warns ?? /^$/);
      assert.ok(!ours.output.includes(SECRET), ours.output);
      checkPlugin(given, theirs, ours);
    });
  }

  it('is read once from a pipe, and its plugin runs once, for a command that connects twice', async () => {
    const env = environmentOf({
      cluster: { 'certificate-authority': at('root.crt') },
      user: plugin({ command: 'get-token' }),
    });
    const manifest = `${ROOT}manifests/examples/broker/broker-1.0.0.yaml`;
    const publish = `publish --name broker --version 1.0.0 --manifest '${manifest}' -o yaml --kubeconfig /dev/stdin`;
    const { code, output, runs } = await run(
      ['sh', '-c', `cat "$KUBECONFIG" | '${process.execPath}' '${CLI}' ${publish}`],
      env,
    );
    assert.deepEqual([code, runs.length], [0, 1], output);
  });

  for (const isPod of [true, false]) {
    it(`leads a server ${isPod ? 'in a pod past' : 'outside a pod through'} HTTPS_PROXY, with one login`, async () => {
      const pod = isPod && { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: '{api}' };
      const env = environmentOf({
        cluster: REMOTE,
        user: plugin(),
        env: { HTTPS_PROXY: '127.0.0.1:{proxy}', ...pod },
      });
      const [cwd, [port]] = [mkdtempSync(at('run-')), await reservePorts(1)];
      const server = world.run(['serve', '--no-webhooks', '--bind=127.0.0.1', `--metrics-port=${port}`], {
        cwd,
        env,
      });
      await eventually(() => assert.match(server.stdout, /"started"/, server.stderr));
      await server.stop('SIGKILL');
      assert.deepEqual([routes.proxied.length > 0, linesOf(join(cwd, 'runs')).length], [!isPod, 1]);
    });
  }

  describe('from a Secret', () => {
    async function watch(ca, more = {}) {
      const cluster = { 'certificate-authority': undefined, 'certificate-authority-data': ca, ...more };
      const credentials = secretCredentials(Buffer.from(filled(kubeconfig(cluster))));
      const connection = new Connection(async () => credentials, { multiplex: true });
      const request = {
        method: 'GET',
        path: '/api/v1/namespaces',
        query: { watch: 'true', resourceVersion: '0' },
        multiplexed: {},
      };
      try {
        const { statusCode, headers } = await connection.open(request);
        return { statusCode, isHttp2: ':status' in headers };
      } finally {
        await connection.close();
      }
    }

    it('trusts its intermediate on the HTTP/2 connection, and no other', async () => {
      assert.deepEqual(await watch('{intermediate.crt}'), { statusCode: 200, isHttp2: true });
      await assert.rejects(watch('{sibling.crt}'), { code: /^UNABLE_TO_GET_ISSUER/ });
    });

    it('does the same through a proxy', async () => {
      for (const url of ['http://127.0.0.1:{proxy}', 'socks5://a:b@127.0.0.1:{socks}']) {
        assert.equal((await watch('{intermediate.crt}', { 'proxy-url': url })).statusCode, 200);
        await assert.rejects(watch('{sibling.crt}', { 'proxy-url': url }), { code: /^UNABLE_TO_GET_ISSUER/ });
      }
      assert.deepEqual(new Set(routes.proxied), new Set(['', 'a:b']));
    });
  });
});
