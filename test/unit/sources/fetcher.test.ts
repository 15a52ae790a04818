import assert from 'node:assert/strict';
import { sharedFetcher } from '../../../src/sources/fetcher.ts';

describe("a fleet's shared fetcher", () => {
  function fetcher() {
    const asked = [];
    const direct = {
      async fetch({ link, pin }) {
        asked.push(`${link} ${pin}`);
        if (link === 'dead') throw new Error('no answer');
        return { digest: 'sha256:a', objects: [{ kind: 'ConfigMap' }] };
      },
      stored: () => assert.fail('it reads the store'),
    };
    return { asked, shared: sharedFetcher(direct) };
  }

  it('fetches once for all who ask the same, and holds one copy of the same content', async () => {
    const { asked, shared } = fetcher();
    const sources = [{ link: 'a' }, { link: 'a' }, { link: 'a', pin: 'sha256:a' }, { link: 'b' }];
    const results = await Promise.all(sources.map((source) => shared.fetch(source, {})));
    assert.deepEqual(asked, ['a undefined', 'a sha256:a', 'b undefined']);
    assert.equal(
      new Set([...results.map(({ objects }) => objects), await shared.stored('sha256:a')]).size,
      1,
    );
  });

  it('tells everyone of a failure without asking again at once', async () => {
    const { asked, shared } = fetcher();
    for (let round = 0; round < 3; round++)
      await assert.rejects(shared.fetch({ link: 'dead' }, {}), /no answer/);
    assert.equal(asked.length, 1);
  });
});
