import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Agent, request } from 'undici';
import { decode } from '../../certs/issuing.ts';
import { certificatesIn } from '../../certs/trust.ts';
import { issueServing } from '../../certs/x509.ts';
import { eventually } from '../support/eventually.ts';
import { naming } from '../support/messages.ts';
import { HOME, object, releaseMeta } from '../support/objects.ts';
import { needsProgram } from '../support/optional.ts';
import { reservePorts } from '../support/ports.ts';
import { servedCertificate } from '../support/replicas.ts';
import { useWorld } from '../support/world.ts';

const secret = object('v1', 'Secret', `${HOME}/modwarden-modules-tls`);
const validating = object(
  'admissionregistration.k8s.io/v1',
  'ValidatingWebhookConfiguration',
  'modwarden-modules',
);

describe("the admission server's certificate", () => {
  let cwd;
  const read = (name) => readFileSync(join(cwd, name), 'utf8');

  /** An ECDSA CA and a certificate of it, as cert-manager may issue. */
  function issue(ca, leaf, extension) {
    const sign = (name, ...more) =>
      execFileSync(
        'openssl',
        [
          'req',
          '-x509',
          '-newkey',
          'ec',
          '-pkeyopt',
          'ec_paramgen_curve:P-256',
          '-nodes',
          '-keyout',
          `${name}.key`,
          '-out',
          `${name}.crt`,
          '-subj',
          `/CN=${name}-${Math.random()}`,
          ...more,
        ],
        { cwd, stdio: 'pipe' },
      );
    sign(ca);
    sign(
      leaf,
      '-CA',
      `${ca}.crt`,
      '-CAkey',
      `${ca}.key`,
      '-addext',
      extension,
      '-addext',
      'basicConstraints=CA:FALSE',
    );
  }

  before(function () {
    needsProgram(this, 'openssl');
    cwd = mkdtempSync(join(tmpdir(), 'modwarden-tls-'));
    issue('client-ca', 'client', 'extendedKeyUsage=clientAuth');
  });
  after(() => cwd && rmSync(cwd, { recursive: true }));

  function withClientCertificate(directory) {
    const user = { 'client-certificate': join(cwd, 'client.crt'), 'client-key': join(cwd, 'client.key') };
    const [kubeConfigFile, file] = ['webhooks.kubeconfig', 'admission.json'].map((name) =>
      join(directory, name),
    );
    writeFileSync(
      kubeConfigFile,
      JSON.stringify({ apiVersion: 'v1', kind: 'Config', users: [{ name: '*', user }] }),
    );
    const configuration = {
      apiVersion: 'apiserver.config.k8s.io/v1',
      kind: 'WebhookAdmissionConfiguration',
      kubeConfigFile,
    };
    const plugins = ['ValidatingAdmissionWebhook', 'MutatingAdmissionWebhook'].map((name) => ({
      name,
      configuration,
    }));
    writeFileSync(
      file,
      JSON.stringify({ apiVersion: configuration.apiVersion, kind: 'AdmissionConfiguration', plugins }),
    );
    return [`--admission-control-config-file=${file}`];
  }
  const world = useWorld({ plane: { extraApiServerArguments: withClientCertificate } });
  const bundle = async () => atob((await world.get(validating)).webhooks[0].clientConfig.caBundle);
  const isJudged = () => eventually(() => world.apply(releaseMeta('any', { regular: `1.0.${Date.now()}` })));

  it('is kept across restarts, and renewed with no restart when it is about to expire', async () => {
    const first = await world.get(secret);
    await world.serve();
    assert.deepEqual(await world.get(secret), first);

    const old = await issueServing(
      decode(first).authority,
      ['127.0.0.1'],
      new Date(Date.now() - 360 * 86_400_000),
    );
    await world.patch(secret, { data: { 'tls.crt': btoa(old.cert), 'tls.key': btoa(old.key) } });
    await eventually(async () => {
      const { data } = await world.get(secret);
      assert.deepEqual(
        [data['ca.crt'], [btoa(old.cert), first.data['tls.crt']].includes(data['tls.crt'])],
        [first.data['ca.crt'], false],
      );
      assert.equal(String(await servedCertificate(world.port)), atob(data['tls.crt']));
    });
    const expiry = await world.metric('modwarden_certificate_expiry_timestamp_seconds', {
      certificate: 'serving',
    });
    assert.equal(Math.round((expiry - Date.now() / 1000) / 86_400), 365);
    assert.doesNotMatch(world.server.stdout, /PRIVATE KEY|LS0tLS1C/);
  });

  it('is put back into a webhook configuration that was damaged', async () => {
    const before = await bundle();
    await world.patch(validating, [
      { op: 'replace', path: '/webhooks/0/clientConfig/caBundle', value: btoa('damaged') },
    ]);
    await eventually(async () => assert.equal(await bundle(), before));
  });

  it('may come from --tls-dir, in ECDSA, and is reloaded on change but not while broken', async () => {
    issue('ca', 'tls', 'subjectAltName=IP:127.0.0.1');
    await world.serve('--tls-dir', cwd);
    const first = read('tls.crt');
    assert.equal(String(await servedCertificate(world.port)), first);

    writeFileSync(join(cwd, 'tls.key'), 'half written');
    await eventually(() => assert.match(world.server.stdout, naming('tls.key', 'unencrypted')));
    assert.equal(String(await servedCertificate(world.port)), first);
    const refused = await world.run([
      'serve',
      '--tls-dir',
      cwd,
      '--bind=127.0.0.1',
      `--metrics-port=${(await reservePorts(1))[0]}`,
      '--webhook-url=https://127.0.0.1:1',
    ]).ended;
    assert.deepEqual([refused.code, /--tls-dir .*tls.key/.test(refused.stderr)], [2, true], refused.stderr);

    const oldAuthority = read('ca.crt');
    issue('ca', 'tls', 'subjectAltName=IP:127.0.0.1');
    await eventually(async () => assert.equal(String(await servedCertificate(world.port)), read('tls.crt')));
    assert.ok((await bundle()).startsWith(read('ca.crt') + oldAuthority));
    await isJudged();
  });

  it('of a new replica is registered by that itself, where the leader has another', async () => {
    issue('ca', 'tls', 'subjectAltName=IP:127.0.0.1');
    await world.serve();
    const own = await bundle();
    const [port, healthPort] = await reservePorts(2);
    const flags = [
      '--bind=127.0.0.1',
      `--port=${port}`,
      `--metrics-port=${healthPort}`,
      `--webhook-url=https://127.0.0.1:${world.port}`,
    ];
    const next = world.run(['serve', ...flags, '--tls-dir', cwd]);
    await eventually(async () =>
      assert.ok((await fetch(`http://127.0.0.1:${healthPort}/readyz?serving`)).ok),
    );
    await eventually(async () =>
      assert.ok((await bundle()).startsWith(String(certificatesIn(own)[0]) + read('ca.crt'))),
    );
    await isJudged();
    await next.stop('SIGKILL');
  });

  it('with --client-ca answers the API server and nobody else', async () => {
    await world.serve('--client-ca', join(cwd, 'client-ca.crt'));
    await isJudged();
    issue('other-ca', 'stranger', 'extendedKeyUsage=clientAuth');
    const ask = (name) =>
      request(`https://127.0.0.1:${world.port}/validate`, {
        dispatcher: new Agent({
          connect: {
            rejectUnauthorized: false,
            ...(name && { cert: read(`${name}.crt`), key: read(`${name}.key`) }),
          },
        }),
        reset: true,
      });
    assert.equal((await ask('client')).statusCode, 405);
    for (const name of [undefined, 'stranger']) await assert.rejects(ask(name));
  });
});
