import assert from 'node:assert/strict';
import { eventually } from '../support/eventually.ts';
import { configMap } from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

describe('a server whose watches all go silent', () => {
  const world = useWorld();

  it('connects again by itself, after the minute that the docs state, and catches up', async () => {
    const watching = () => world.proxy.requests.filter((line) => /kymas\?watch/.test(line)).length;
    // One for the webhooks, and one for the reconciler's thread.
    await eventually(() => assert.equal(watching(), 2));
    world.proxy.silence();
    await world.publish('late', '1.0.0', [configMap('kyma-system/late')]);
    await world.list('late');
    await eventually(() => assert.equal(watching(), 4), 120_000);
    await world.module('late', 'Ready');
    await eventually(async () => assert.equal(await world.readiness(), 'ok\n'));
  });
});
