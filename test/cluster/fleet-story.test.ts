import assert from 'node:assert/strict';
import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import { eventually } from '../support/eventually.ts';
import { useFleet, WEBHOOKS } from '../support/fleet.ts';
import { because, naming } from '../support/messages.ts';
import { edited, HOME, kyma, object, releaseMeta, sampleModule } from '../support/objects.ts';

describe('a control plane with two runtimes', () => {
  const { world, runtimes, restart } = useFleet(2);
  const [one, other] = runtimes;
  const applyKyma = (cluster, written) =>
    cluster.kubectl(['apply', '--server-side', '--force-conflicts', '-f', '-'], JSON.stringify(written));
  const cli = (cluster, ...args) => cluster.run(args).ended;

  async function block(runtime, module, thing = 'shop/orders') {
    await runtime.list(module.name);
    await runtime.module(module.name, 'Ready', '1.0.0');
    const guard = runtime.run([
      'guard',
      `--cr=Operator.${module.group}/default`,
      `--finalizer=${module.finalizer}`,
      `--watch=Thing.${module.group}`,
    ]);
    await runtime.apply(module.thing(thing));
    await runtime.list();
    await runtime.module(module.name, 'Deleting', because('RemovalBlocked', `1 Thing (${thing})`));
    await runtime.terminating(module.defaultCr);
    return guard;
  }

  async function story(module) {
    const guard = await block(one, module);
    await one.recorded('Warning', /shop\/orders/);
    const uids = await one.alive(module.manager(), module.thing('shop/orders'));
    const firstCr = await one.get(module.defaultCr);

    const denied = await applyKyma(one, one.kymaWith([module.name]));
    assert.equal(denied.code, 1);
    assert.match(
      denied.stderr,
      naming('[reenable-while-deleting]', `"${module.name}"`, '1 Thing (shop/orders)'),
    );

    await world.release(module, '1.0.1');
    await one.module(module.name, 'Deleting', '1.0.1');
    await eventually(async () =>
      assert.equal(await one.image(module.manager()), 'example.com/manager:1.0.1'),
    );
    assert.deepEqual(await one.alive(module.manager(), module.thing('shop/orders')), uids);

    await one.delete(module.thing('shop/orders'));
    await one.removed(module.name);
    await one.gone(module.defaultCr, ...module.objects());
    assert.deepEqual(await one.manifests(), []);

    assert.equal((await applyKyma(one, one.kymaWith([module.name]))).code, 0);
    await one.module(module.name, 'Ready', '1.0.1');
    assert.notEqual((await one.alive(module.defaultCr))[0], firstCr.metadata.uid);
    assert.equal((await one.manifests())[0].spec.remote, true);
    for (const part of module.objects())
      assert.equal(await world.get(part), undefined, 'nothing goes into the control plane');
    await guard.stop();
  }

  async function pinnedInOther(module) {
    await world.release(module);
    await Promise.all([one.join(), other.join({ modules: [{ name: module.name, version: '1.0.0' }] })]);
    return other.revisions([...module.objects(), module.defaultCr, other.kymaWith([])]);
  }

  it('tells the main story in one, and leaves the same module in the other untouched', async () => {
    const module = sampleModule({ guarded: true });
    const before = await pinnedInOther(module);
    await story(module);
    assert.deepEqual(
      await other.revisions([...module.objects(), module.defaultCr, other.kymaWith([])]),
      before,
    );
    await other.module(module.name, 'Ready', '1.0.0');
  });

  it('tells it while the other is frozen, which is reported and then catches up', async () => {
    const module = sampleModule({ guarded: true });
    await world.release(module);
    await Promise.all([one.join(), other.join({ modules: [module.name] })]);
    other.plane.freeze(true);
    await story(module);

    const { modules } = await other.recorded('Error', /cannot reach the runtime/, 90_000);
    assert.deepEqual(
      modules.map(({ state, version }) => [state, version]),
      [['Error', '1.0.0']],
    );
    other.plane.freeze(false);
    await other.module(module.name, 'Ready', '1.0.1');
  });

  it('answers each runtime only at its own URL, and only about its own objects', async () => {
    const module = sampleModule({ guarded: true });
    await world.release(module);
    await Promise.all([one.join(), other.join()]);
    const guard = await block(one, module, 'shop/secret-project');
    const ca = Buffer.from((await one.get(WEBHOOKS[0])).webhooks[0].clientConfig.caBundle, 'base64');
    const ask = (url, written, operation = 'CREATE') =>
      new Promise((resolve, reject) => {
        const { kind, metadata } = written;
        const review = {
          uid: 'u',
          userInfo: { username: 'admin', groups: ['system:masters'] },
          operation,
          kind: { group: 'operator.kyma-project.io', version: 'v1beta2', kind },
          ...metadata,
          [operation === 'DELETE' ? 'oldObject' : 'object']: written,
        };
        request(url, { method: 'POST', ca, headers: { 'content-type': 'application/json' } }, (response) => {
          text(response).then((body) => resolve({ status: response.statusCode, body }), reject);
        })
          .on('error', reject)
          .end(
            JSON.stringify({ apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request: review }),
          );
      });
    const [own, theirs] = [await one.webhookUrl(), await other.webhookUrl()];
    const reenabling = one.kymaWith([module.name]);
    const record = kyma([module.name], { name: one.name });

    assert.match((await ask(own, reenabling)).body, /secret-project/);
    for (const [written, operation] of [[reenabling], [record], [record, 'DELETE']]) {
      const { status, body } = await ask(theirs, written, operation);
      assert.equal(status, 200);
      assert.doesNotMatch(body, /secret-project/);
    }
    const { origin } = new URL(own);
    const token = theirs.split('/').at(-2);
    const wrong = [
      `runtimes/${one.name}/${token}/`,
      `runtimes/nobody/${token}/`,
      `control-plane/${token}/`,
      '',
    ];
    const answers = await Promise.all(wrong.map((route) => ask(`${origin}/${route}validate`, reenabling)));
    assert.deepEqual(
      answers.map(({ status }) => status),
      [403, 403, 403, 404],
    );
    assert.ok(!world.server.stdout.includes(token), 'no token is logged');
    await guard.stop();
  });

  it('gives every runtime a new URL when the key is deleted, and a new CA when that is', async () => {
    await one.join();
    const hook = async () => (await one.get(WEBHOOKS[0])).webhooks[0].clientConfig;
    const before = await hook();
    for (const use of ['routes', 'tls'])
      await world.delete(object('v1', 'Secret', `${HOME}/modwarden-modules-${use}`));
    await eventually(async () => {
      const { url, caBundle } = await hook();
      assert.ok(url !== before.url && caBundle !== before.caBundle);
      assert.match(world.server.stdout, /serving a new certificate/);
    });
    assert.match((await applyKyma(one, one.kymaWith(['nothing']))).stderr, /\[unknown-module\]/);
  });

  it("guards a module's objects in the runtime, and has one Kyma there", async () => {
    const module = sampleModule();
    await world.release(module);
    await one.join({ modules: [module.name] });
    await one.apply(module.thing('shop/orders'));
    const dryDelete = (...args) => one.kubectl(['delete', '--dry-run=server', ...args]);
    await eventually(async () =>
      assert.match((await dryDelete('crd', `things.${module.group}`)).stderr, /\[crd-in-use\].*shop\/orders/),
    );
    assert.match(
      (await dryDelete('namespace', 'kyma-system')).stderr,
      /\[manager-in-use\] .*Namespace kyma-system/,
    );
    const second = await applyKyma(one, kyma([], { name: 'second', namespace: 'kyma-system' }));
    assert.match(second.stderr, /\[single-kyma\] .*"default"/);
  });

  it('warns in the control plane, from what is in the runtimes', async () => {
    const module = sampleModule();
    await world.release(module, '0.9.0');
    await world.release(module);
    await Promise.all([one.join({ modules: [module.name] }), other.join({ modules: [module.name] })]);
    await one.apply(module.thing('shop/orders'));
    const dry = async (written) =>
      (
        await world.kubectl(
          ['apply', '--server-side', '--force-conflicts', '--dry-run=server', '-f', '-'],
          JSON.stringify(written),
        )
      ).stderr;

    assert.match(
      await dry(edited(one.record([module.name]), { 'spec.channel': 'fast' })),
      /^Warning: \[runtime-decides\] .*\n$/,
    );
    assert.equal(await dry(edited(one.record([module.name]), { 'spec.skipMaintenanceWindows': true })), '');
    assert.match(
      await dry(releaseMeta(module.name, { regular: '0.9.0' })),
      naming('[downgrade]', '1.0.0', '2 runtimes'),
    );
    assert.match(
      await dry(kyma([{ name: 'nothing' }], { name: 'third' })),
      /^Warning: \[unknown-module\].*\n$/,
    );
    const deletion = (runtime) => world.kubectl(['delete', 'kyma', runtime.name, '--dry-run=server']);
    assert.match(
      (await deletion(one)).stderr,
      new RegExp(`^Warning: \\[removal-blocked\\] .*runtime ${one.name}\\b.*shop/orders`),
    );
    assert.deepEqual([(await deletion(other)).code, (await deletion(other)).stderr], [0, '']);
  });

  it('is steered and shown from the command line, from either side', async () => {
    const module = sampleModule({ guarded: true });
    await world.release(module);
    await Promise.all([one.join(), other.join()]);
    const vague = await cli(world, 'enable', module.name);
    assert.equal(vague.code, 2);
    assert.match(vague.stderr, /--kyma\b.*skr/);

    const promote = ['publish', `--name=${module.name}`, '--version=1.0.0', '--channel=fast'];
    const [unsaid, misplaced] = [await cli(world, ...promote, '--enable'), await cli(one, ...promote)];
    assert.deepEqual([unsaid.code, unsaid.stdout, misplaced.code], [2, '', 2]);
    assert.match(misplaced.stderr, naming(/[Pp]ublish/, 'control plane'));

    assert.equal((await cli(world, 'enable', module.name, '--kyma', other.name)).code, 0);
    const waited = await cli(world, 'status', module.name, '--kyma', other.name, '--wait');
    assert.match(
      waited.stdout,
      new RegExp(`^Kyma ${HOME}/${other.name}: Ready\n[^]*${module.name} +1.0.0 +regular +Ready`),
    );
    assert.equal((await cli(other, 'enable', module.name, '--version', '1.0.0')).code, 0);
    assert.match(
      (await cli(other, 'status', '--wait')).stdout,
      /^Kyma kyma-system\/default: Ready\n[^]*1.0.0 \(pinned\)/,
    );

    const guard = await block(one, module);
    const fleet = (await cli(world, 'status')).stdout;
    assert.match(fleet, /^2 runtimes in kcp-system: 1 Ready, 1 Warning\n/);
    assert.match(fleet, new RegExp(`^${one.name} +Warning +0/1$`, 'm'));
    assert.match(fleet, new RegExp(`^${one.name}: ${module.name}: .*shop/orders`, 'm'));
    const { runtimes: pictures } = JSON.parse((await cli(world, 'status', module.name, '-o', 'json')).stdout);
    assert.deepEqual(pictures.map(({ modules }) => modules[0].state).toSorted(), ['Deleting', 'Ready']);

    const tree = (await cli(world, 'status', '--kyma', one.name)).stdout;
    assert.match(
      tree,
      /are for the runtime, at https:[^]*└─ Thing shop\/orders\n[^]*kubectl delete thing[^]*modwarden enable \S+ --kyma skr/,
    );

    await world.delete(one.record());
    await eventually(async () => {
      for (const { stdout } of [await cli(world, 'status', '--kyma', one.name), await cli(one, 'status')]) {
        assert.match(stdout, /the control plane's Kyma is being deleted/);
        assert.doesNotMatch(stdout, /modwarden enable/);
      }
    });
    assert.match((await cli(world, 'enable', module.name, '--kyma', one.name)).stderr, /is being deleted/);
    await guard.stop();
  });

  it('says so where a runtime cannot call back, and takes the webhooks out when they are turned off', async () => {
    const module = sampleModule();
    await world.release(module);
    await restart('--runtime-webhook-url', world.web.serve('/', '').replace('http:', 'https:'));
    await one.register({ modules: [module.name] });
    const status = await one.recorded('Warning', /--runtime-webhook-url/);
    assert.ok(!JSON.stringify(status).includes((await one.webhookUrl()).split('/').at(-2)));
    await one.module(module.name, 'Ready');

    world.urlFlags = ['--webhook-url'];
    await restart();
    world.urlFlags.push('--runtime-webhook-url');
    await one.recorded('Ready');
    await one.gone(...WEBHOOKS);
  });

  it('is not mistaken for a single cluster, and is uninstalled along with the webhooks in its runtimes', async () => {
    const module = sampleModule();
    await restart();
    await world.release(module);
    await one.join({ modules: [module.name] });
    const mistaken = await cli(world, 'serve', '--no-webhooks');
    assert.equal(mistaken.code, 2);
    assert.match(mistaken.stderr, /--mode control-plane/);

    assert.equal((await cli(world, 'uninstall', '--yes')).code, 0);
    await one.gone(...WEBHOOKS);
    await one.alive(...module.objects(), module.defaultCr);
    await world.gone(object('v1', 'Secret', `${HOME}/modwarden-modules-routes`));
  });
});
