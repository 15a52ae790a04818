import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { unless } from '../../src/kube/api-error.ts';
import { eventually } from '../support/eventually.ts';
import { naming } from '../support/messages.ts';
import { annotated, configMap, deployment, edited, object, sampleModule } from '../support/objects.ts';
import { inForce, isCalled, judgedBy, serveWebhook, webhookConfiguration } from '../support/webhook.ts';
import { useWorld } from '../support/world.ts';

describe("a module's own webhooks and operator", () => {
  const world = useWorld();
  const denyingAll = async () => ({ clientConfig: await serveWebhook(world, () => 'never') });

  /** Does `work` over and over for as long as the manager exists. */
  function asOperator(module, work) {
    const loop = async () => {
      for (; await world.get(module.manager()); await sleep(20)) await unless([403, 404, 405, 409], work());
    };
    return loop();
  }

  const RELEASES = {
    'drops it while it is down': { next: () => [] },
    'drops it while it denies': { denies: true, next: () => [] },
    'drops it from a configuration that stays': {
      denies: true,
      next: (hook) => [edited(hook, { 'webhooks.0.name': 'next.example.com', 'webhooks.0.rules': [] })],
    },
    'keeps it while it is down': { next: (hook) => [hook] },
  };
  for (const [title, { denies, next }] of Object.entries(RELEASES)) {
    it(`do not bar a release that ${title}`, async () => {
      const module = sampleModule();
      const web = (image) => judgedBy(module.name, deployment(`kyma-system/${module.name}-web`, image));
      const settings = judgedBy(module.name, configMap(`kyma-system/${module.name}-settings`));
      const config = denies ? await denyingAll() : {};
      const hook = webhookConfiguration(module.name, ['CREATE', 'UPDATE'], config);
      await world.install(module, { add: [web('a:1'), settings, hook] });
      await isCalled(world, module.name);
      await world.release(module, '2.0.0', { add: [web('a:2'), settings, ...next(hook)] });
      await world.module(module.name, 'Ready', '2.0.0');
      assert.equal(await world.image(web()), 'a:2');
      if (next(hook)[0] !== hook) return;
      // It is in force again, and does not bar a repair either.
      await isCalled(world, module.name);
      await world.delete(settings);
      await world.exists(settings);
      await eventually(async () => assert.deepEqual((await world.get(hook)).metadata.annotations, undefined));
    });
  }

  it('are mended by a release that also changes a custom resource, and get the policy that it asks for', async () => {
    const module = sampleModule();
    const thing = (size) =>
      edited(judgedBy(module.name, module.thing('kyma-system/own')), { 'spec.size': size });
    await world.install(module, { add: [thing(1), webhookConfiguration(module.name, ['CREATE', 'UPDATE'])] });
    await isCalled(world, module.name);
    const mended = webhookConfiguration(module.name, ['CREATE', 'UPDATE'], {
      clientConfig: await serveWebhook(world, () => undefined),
      failurePolicy: 'Ignore',
    });
    await world.release(module, '2.0.0', { add: [thing(2), mended] });
    await world.module(module.name, 'Ready', '2.0.0');
    assert.deepEqual(
      [(await world.get(thing(2))).spec.size, (await world.get(mended)).webhooks[0].failurePolicy],
      [2, 'Ignore'],
    );
  });

  it('are named where one that the operator registered keeps a finalizer from being released, and force passes it', async () => {
    const module = sampleModule();
    const service = object('v1', 'Service', `kyma-system/${module.name}`, {
      spec: { ports: [{ port: 443 }] },
    });
    await world.install(module, { add: [service] });
    await world.patch(module.defaultCr, {
      metadata: { labels: { 'judged-by': module.name }, finalizers: [module.finalizer] },
    });
    const hook = await world.apply(webhookConfiguration(module.name, ['CREATE', 'UPDATE']));
    await isCalled(world, module.name);
    await world.list();
    await world.module(module.name, 'Deleting', naming('is down', 'modwarden.dev/force-removal=true'));
    await world.patch(await world.manifest(module.name), {
      metadata: annotated({ 'modwarden.dev/force-removal': 'true' }),
    });
    await world.gone(hook);
    await eventually(() => world.dropFinalizers(module.defaultCr));
    await world.removed(module.name);
  });

  it('do not outlive a removal where the operator makes a shipped one again', async () => {
    const module = sampleModule();
    const service = object('v1', 'Service', `kyma-system/${module.name}`, {
      spec: { ports: [{ port: 443 }] },
    });
    const hook = webhookConfiguration(module.name, ['CREATE']);
    await world.install(module, { add: [service, hook] });
    await world.patch(module.role, { metadata: { finalizers: ['example.com/slow'] } });
    await world.list();
    await world.terminating(module.role);
    await world.gone(hook);
    await world.apply(hook);
    await world.dropFinalizers(module.role);
    await world.removed(module.name);
    await world.gone(hook);
  });

  it('do not bar a migration that the template asks for, and stop the command before its first write', async () => {
    const module = sampleModule();
    const hook = webhookConfiguration(module.name, ['UPDATE', 'CREATE']);
    const only = edited(module.crds.thing, { 'spec.versions.0.name': 'v2' });
    const thing = judgedBy(module.name, module.thing('shop/orders'));
    await world.install(module);
    await world.apply(thing);
    await world.release(module, '1.1.0', { add: [hook] });
    await isCalled(world, module.name);
    const { code, stderr } = await world.run(['migrate', '--crd', only.metadata.name]).ended;
    assert.deepEqual(
      [code, naming('shop/orders', 'Bring that webhook back').test(stderr)],
      [1, true],
      stderr,
    );
    await world.release(module, '2.0.0', {
      add: [only],
      associatedResources: [],
      annotations: { 'modwarden.dev/migrate-storage': 'true' },
    });
    await world.module(module.name, 'Ready', '2.0.0');
    assert.deepEqual((await world.get(only)).status.storedVersions, ['v2']);
  });

  it("are not all that holds a release whole: so does someone else's, in a new Namespace or under a changed CRD", async () => {
    const module = sampleModule();
    const [down, denying] = [`${module.name}-down`, `${module.name}-denying`];
    await world.install(module);
    await world.apply(
      webhookConfiguration(down, ['CREATE']),
      webhookConfiguration(denying, ['CREATE'], await denyingAll()),
    );
    await Promise.all([down, denying].map((name) => isCalled(world, name)));
    const space = object('v1', 'Namespace', module.name);
    await world.release(module, '2.0.0', { add: [space, judgedBy(down, configMap(`${module.name}/a`))] });
    await world.module(module.name, 'Warning', naming('2.0.0 is held', 'is down'));
    const redefined = edited(module.crds.thing, {
      'spec.versions.0.schema.openAPIV3Schema.description': 'new',
    });
    await world.release(module, '3.0.0', {
      add: [redefined, judgedBy(denying, module.thing('kyma-system/own'))],
    });
    await eventually(async () =>
      assert.match(
        (await world.manifest(module.name)).status.conditions.map(({ message }) => message).join(),
        /never/,
      ),
    );
    assert.deepEqual(
      [await world.get(space), await world.image(module.manager())],
      [undefined, 'example.com/manager:1.0.0'],
    );
  });

  it('are in force again after a crash while they were passed over', async () => {
    const module = sampleModule();
    const hook = webhookConfiguration(module.name, ['CREATE']);
    await world.install(module, { add: [hook] });
    await world.kill();
    await world.patch(hook, {
      metadata: annotated({ 'modwarden.dev/suspended-webhooks': hook.webhooks[0].name }),
      webhooks: [{ ...hook.webhooks[0], failurePolicy: 'Ignore' }],
    });
    await world.serve();
    await isCalled(world, module.name);
  });

  it('do not bar a removal while they are down, or while they deny the teardown', async () => {
    for (const isDown of [true, false]) {
      const module = sampleModule();
      const hook = webhookConfiguration(module.name, ['DELETE'], isDown ? {} : await denyingAll());
      const data = isDown ? judgedBy(module.name, module.operator('default')) : module.operator('default');
      const shipped = judgedBy(module.name, module.extra('kyma-system/shipped'));
      await world.install(module, { add: [hook, shipped], data });
      await inForce(async () =>
        world.client.delete(await world.resourceOf(shipped), shipped.metadata, {}, { dryRun: true }),
      );
      await world.list();
      await world.removed(module.name);
      await world.gone(hook, ...module.objects());
    }
  });

  it('go before their Service where nobody shipped them, in a prune and in a removal', async () => {
    const module = sampleModule();
    const [early, late] = ['early', 'late'].map((when) => `${module.name}-${when}`);
    const service = (name) =>
      object('v1', 'Service', `kyma-system/${name}`, { spec: { ports: [{ port: 443 }] } });
    const [elsewhere] = webhookConfiguration('elsewhere', ['CREATE']).webhooks;
    const [whole, mixed] = [webhookConfiguration(late, ['CREATE']), webhookConfiguration(early, ['CREATE'])];
    mixed.webhooks.push(elsewhere);
    await world.install(module, { add: [service(early), service(late)] });
    await world.apply(whole, mixed);

    await world.release(module, '2.0.0', { add: [service(late)] });
    await world.gone(service(early));
    assert.deepEqual(
      (await world.get(mixed)).webhooks.map(({ name }) => name),
      [elsewhere.name],
    );
    assert.ok(
      (await world.json('plan', module.name, '--disable')).delete.some(({ kind }) => kind === whole.kind),
    );
    // The operator registers it again for as long as it runs.
    const operator = asOperator(module, async () => (await world.get(service(late))) && world.apply(whole));
    await world.list();
    await Promise.all([operator, world.removed(module.name)]);
    await world.gone(whole);
    await world.event('StrayHookDeleted', naming(whole.kind, late));
  });

  it('do not keep a removal from ending by making their objects again, finalizers included', async () => {
    const module = sampleModule();
    await world.install(module, { annotations: { 'modwarden.dev/operator-made': 'made-by=operator' } });
    const made = module.extra('kyma-system/setting', {
      labels: { 'made-by': 'operator' },
      finalizers: ['example.com/operator'],
    });
    const resource = await world.resourceOf(made);
    await world.client.create(resource, made);
    let remade = 0;
    const operator = asOperator(module, async () => {
      if ((await world.client.get(resource, made.metadata))?.metadata.deletionTimestamp)
        await world.dropFinalizers(made);
      await world.client.create(resource, made);
      remade++;
    });
    await world.list();
    await Promise.all([operator, world.removed(module.name)]);
    await world.gone(...module.objects());
    assert.ok(remade > 0);
  });

  it('outlive the shipped objects that hold their finalizer, in a prune and in a removal', async () => {
    const module = sampleModule();
    const [dropped, settings, helper] = [
      configMap(`kyma-system/${module.name}-old`),
      configMap(`kyma-system/${module.name}`),
      deployment(`kyma-system/${module.name}-helper`, 'a:1'),
    ];
    await world.install(module, { add: [dropped, settings, helper] });
    for (const held of [dropped, settings, module.role])
      await world.patch(held, { metadata: { finalizers: ['example.com/operator'] } });

    await world.release(module, '2.0.0', { add: [settings] });
    await world.module(module.name, 'Ready', naming(dropped.metadata.name, 'example.com/operator'));
    await world.alive(helper);
    await world.dropFinalizers(dropped);
    await world.gone(helper);

    await world.list();
    for (const [held, ...still] of [[settings, module.role], [module.role]]) {
      await world.terminating(held);
      await world.pass(module.name);
      await world.alive(module.manager(), module.account, ...still);
      await world.dropFinalizers(held);
    }
    await world.removed(module.name);
  });
});
