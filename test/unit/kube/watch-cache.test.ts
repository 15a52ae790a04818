import assert from 'node:assert/strict';
import { EventEmitter, on, once } from 'node:events';
import { CONFIG_MAPS } from '../../../src/api/resources.ts';
import { WatchCache } from '../../../src/kube/watch-cache.ts';
import { eventually } from '../../support/eventually.ts';
import { configMap } from '../../support/objects.ts';

describe('a watch cache', () => {
  let [cache, send, version] = [undefined, undefined, 1];
  afterEach(() => cache.stop());

  async function follow(spec = {}) {
    const source = new EventEmitter();
    const events = on(source, 'event');
    const client = {
      list: async () => ({ items: [], resourceVersion: '1' }),
      async *watch() {
        for await (const [event] of events) yield event;
      },
    };
    send = (type, name, data = {}) =>
      source.emit('event', {
        type,
        object: configMap(`a/${name}`, data, { resourceVersion: `${++version}` }),
      });
    cache = new WatchCache(client, { resource: CONFIG_MAPS, ...spec });
    await eventually(() => assert.ok(cache.filled));
  }

  it('goes on, and tells the other listeners, when one throws', async () => {
    await follow();
    const [seen, warned] = [[], once(process, 'warning')];
    cache.subscribe(() => assert.fail('a listener that throws on purpose'));
    cache.subscribe((object) => seen.push(object?.metadata.name));
    send('ADDED', 'one');
    send('ADDED', 'two');
    await eventually(() => assert.deepEqual([seen, cache.problem], [['one', 'two'], undefined]));
    assert.match((await warned)[0].message, /on purpose/);
  });

  it('gives up its objects and says why, where they would pass its share of the memory', async () => {
    // Another cache has taken half.
    const budget = { limit: 2 ** 21, used: 2 ** 20 };
    await follow({ budget });
    const large = { text: 'x'.repeat(400_000) };
    for (const type of ['ADDED', 'MODIFIED', 'MODIFIED', 'DELETED', 'ADDED']) send(type, 'one', large);
    send('ADDED', 'two', large);
    await eventually(() => assert.deepEqual([cache.list().length, cache.problem], [2, undefined]));
    send('ADDED', 'three', large);
    await eventually(() => assert.match(cache.problem, /configmaps.*2 MiB.*memory limit/));
    assert.deepEqual([cache.list(), budget.used], [[], 2 ** 20]);
  });
});
