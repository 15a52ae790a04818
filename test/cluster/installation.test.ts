import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { lifecycleCrds } from '../../src/api/crds.ts';
import { objectKey } from '../../src/api/object.ts';
import { prepareForModwarden } from '../../src/sandbox/sandbox.ts';
import { readRawManifest } from '../../src/yaml/raw-manifest.ts';
import { eventually } from '../support/eventually.ts';
import {
  applyShipped,
  DEPLOYMENT,
  issueToken,
  needsPort443,
  serveAsInstalled,
} from '../support/installed.ts';
import { because, naming } from '../support/messages.ts';
import { edited, HOME, kyma, mandatoryMeta, object, sampleModule } from '../support/objects.ts';
import { needsProgram } from '../support/optional.ts';
import { reservePorts } from '../support/ports.ts';
import { modwarden, ROOT, start } from '../support/process.ts';
import { binaries, useWorld } from '../support/world.ts';

const MANIFESTS = join(ROOT, 'manifests');
const WEBHOOKS = ['Validating', 'Mutating'].map((phase) =>
  object('admissionregistration.k8s.io/v1', `${phase}WebhookConfiguration`, 'modwarden-modules'),
);

describe('the ways to install', () => {
  async function objectsOf(running) {
    const { code, stdout, stderr } = await running.ended;
    assert.equal(code, 0, stderr);
    return Object.fromEntries(readRawManifest(Buffer.from(stdout)).map((o) => [objectKey(o), o]));
  }
  const helm = (...flags) =>
    start('helm', ['template', 'modwarden', MANIFESTS, '--include-crds', '--kube-version=1.30.0', ...flags]);

  it('give the same objects: kustomize and modwarden manifests', async () => {
    const [built, printed] = [
      start((await binaries()).kubectl, ['kustomize', MANIFESTS]),
      modwarden(['manifests', '--image', 'modwarden:dev']),
    ];
    assert.deepEqual(await objectsOf(built), await objectsOf(printed));
  });

  it('give the same objects: Helm and modwarden manifests, in another namespace and with more flags', async function () {
    needsProgram(this, 'helm');
    const { 'Namespace//ops': space, ...printed } = await objectsOf(
      modwarden(['manifests', '--image', 'example.com/a:1', '-n', 'ops', '--arg=--allow-http']),
    );
    assert.deepEqual(
      await objectsOf(helm('-n', 'ops', '--set', 'image=example.com/a:1,args={--allow-http}')),
      printed,
    );
    assert.doesNotMatch(JSON.stringify([space, printed]), /kcp-system|pod-security/);

    const { spec } = (
      await objectsOf(
        helm(
          '-n',
          HOME,
          '--set',
          'image=a,deployment.replicas=3,container.env[0].name=A,pod.priorityClassName=high',
        ),
      )
    )[objectKey(DEPLOYMENT)];
    const { priorityClassName, containers } = spec.template.spec;
    assert.deepEqual(
      [spec.replicas, priorityClassName, containers[0].env.map(({ name }) => name)],
      [3, 'high', ['MODWARDEN_NAMESPACE', 'A']],
    );
    assert.match((await helm().ended).stderr, /set image/);
    assert.ok(
      readFileSync(join(MANIFESTS, 'Chart.yaml'), 'utf8').includes(
        `\nversion: ${(await modwarden(['--version']).ended).stdout}`,
      ),
    );
  });
});

describe('an installation', () => {
  const world = useWorld({ fresh: true, serve: false });

  /** A module that is enabled, one that is mandatory, and one whose removal is blocked. */
  async function modules() {
    const [running, mandatory, blocked] = [sampleModule({ guarded: true }), sampleModule(), sampleModule()];
    for (const module of [running, mandatory, blocked]) await world.release(module);
    const meta = await world.apply(mandatoryMeta(mandatory.name, '1.0.0'));
    await world.list(running.name, blocked.name);
    await world.kyma(({ conditions }) =>
      assert.deepEqual(
        conditions.map(({ status }) => status),
        ['True', 'True', 'True'],
      ),
    );
    const thing = await world.apply(blocked.thing('shop/a'));
    await world.list(running.name);
    await world.module(blocked.name, 'Deleting', because('RemovalBlocked', 'shop/a'));
    const all = [
      thing,
      ...[running, mandatory, blocked].flatMap((module) => [module.defaultCr, ...module.objects()]),
    ];
    return { running, meta, all, uids: await world.alive(...all) };
  }

  it('picks up a rotated token, and kubectl delete -k takes its webhooks along and uninstalls no module', async function () {
    needsPort443(this);
    world.needsControllerManager(this);
    const anchor = await world.apply(object('v1', 'Secret', `${HOME}/anchor`));
    await serveAsInstalled(world, [], ['--bound-object-kind=Secret', '--bound-object-name=anchor']);
    const { running, all, uids } = await modules();
    const old = readFileSync(join(world.plane.directory, 'token'), 'utf8');
    await issueToken(world);
    await world.delete(anchor);
    await eventually(async () =>
      assert.match(
        (await world.kubectl(['get', 'kyma', `--token=${old.trim()}`])).stderr,
        /Unauthorized|logged in|credentials/,
      ),
    );
    await world.release(running, '1.0.1');
    await world.module(running.name, 'Ready', '1.0.1');

    await world.kubectl(['delete', '-k', MANIFESTS, '--wait=false']);
    await world.gone(DEPLOYMENT, ...WEBHOOKS);
    await world.server.stop();
    // With the guards gone, a second run gets the Namespace and the CRDs too, and uninstall lets those finish.
    await world.kubectl(['delete', '-k', MANIFESTS, '--wait=false']);
    assert.equal((await world.run(['uninstall', '--yes']).ended).code, 0);
    await world.gone(...lifecycleCrds(), object('v1', 'Namespace', HOME));
    assert.deepEqual(await world.alive(...all), uids);
  });

  it('is uninstalled only on a yes, webhooks first, whether its server runs or is down, and resumes when installed again', async () => {
    await applyShipped(world);
    await world.serve();
    const { running, meta, all, uids } = await modules();
    for (const [input, code] of [
      ['', 2],
      ['n\n', 1],
    ]) {
      const asked = await world.run(['uninstall'], { input }).ended;
      assert.deepEqual(
        [asked.code, asked.stdout, /1 Deployment[^]*Go ahead\?/.test(asked.stderr)],
        [code, '', true],
        asked.stderr,
      );
    }
    assert.match(
      (await world.run(['uninstall', '--yes', '-n', 'default']).ended).stderr,
      /installed in kcp-system/,
    );
    await world.alive(DEPLOYMENT, ...WEBHOOKS);

    for (const down of [false, true]) {
      if (down) await world.server.stop('SIGKILL');
      const { code, stdout } = await world.run(['uninstall'], { input: 'y\n' }).ended;
      assert.deepEqual(
        [code, /^deleted Validating.*\ndeleted Mutating[^]*released Kyma/.test(stdout)],
        [0, true],
        stdout,
      );
      if (!down) assert.equal((await world.server.ended).code, 0);
      for (const gone of [DEPLOYMENT, ...WEBHOOKS]) assert.equal(await world.get(gone), undefined);
      for (const held of [kyma([]), meta, await world.manifest(running.name)])
        assert.equal((await world.get(held)).metadata.finalizers, undefined);
      assert.deepEqual(
        [await world.alive(...all), (await world.get(running.defaultCr)).metadata.finalizers],
        [uids, [running.finalizer]],
      );

      await world.serve();
      await eventually(async () => assert.ok((await world.manifest(running.name)).metadata.finalizers));
      await world.module(running.name, 'Ready');
    }
    assert.deepEqual(await world.alive(...all), uids);
  });

  it('that starts while an uninstall is under way ends with that, and puts nothing back', async () => {
    const lease = await world.apply(
      object('coordination.k8s.io/v1', 'Lease', `${HOME}/modwarden-modules`, {
        spec: { holderIdentity: 'modwarden-uninstall', leaseDurationSeconds: 600 },
      }),
    );
    const [port] = await reservePorts(1);
    const late = world.run([
      'serve',
      '--no-webhooks',
      '--bind=127.0.0.1',
      `--metrics-port=${port}`,
      '--kubeconfig',
      world.proxy.kubeconfig,
    ]);
    await eventually(() =>
      assert.ok(
        world.proxy.requests.filter((line) => line.endsWith('/leases/modwarden-modules')).length >= 2,
      ),
    );
    await world.delete(lease);
    assert.deepEqual([(await late.ended).code, late.stdout.includes('leading')], [0, false]);
  });

  it("refuses to start on an older release's CRDs, and keeps a Secret's data out of its log, status and Events", async () => {
    const [crd] = lifecycleCrds();
    await world.client.apply(
      await world.resourceOf(crd),
      edited(crd, {
        'spec.versions.0.schema.openAPIV3Schema.properties.spec.properties.modules.items.properties.patches':
          undefined,
      }),
    );
    assert.match((await world.run(['serve']).ended).stderr, naming('older', 'spec.modules.patches'));
    await prepareForModwarden(world.client, HOME);

    await world.serve();
    const module = sampleModule();
    await world.release(module, '1.0.0', {
      add: [object('v1', 'Secret', 'kyma-system/a', { stringData: { pin: 73_519_046 } })],
    });
    await world.list(module.name);
    const { message } = await world.module(
      module.name,
      'Error',
      because('ApplyFailed', 'Secret kyma-system/a', '[redacted]'),
    );
    await world.event('ModuleFailed', /Secret/);
    assert.doesNotMatch(
      [message, world.server.stdout, ...(await world.events('ModuleFailed'))].join(),
      /73519046/,
    );
  });

  it('has metrics that promtool accepts, and every one that the example alerts use', async function () {
    needsProgram(this, 'promtool');
    await world.serve();
    await modules();
    await assert.rejects(world.delete(kyma([])), /kyma-in-use/);
    assert.equal(
      await world.metric('modwarden_contract_verdicts_total', { contract: 'kyma-in-use', verdict: 'deny' }),
      1,
    );
    assert.equal(
      await world.metric('modwarden_contract_duration_seconds_count', { contract: 'kyma-in-use' }),
      1,
    );
    await eventually(async () => assert.ok((await world.metric('modwarden_removal_blocked_seconds')) > 0));
    assert.match(world.server.stdout, /"uid":"[0-9a-f-]{36}","contract":"kyma-in-use"/);

    const text = await (await fetch(`http://127.0.0.1:${world.healthPort}/metrics`)).text();
    const input = text.replaceAll(/^(# \w+ )?(nodejs|process)_.*\n/gm, '');
    assert.deepEqual(await start('promtool', ['check', 'metrics'], { input }).ended, {
      code: 0,
      stdout: '',
      stderr: '',
    });
    const used = readFileSync(join(MANIFESTS, 'examples/alerts/alerts.yaml'), 'utf8').match(/modwarden_\w+/g);
    assert.deepEqual(
      used.filter((name) => !new RegExp(`^${name}`, 'm').test(text)),
      // Only a control plane has it, where rollouts.test.ts reads it.
      ['modwarden_rollout_state'],
    );
  });
});
