import assert from 'node:assert/strict';
import { UNAVAILABLE } from '../../src/sandbox/workloads.ts';
import { eventually } from '../support/eventually.ts';
import { because, FINALIZING, naming, without } from '../support/messages.ts';
import {
  ALLOW_DELETION,
  configMap,
  kyma,
  namespace,
  object,
  ownedBy,
  releaseMeta,
  sampleModule,
  template,
} from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

const SLOW = { finalizers: ['example.com/slow'] };

describe('removing a module', () => {
  const world = useWorld();
  const deletions = (from) =>
    world.proxy
      .writes()
      .slice(from)
      .filter((line) => line.startsWith('DELETE'));

  it('deletes in order: default CR, own objects, hooks, workloads, RBAC, CRDs, Namespaces', async function () {
    world.needsControllerManager(this);
    const module = sampleModule();
    const space = namespace(`${module.name}-system`);
    const backend = object('v1', 'Service', `${module.name}-system/api`, {
      spec: { ports: [{ port: 443 }] },
    });
    const apiService = object('apiregistration.k8s.io/v1', 'APIService', `v1.metrics.${module.group}`, {
      spec: {
        group: `metrics.${module.group}`,
        version: 'v1',
        groupPriorityMinimum: 100,
        versionPriority: 100,
        insecureSkipTLSVerify: true,
        service: backend.metadata,
      },
    });
    await world.install(module, {
      add: [apiService, backend, space, module.extra(`${module.name}-system/shipped`)],
    });
    const from = world.proxy.writes().length;
    await world.list();
    await world.removed(module.name);
    await world.gone(space, apiService, ...module.objects());

    const rank = (line) =>
      [
        /operators\/default$/,
        /extras\/shipped$/,
        /apiservices/,
        /deployments|services/,
        /clusterroles|serviceaccounts/,
        /customresourcedef/,
        /namespaces\/[^/]+$/,
        /manifests/,
      ].findIndex((pattern) => pattern.test(line));
    const ranks = deletions(from)
      .filter((line) => !/\/(secrets|moduleconfigs)\//.test(line))
      .map(rank);
    assert.deepEqual(ranks, [0, 1, 2, 3, 3, 4, 4, 5, 5, 5, 6, 7]);
    await world.alive(namespace('kyma-system'));
  });

  it('removes the modules of a deleted Kyma, which stays until they are gone', async () => {
    const module = sampleModule();
    await world.install(module);
    const thing = await world.apply(module.thing('shop/a'));
    await world.patch(kyma([]), ALLOW_DELETION);
    await world.kubectl(['delete', 'kyma', 'default', '--cascade=foreground', '--wait=false']);
    assert.equal(
      (await world.module(module.name, 'Deleting', because('RemovalBlocked', 'shop/a'))).overall,
      'Warning',
    );
    await world.delete(thing);
    await world.gone(kyma([]), ...module.objects());
  });

  it('is cancelled, with every UID kept, by enabling again before the default CR was deleted', async () => {
    const module = sampleModule();
    await world.install(module);
    await world.apply(module.thing('shop/a'));
    const all = [module.defaultCr, module.thing('shop/a'), ...module.objects()];
    const uids = await world.alive(...all);
    await world.list();
    await world.module(
      module.name,
      'Deleting',
      because('RemovalBlocked', '1 Thing (shop/a)', without('1 Operator')),
    );
    await world.list(module.name);
    await world.module(module.name, 'Ready');
    assert.deepEqual(await world.alive(...all), uids);
  });

  it('waits for associated resources itself where the default CR has lost the declared finalizer', async () => {
    const module = sampleModule({ guarded: true });
    await world.install(module);
    await world.dropFinalizers(module.defaultCr);
    await world.apply(module.thing('shop/a'));
    await world.list();
    await world.module(
      module.name,
      'Deleting',
      because('RemovalBlocked', '1 Thing', without(module.finalizer)),
    );
    await world.alive(module.defaultCr);
  });

  it('keeps manager and RBAC until a slow finalizer ends, when disabled right after enabling', async () => {
    const module = sampleModule({ guarded: true });
    await world.release(module);
    await world.list(module.name);
    await world.exists(module.defaultCr);
    await world.list();
    await world.module(
      module.name,
      'Deleting',
      because(FINALIZING, 'Operator kyma-system/default', module.finalizer),
    );
    await world.pass(module.name);
    await world.alive(...module.objects());
    assert.deepEqual((await world.get(module.defaultCr)).metadata.finalizers, [module.finalizer]);
    await world.dropFinalizers(module.defaultCr);
    await world.gone(...module.objects());
  });

  it("waits for a user's object of a second CRD, and then for a finalized one of its own, naming each", async () => {
    const module = sampleModule();
    const shipped = module.extra('kyma-system/shipped', SLOW);
    await world.install(module, { add: [shipped] });
    const mine = await world.apply(module.extra('shop/mine'));
    await world.list();
    await world.module(
      module.name,
      'Deleting',
      because('RemovalBlocked', '1 Extra (shop/mine)', without('1 Operator')),
    );
    await world.alive(shipped);

    await world.delete(mine);
    await world.module(
      module.name,
      'Deleting',
      because(FINALIZING, '1 Extra (kyma-system/shipped)', 'example.com/slow'),
    );
    await world.delete(module.role);
    await world.exists(module.role);
    await world.alive(...module.objects());
    await world.dropFinalizers(shipped);
    await world.gone(...module.objects());
  });

  it('is not blocked by what the operator made, by owner or by label', async () => {
    const module = sampleModule();
    await world.install(module, { annotations: { 'modwarden.dev/operator-made': 'made-by=operator' } });
    const link = await world.apply(
      configMap('kyma-system/link', {}, ownedBy(await world.get(module.manager()))),
    );
    await world.apply(
      module.thing('kyma-system/by-cr', ownedBy(await world.get(module.defaultCr))),
      module.thing('kyma-system/by-chain', ownedBy(link)),
      module.thing('shop/by-label', { labels: { 'made-by': 'operator' } }),
      module.thing('shop/mine'),
    );
    await world.list();
    await world.module(module.name, 'Deleting', because('RemovalBlocked', '1 Thing (shop/mine)'));
    await world.delete(module.thing('shop/mine'));
    await world.gone(...module.objects());
  });

  it("takes a CR made under the default's name, after that was deleted, for a user's", async () => {
    const module = sampleModule();
    await world.install(module);
    await world.apply(module.extra('shop/a'));
    await world.list();
    await world.module(module.name, 'Deleting', because('RemovalBlocked', '1 Extra'));
    await world.apply(module.defaultCr);
    await world.module(
      module.name,
      'Deleting',
      because('RemovalBlocked', '1 Operator (kyma-system/default)'),
    );
    await world.alive(module.defaultCr);
  });

  it('goes back to waiting, and restores the manager, when a user makes an object during teardown', async () => {
    const module = sampleModule();
    await world.install(module);
    // With the finalizer from the start, the role would go before the manager.
    world.proxy.intercept = async (line) => {
      if (new RegExp(`^DELETE .*/deployments/${module.name}$`).test(line))
        await world.patch(module.role, { metadata: SLOW });
    };
    await world.list();
    await world.module(module.name, 'Deleting', because(FINALIZING, '1 ClusterRole', 'example.com/slow'));
    assert.equal(await world.get(module.manager()), undefined);
    world.proxy.intercept = () => undefined;

    await world.serve('--contract=create-during-removal=off');
    const late = await world.apply(module.thing('shop/late'));
    await world.module(module.name, 'Deleting', because('RemovalBlocked', '1 Thing (shop/late)'));
    await world.exists(module.manager());
    await world.dropFinalizers(module.role);
    await world.delete(late);
    await world.gone(...module.objects());
    await world.serve();
  });

  for (const code of [403, 500]) {
    it(`holds, says why and still repairs while listing blockers fails with ${code}`, async () => {
      const module = sampleModule();
      await world.install(module);
      const thing = await world.apply(module.thing('elsewhere/a'));
      world.proxy.intercept = (line) => line.includes(`${module.group}/v1/things`) && code;
      await world.list();
      const cause = code === 403 ? ['forbidden', /[Gg]rant/] : ['injected 500'];
      const held = await world.module(
        module.name,
        'Error',
        because('RemovalHeld', `Thing.${module.group}`, ...cause),
      );
      assert.equal(held.overall, 'Error');
      await world.release(module, '1.0.1');
      await eventually(async () =>
        assert.equal(await world.image(module.manager()), 'example.com/manager:1.0.1'),
      );
      await world.alive(module.defaultCr, thing);

      world.proxy.intercept = () => undefined;
      assert.equal(
        (await world.module(module.name, 'Deleting', because('RemovalBlocked', 'elsewhere/a'))).overall,
        'Warning',
      );
      assert.equal((await world.manifest(module.name)).status.conditions[0].reason, 'RemovalBlocked');
    });
  }

  it('does not wait for an associated kind whose CRD is absent', async () => {
    const module = sampleModule();
    await world.install(module, {
      associatedResources: [{ group: 'absent.example.com', version: 'v1', kind: 'Ghost' }],
    });
    await world.list();
    await world.gone(...module.objects());
  });

  it("lists at the storage version, so the module's dead conversion webhook does not hold it", async () => {
    const module = sampleModule();
    const { spec } = module.crds.thing;
    spec.versions.push({ ...spec.versions[0], name: 'v2', storage: false });
    const clientConfig = { url: 'https://127.0.0.1:1/convert' };
    spec.conversion = { strategy: 'Webhook', webhook: { conversionReviewVersions: ['v1'], clientConfig } };
    await world.install(module, {
      associatedResources: [{ group: module.group, version: 'v2', kind: 'Thing' }],
    });
    await world.apply(module.thing('shop/a'));
    await world.list();
    await world.module(module.name, 'Deleting', because('RemovalBlocked', '1 Thing (shop/a)'));
  });

  it('says so when the manager is down', async () => {
    const module = sampleModule({ guarded: true });
    await world.install(module);
    await world.patch(module.manager(), { metadata: { annotations: { [UNAVAILABLE]: 'true' } } });
    await world.list();
    const { overall } = await world.module(
      module.name,
      'Deleting',
      because('RemovalBlocked', 'manager', `Deployment kyma-system/${module.name}`, '0 of 1'),
    );
    assert.equal(overall, 'Warning');
  });

  it('needs neither the catalogue nor the server, even after a restart', async () => {
    const module = sampleModule();
    await world.install(module);
    await world.delete(releaseMeta(module.name, {}));
    await world.delete(template(module.name, '1.0.0', ''));
    world.web.files.clear();
    await world.module(module.name, 'Error', naming(`ModuleReleaseMeta "${module.name}"`, '1.0.0'));
    await world.serve();
    await world.list();
    await world.removed(module.name);
    await world.gone(module.defaultCr, ...module.objects());
  });

  it("leaves a Namespace that holds a user's data, with an Event", async () => {
    const module = sampleModule();
    const space = namespace(`${module.name}-system`);
    await world.install(module, { add: [space, namespace('kube-extras')] });
    const notes = await world.apply(configMap(`${module.name}-system/notes`));
    await world.list();
    await world.removed(module.name);
    await world.alive(space, notes, namespace('kube-extras'));
    await world.event('NamespaceKept', naming(`1 ConfigMap (${space.metadata.name}/notes)`));
  });

  it('leaves an object that another module also ships to the last of them', async () => {
    const [first, second] = [sampleModule(), sampleModule()];
    const common = configMap('kyma-system/common');
    await world.release(first, '1.0.0', { add: [common] });
    await world.release(second, '1.0.0', { add: [common, first.crds.extra] });
    await world.list(first.name, second.name);
    await world.kyma(({ state }) => assert.equal(state, 'Ready'));
    const extra = await world.apply(first.extra('shop/a'));
    await world.list(second.name);
    await world.removed(first.name);
    await world.alive(common, extra);
    await world.delete(extra);
    await world.list();
    await world.gone(common, first.crds.extra);
  });
});
