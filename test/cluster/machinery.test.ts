import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SECRETS } from '../../src/api/resources.ts';
import { digestOf } from '../../src/base/hash.ts';
import { KubeClient } from '../../src/kube/client.ts';
import { WatchCache } from '../../src/kube/watch-cache.ts';
import { ManifestStore } from '../../src/sources/manifest-store.ts';
import { eventually } from '../support/eventually.ts';
import { because } from '../support/messages.ts';
import { configMap, object, sampleModule } from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

const CONFIG_MAPS = { group: '', version: 'v1', kind: 'ConfigMap', plural: 'configmaps', namespaced: true };

describe('the machinery', () => {
  const world = useWorld({ serve: false });
  const cleanUps = [];
  afterEach(() => Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp())));

  async function connect(kubeconfig = world.proxy.kubeconfig) {
    const client = await KubeClient.connect([kubeconfig]);
    cleanUps.push(() => client.close());
    return client;
  }

  describe('a watch cache', () => {
    async function follow(labelSelector, client) {
      const timing = { renewSeconds: 30, silenceMs: 1500, longestRetryMs: 200 };
      const cache = new WatchCache(
        client ?? (await connect()),
        { resource: CONFIG_MAPS, labelSelector, metadataOnly: true },
        timing,
      );
      cleanUps.unshift(() => cache.stop());
      const holds = (...names) =>
        eventually(() =>
          assert.deepEqual([cache.problem, cache.list().map((o) => o.metadata.name)], [undefined, names]),
        );
      const item = (name) =>
        configMap(`shop/${name}`, { big: 'data' }, { labels: { [labelSelector]: 'yes' } });
      return { cache, holds, item };
    }

    it('holds only metadata, and follows changes', async () => {
      const { cache, holds, item } = await follow('plain');
      await world.apply(item('a'), item('b'));
      await world.delete(item('a'));
      await holds('b');
      const [held] = cache.list();
      assert.deepEqual(
        [held.kind, held.data, held.metadata.managedFields],
        ['ConfigMap', undefined, undefined],
      );
    });

    it('notices a connection that has gone silent', async () => {
      const { holds, item } = await follow('silent');
      await world.apply(item('c'));
      await holds('c');
      await eventually(() => assert.match(world.proxy.requests.at(-1), /watch=true/));
      world.proxy.silence();
      await world.delete(item('c'));
      await world.apply(item('d'));
      await holds('d');
    });

    it('lists again when the API server says that its version has expired', async () => {
      const client = await connect(world.plane.kubeconfig);
      const statuses = [];
      let lists = 0;
      const stale = {
        // The first list claims a version from before anything that the API server remembers.
        list: async (...args) =>
          ++lists === 1 ? { items: [configMap('shop/ghost')], resourceVersion: '1' } : client.list(...args),
        watch: async (...args) => {
          const events = await client.watch(...args);
          return (async function* () {
            try {
              yield* events;
            } catch (error) {
              statuses.push(error.status);
              throw error;
            }
          })();
        },
      };
      const { holds, item } = await follow('expired', stale);
      await world.apply(item('e'));
      await holds('e');
      assert.equal(statuses[0], 410);
    });

    it('says that it is out of date while the API server is down, and catches up after', async () => {
      const { cache, holds, item } = await follow('restart', await connect(world.plane.kubeconfig));
      await holds();
      await world.plane.stopApiServer();
      await eventually(() => assert.match(cache.problem, /watch of configmaps/));
      await world.plane.startApiServer();
      await world.apply(item('f'));
      await holds('f');
    });
  });

  describe('the client', () => {
    it('lists across pages', async () => {
      const names = Array.from({ length: 520 }, (_, index) => `n${index}`);
      await world.apply(configMap('paged/n0'));
      for (const name of names)
        await world.client.apply(CONFIG_MAPS, configMap(`paged/${name}`, {}, { labels: { paged: 'y' } }));
      const { items } = await world.client.list(CONFIG_MAPS, { labelSelector: 'paged' });
      assert.deepEqual(
        items.map(({ metadata }) => metadata.name),
        names.toSorted(),
      );
    });

    it('repeats a throttled request', async () => {
      const client = await connect();
      let throttled = 0;
      world.proxy.intercept = () => throttled++ === 0 && 429;
      assert.equal(
        (await client.apply(CONFIG_MAPS, configMap('default/throttled'))).metadata.name,
        'throttled',
      );
      assert.equal(throttled, 2);
    });

    it('reads a token file again when its token is refused', async () => {
      const config = JSON.parse(readFileSync(world.proxy.kubeconfig, 'utf8'));
      const [file, tokenFile] = ['rotating.kubeconfig', 'token'].map((name) =>
        join(world.plane.directory, name),
      );
      const admin = config.users[0].user.token;
      const account = await world.apply(object('v1', 'ServiceAccount', 'default/reader'));
      writeFileSync(
        tokenFile,
        JSON.parse(readFileSync(await world.kubeconfigOf(account.metadata), 'utf8')).users[0].user.token,
      );
      config.users[0].user = { tokenFile: 'token' };
      writeFileSync(file, JSON.stringify(config));
      const client = await connect(file);
      await assert.rejects(client.list(SECRETS), /User "system:serviceaccount:default:reader" cannot list/);

      writeFileSync(tokenFile, `${admin}\n`);
      let refusals = 0;
      world.proxy.intercept = () => refusals++ === 0 && 401;
      assert.ok(Array.isArray((await client.list(SECRETS)).items));
    });

    it('refuses a name that would address a whole collection', async () => {
      for (const name of ['', '.', '..', 'a/b']) {
        await assert.rejects(
          world.client.delete(CONFIG_MAPS, { namespace: 'default', name }),
          /not a valid name/,
        );
      }
    });
  });

  describe('the manifest store', () => {
    it('cuts a large manifest into Secrets, and heals one that lost a part', async () => {
      const store = new ManifestStore(world.client, 'default');
      const bytes = randomBytes(2_000_000);
      const digest = digestOf(bytes);
      const chunks = async () =>
        (await world.client.list(SECRETS, { namespace: 'default', metadataOnly: true })).items;
      await store.keep(bytes, async () => {});
      assert.equal((await chunks()).length, 3);
      assert.ok(bytes.equals(await store.read(digest)));

      await world.delete((await chunks())[1]);
      assert.equal(await store.read(digest), undefined);
      await store.keep(bytes, async () => {});
      await store.sweep(async () => new Set([digest]));
      assert.ok(bytes.equals(await store.read(digest)));
      await store.sweep(async () => new Set());
      assert.deepEqual(await chunks(), []);
    });

    it('does not sweep what is about to be referred to, by this process or by another shard', async () => {
      const store = new ManifestStore(world.client, 'default');
      const bytes = randomBytes(100);
      const sweep = async (graceMs) => [
        await store.sweep(async () => new Set(), graceMs),
        (await store.read(digestOf(bytes))) !== undefined,
      ];
      assert.deepEqual(await store.keep(bytes, () => sweep(0)), [false, true]);
      assert.deepEqual(await sweep(600_000), [false, true]);
      assert.deepEqual(await sweep(0), [true, false]);
    });
  });

  it('carries a removal on through a restart of the API server', async () => {
    await world.serve();
    const module = sampleModule();
    await world.install(module);
    await world.apply(module.thing('shop/a'));
    await world.list();
    await world.module(module.name, 'Deleting', because('RemovalBlocked', 'shop/a'));
    await world.plane.stopApiServer();
    await eventually(async () => assert.match(await world.readiness(), /watch of/));
    await world.plane.startApiServer();
    await world.delete(module.thing('shop/a'));
    await world.removed(module.name);
    await world.gone(...module.objects());
    await world.server.stop();
  });
});
