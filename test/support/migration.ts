// Kills `modwarden migrate` at seeded points while a user keeps editing, and checks that nothing is lost.
import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { mapParallel } from '../../src/base/map-parallel.ts';
import { namespace, object, specWith, versionedCrd } from './objects.ts';

export const itemsCrd = (group, ...versions) =>
  versionedCrd(
    group,
    'Item',
    Object.fromEntries(versions.map((name) => [name, specWith(['size', 'filler'])])),
  );

export const itemAt = (group, version, index, spec = {}) =>
  object(`${group}/${version}`, 'Item', `shop/item-${index}`, { spec });

/** Adds objects of 2 KB at v1beta1, up to `count`. */
export async function fill(world, group, count) {
  await world.apply(namespace('shop'), itemsCrd(group, 'v1beta1', 'v1'));
  const resource = await world.resourceOf(itemAt(group, 'v1beta1', 0));
  const make = (index) => itemAt(group, 'v1beta1', index, { size: '0', filler: 'x'.repeat(2000) });
  await mapParallel([...Array.from({ length: count }).keys()], (index) =>
    world.client.apply(resource, make(index), { fieldManager: 'user' }),
  );
  return resource;
}

export async function migrateUnderFire(world, { group, count, kills, seed }) {
  const old = await fill(world, group, count);
  const [sizes, state] = [new Map(), { editing: true }];
  const editor = (async () => {
    for (let edit = 1; state.editing; edit++) {
      const { metadata } = itemAt(group, 'v1beta1', (edit * 7919) % count);
      await world.client.patch(old, metadata, { spec: { size: String(edit) } }, { fieldManager: 'editor' });
      sizes.set(metadata.name, String(edit));
    }
  })();
  const start = () =>
    world.run(['migrate', '--crd', `items.${group}`, '--to', 'v1', '--kubeconfig', world.proxy.kubeconfig]);
  // The first two are right after the switch of the storage version, and right after the next write.
  for (const writes of [
    0,
    1,
    ...fc.sample(fc.nat(count - 1), { seed, numRuns: kills - 2, unbiased: true }),
  ]) {
    const running = start();
    let left = writes;
    world.proxy.intercept = (line) => {
      if (line.startsWith('PATCH') && !line.includes('dryRun') && left-- === 0) running.child.kill('SIGKILL');
    };
    assert.equal((await running.ended).code, null, running.stderr);
    assert.ok((await world.get(itemsCrd(group))).status.storedVersions.includes('v1beta1'));
  }
  world.proxy.intercept = () => undefined;
  const { code, stderr } = await start().ended;
  state.editing = false;
  await editor;
  assert.equal(code, 0, stderr);

  // Had one object been left at the old version, it could no longer be listed.
  await world.apply(itemsCrd(group, 'v1'));
  const { items } = await world.client.list(await world.resourceOf(itemAt(group, 'v1', 0)));
  assert.equal(items.length, count);
  for (const { metadata, spec } of items)
    assert.deepEqual([spec.size, spec.filler.length], [sizes.get(metadata.name) ?? '0', 2000]);
  return { edits: sizes.size, stderr };
}
