import assert from 'node:assert/strict';
import { gunzipSync } from 'node:zlib';
import { objectKey } from '../../src/api/object.ts';
import { metricsOf } from '../released/interface.ts';
import { Keys, routeToken } from '../released/keys.ts';
import { breakingChanges, readDocuments, RECORDS, RELEASES } from '../released/records.ts';
import { restore } from '../released/restore.ts';
import {
  blocked,
  BLOCKER,
  EXTRA,
  IMAGE,
  mandatory,
  MONITOR,
  PATCHES,
  pinned,
  serveRepository,
  SETTINGS,
  SLO,
  stored,
} from '../released/scenario.ts';
import { installAddOn, readyAs, serveAddOn } from '../support/add-on.ts';
import { eventually } from '../support/eventually.ts';
import { pollNow } from '../support/monitors.ts';
import { ruleOf } from '../support/slos.ts';
import { World } from '../support/world.ts';

const MODULES = [pinned, blocked, stored, mandatory];
const RECONCILED = /^(Kyma|Manifest|ModuleConfig|\w+WebhookConfiguration)$/;
const readyOf = ({ status }) => status.conditions.find(({ type }) => type === 'Ready').reason;
const ofKind = (objects, wanted) => objects.filter(({ kind }) => kind === wanted);
const hooksIn = (objects) => objects.filter(({ webhooks }) => webhooks);

/** The part of a Manifest that cannot be worked out again. */
function recordOf({ metadata: { uid, finalizers }, spec, status }) {
  const { installed, synced, dropped, defaultResource, blockedSince, lastReadyVersion } = status;
  return {
    uid,
    finalizers,
    spec,
    installed,
    synced,
    dropped,
    defaultResource,
    blockedSince,
    lastReadyVersion,
  };
}

for (const release of RELEASES) {
  // One cluster goes through these in order, as it would after Modwarden is upgraded.
  describe(`the objects that ${release} stored`, () => {
    const world = new World();
    let keys, restored, addOns;

    before(async () => {
      await world.start({ shared: true });
      // These servers must not take the keys that other suites pass on, nor pass their own on.
      world.isShared = false;
      keys = new Keys();
      restored = await restore(world, keys, release, 'stored-modules.yaml');
      for (const { spec, status } of ofKind(restored, 'Manifest')) {
        const secret = ofKind(restored, 'Secret').find(({ metadata }) =>
          metadata.name.includes(status.installed.digest.replace('sha256:', '')),
        );
        const manifest = gunzipSync(Buffer.from(secret.data['manifest.yaml.gz'], 'base64'));
        if (spec.module !== stored.name) world.web.serve(new URL(status.installed.link).pathname, manifest);
      }
      await world.serve();
      for (const { name } of MODULES) await world.pass(name);
    });
    afterEach(function () {
      world.reportFailure(this.currentTest);
    });
    after(() => world.stop());

    async function assertUnwritten(objects) {
      assert.notDeepEqual(objects, []);
      for (const object of objects) {
        const { status: _status, metadata, ...content } = object;
        const { status: _now, metadata: live, ...liveContent } = (await world.get(object)) ?? {};
        // Status is the sandbox's to write, and moves the resourceVersion of an object that has a generation.
        const revision = ({
          uid,
          generation,
          resourceVersion,
          labels,
          annotations,
          finalizers,
          managedFields,
        } = {}) => [
          [uid, generation ?? resourceVersion, labels, annotations, finalizers],
          managedFields?.filter(({ subresource }) => !subresource),
        ];
        assert.deepEqual([liveContent, revision(live)], [content, revision(metadata)], objectKey(object));
      }
    }

    /** A server is ready only once the API server has called it, so these are known to work. */
    async function assertTakenOver(configurations, path = /./) {
      assert.notDeepEqual(configurations, []);
      for (const configuration of configurations) {
        const { metadata, webhooks } = await world.get(configuration);
        assert.equal(metadata.uid, configuration.metadata.uid);
        for (const { clientConfig } of webhooks) {
          assert.equal(Buffer.from(clientConfig.caBundle, 'base64').toString(), keys.authority);
          assert.notEqual(new URL(clientConfig.url).port, new URL(world.web.origin).port);
          assert.match(clientConfig.url, path);
        }
      }
    }

    it('are taken up with no write to a module, a default CR, the catalogue or the manifest store', async () => {
      const own = /\/(kymas|manifests|moduleconfigs|events|selfsubjectreviews|\w+webhookconfigurations)\b/;
      assert.deepEqual(
        world.proxy.writes().filter((line) => !own.test(line)),
        [],
      );
      await assertUnwritten(restored.filter(({ kind }) => !RECONCILED.test(kind)));
      assert.equal(await world.get(stored.defaultCr), undefined, 'a deleted default CR is not made again');
    });

    it('keep their records and states', async () => {
      const manifests = ofKind(restored, 'Manifest');
      assert.equal(manifests.length, MODULES.length);
      for (const manifest of manifests) {
        const live = await world.get(manifest);
        assert.deepEqual([recordOf(live), readyOf(live)], [recordOf(manifest), readyOf(manifest)]);
      }
      const states = ({ state, modules }) => [state, modules.map((m) => [m.name, m.state, m.version])];
      await world.kyma((status) =>
        assert.deepEqual(states(status), states(ofKind(restored, 'Kyma')[0].status)),
      );
      const configs = ofKind(restored, 'ModuleConfig');
      assert.deepEqual(
        await world.alive(...configs),
        configs.map(({ metadata }) => metadata.uid),
      );
      await world.patch(pinned.defaultCr, { spec: { retentionDays: 31 } });
      const copy = configs.find(({ spec }) => spec.module === pinned.name);
      await eventually(async () => assert.match((await world.get(copy)).spec.resource, /retentionDays: 31/));
    });

    it('keep their certificate, and are guarded by the same webhook configurations', async () => {
      await assertUnwritten(restored.filter(({ type }) => type === 'kubernetes.io/tls'));
      await assertTakenOver(hooksIn(restored));
      await assert.rejects(world.delete(blocked.crds.thing), /\[crd-in-use\]/);
    });

    it('keep their certificates, rules and pins under the add-ons', async () => {
      for (const component of ['monitors', 'slo']) await installAddOn(world, component);
      const objects = await restore(world, keys, release, 'stored-add-ons.yaml');
      serveRepository(world.web, 'a'.repeat(40));
      addOns = [await serveAddOn(world, 'monitors'), await serveAddOn(world, 'slo')];
      await pollNow(world, MONITOR);
      // The recorded status says the same, so only a new generation shows that the SLO was looked at.
      await world.patch(SLO, { spec: { description: 'Checkout' } });
      await readyAs(world, SLO, 'RulesInForce');
      await assertUnwritten(
        ['Secret', IMAGE.kind, ruleOf(SLO).kind].flatMap((kind) => ofKind(objects, kind)),
      );
      await assertTakenOver(hooksIn(objects));

      serveRepository(world.web, 'b'.repeat(40));
      await pollNow(world, MONITOR);
      assert.equal((await world.get(IMAGE)).spec.source.git.revision, 'b'.repeat(40));
    });

    it('are reported by the same metrics, with the same labels', async () => {
      const [released] = readDocuments(RECORDS, release, 'metrics.yaml');
      const servers = [...addOns.map(({ server }) => server), world.server];
      const today = Object.assign({}, ...(await Promise.all(servers.map(metricsOf))));
      assert.deepEqual(breakingChanges(released, today), []);
    });

    it('are repaired from the manifest store where the link is dead, and with their patches', async () => {
      await world.delete(stored.account);
      await world.patch(stored.manager(), { spec: stored.manager('6.6.6').spec });
      await world.patch(pinned.manager(), { spec: { replicas: 1 } });
      await world.deleteAnyway(mandatory.manager());
      await world.exists(stored.account);
      await world.exists(mandatory.manager());
      await eventually(async () => {
        assert.equal(await world.image(stored.manager()), 'example.com/manager:1.0.0');
        assert.equal((await world.get(pinned.manager())).spec.replicas, 3);
      });
      await world.module(stored.name, 'Ready', '1.0.0');
    });

    it('stay while their removal is blocked, and go once it is not', async () => {
      const waiting = await world.manifest(blocked.name);
      assert.equal(readyOf(waiting), 'RemovalBlocked');
      // With the default CR gone, the next report is the reconciler's own verdict on the user's object.
      await world.dropFinalizers(blocked.defaultCr);
      const next = await eventually(async () => {
        const manifest = await world.manifest(blocked.name);
        assert.notEqual(manifest.status.lastOperation.operation, waiting.status.lastOperation.operation);
        return manifest;
      });
      assert.deepEqual([readyOf(next), next.status.teardown], ['RemovalBlocked', undefined]);
      await world.alive(BLOCKER, ...blocked.objects());

      await world.delete(BLOCKER);
      await world.removed(blocked.name);
      await world.gone(blocked.defaultCr, ...blocked.objects());
    });

    it('are pruned by their inventory in an upgrade, and otherwise keep their UIDs', async () => {
      const kept = [...pinned.objects('2.0.0'), pinned.defaultCr, pinned.crds.extra, EXTRA];
      const uids = await world.alive(...kept);
      await world.release(pinned, '2.0.0');
      await world.list({ name: pinned.name, patches: PATCHES }, stored.name);
      await world.module(pinned.name, 'Ready', '2.0.0');
      await world.gone(SETTINGS);
      assert.deepEqual(await world.alive(...kept), uids);
      assert.equal(await world.image(pinned.manager()), 'example.com/manager:2.0.0');

      // No stored manifest has this CRD, so only the inventory knows of it.
      await world.delete(EXTRA);
      await world.pass(pinned.name);
      await world.gone(pinned.crds.extra);
    });

    it("keep a control plane's route key, and so the URLs of its webhooks", async () => {
      await world.reset();
      await world.kill();
      for (const configuration of hooksIn(restored)) await world.delete(configuration);
      const objects = await restore(world, keys, release, 'stored-control-plane.yaml');
      await world.serve('--mode', 'control-plane');
      await assertUnwritten(ofKind(objects, 'Secret'));
      await assertTakenOver(hooksIn(objects), new RegExp(`/control-plane/${routeToken(keys.route)}/`));
    });
  });
}
