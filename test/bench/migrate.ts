// How the time and the memory of `modwarden migrate` grow with the number of objects.
import assert from 'node:assert/strict';
import { fill, migrateUnderFire } from '../support/migration.ts';
import { World } from '../support/world.ts';
import { costOf, printTable } from './measure.ts';

async function measure(world, count) {
  const group = `of${count}.example.com`;
  await fill(world, group, count);
  const running = world.run(['migrate', '--crd', `items.${group}`, '--to', 'v1']);
  const { seconds, peak } = await costOf(running);
  assert.match(running.stdout, new RegExp(`${count} objects rewritten`), running.stderr);
  return { Objects: count, Seconds: seconds, 'Peak resident memory, MB': peak };
}

export default async function migrate() {
  const world = new World();
  try {
    await world.start({ bare: true });
    printTable([await measure(world, 1000), await measure(world, 3000), await measure(world, 10_000)]);
    const { edits } = await migrateUnderFire(world, {
      group: 'busy.example.com',
      count: 10_000,
      kills: 4,
      seed: 1,
    });
    console.log(
      `\nNothing was lost of 10,000 objects after 4 kills, with ${edits} of them edited meanwhile.`,
    );
  } finally {
    await world.stop();
  }
}
