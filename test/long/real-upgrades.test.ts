import assert from 'node:assert/strict';
import { apiVersionOf, refKey } from '../../src/api/object.ts';
import { because } from '../support/messages.ts';
import { corpusOrSkip } from '../support/optional.ts';
import { modwarden } from '../support/process.ts';
import { manifestPath, publishReal, realModules } from '../support/real-modules.ts';
import { useWorld } from '../support/world.ts';

const HELD = {
  'kube-prometheus 0.7.0': because('UpgradeHeld', /(spec.selector.*){5}/, 'allow-replace'),
  'telemetry-manager 0.5.0': because(
    'UpgradeHeld',
    /telemetries.operator.kyma-project.io.*spec.scope.*Cluster.*Namespaced/,
  ),
};

const objectOf = (ref) => ({ apiVersion: apiVersionOf(ref), kind: ref.kind, metadata: ref });

describe('each real module', () => {
  const world = useWorld({ fresh: true, when: corpusOrSkip });

  const release = (...args) => publishReal(world, ...args);

  const inventory = async (name) => (await world.manifest(name)).status.synced;
  const diff = (name, from, to, ...flags) =>
    modwarden(['diff', '-o', 'json', ...flags, ...[from, to].map((v) => manifestPath(name, v))]).ended;

  async function isHeld(name, from, to) {
    const before = (await inventory(name)).map(objectOf);
    const [revisions, writes] = [await world.revisions(before), world.proxy.writes().length];
    await release(name, to);
    assert.equal((await world.module(name, 'Warning', HELD[`${name} ${from}`])).version, from);
    assert.deepEqual(await world.revisions(before), revisions);
    const own = /\/namespaces\/kcp-system\/(kymas|manifests|events)|webhookconfigurations\/modwarden/;
    assert.deepEqual(
      world.proxy
        .writes()
        .slice(writes)
        .filter((line) => !own.test(line)),
      [],
    );
    assert.equal((await diff(name, from, to)).code, 1);
  }

  async function upgrades(name, from, to, allowReplace) {
    const before = await inventory(name);
    const { resource } = await world.module(name, allowReplace ? 'Warning' : 'Ready');
    const defaultCr = resource ? await world.alive(resource) : [];
    await release(name, to, allowReplace ? { annotations: { 'modwarden.dev/allow-replace': 'true' } } : {});
    const predicted = diff(name, from, to, ...(allowReplace ? ['--allow-replace'] : []));
    const upgraded = await world.module(name, 'Ready', to);

    const { code, stdout } = await predicted;
    assert.equal(code, 0, stdout);
    const keys = (action) =>
      JSON.parse(stdout)
        .changes.filter((change) => change.action === action)
        .map(refKey);
    const expected = [...before.map(refKey), ...keys('add')].filter((key) => !keys('prune').includes(key));
    const after = await inventory(name);
    assert.deepEqual(after.map(refKey).toSorted(), expected.toSorted());
    await world.alive(...after.map(objectOf));
    await world.gone(...before.filter((ref) => keys('prune').includes(refKey(ref))).map(objectOf));
    if (!resource) return;
    assert.deepEqual(
      [upgraded.resource.metadata, await world.alive(resource)],
      [resource.metadata, defaultCr],
    );
    assert.equal(
      (await world.cluster.live.list({ group: resource.apiVersion.split('/')[0], kind: resource.kind }))
        .length,
      1,
    );
  }

  const pairs = realModules().flatMap(([name, versions]) =>
    versions.slice(1).map((to, index) => [name, versions[index], to]),
  );
  it('includes the upgrades that are known to be held', () => {
    const found = pairs.map(([name, from]) => `${name} ${from}`);
    assert.deepEqual(
      Object.keys(HELD).filter((held) => !found.includes(held)),
      [],
    );
  });

  for (const [name, from, to] of pairs) {
    const held = `${name} ${from}` in HELD;
    it(`${name} from ${from} to ${to} ${held ? 'is held, with nothing changed' : 'upgrades as diff predicts'}`, async () => {
      await release(name, from);
      await world.list(name);
      await world.module(name, 'Ready', from);
      if (held) await isHeld(name, from, to);
      if (!held || name === 'kube-prometheus') await upgrades(name, from, to, held);
      if (name !== 'docker-registry') return;
      // Its manager and its default CR move to another namespace.
      const managers = await world.cluster.live.list({ group: 'apps', kind: 'Deployment' });
      assert.deepEqual(
        managers.map(({ metadata }) => metadata.namespace),
        ['docker-registry'],
      );
    });
  }
});
