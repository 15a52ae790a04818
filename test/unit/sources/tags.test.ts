// Against a mock, because Debian's registry sends all tags on one page.
import assert from 'node:assert/strict';
import { digestOf } from '../../../src/base/hash.ts';
import {
  ascendingIn,
  parseSemverRange,
  templateVersion,
} from '../../../src/monitors/formats/semver-range.ts';
import { Repository } from '../../../src/sources/oci/repository.ts';

function repository(answer) {
  const get = async (url, _headers, method) => {
    const { status = 200, headers = {}, body = '' } = answer(url, method);
    return { url, status, headers, body: Buffer.from(body) };
  };
  return new Repository({ origin: new URL('https://registry.example'), prefix: 'team' }, 'app', get);
}

describe("a repository's tags", () => {
  it('are read from every page, at a size that all registries accept, so that the newest of 1,088 is found', async () => {
    const all = Array.from({ length: 1088 }, (_, index) => `1.${index}.0`);
    const tags = await repository(({ searchParams }) => {
      const [n, from] = [Number(searchParams.get('n')), all.indexOf(searchParams.get('last')) + 1];
      if (!(n <= 100)) return { status: 400 };
      const page = all.slice(from, from + n);
      const link = `</v2/team/app/tags/list?last=${page.at(-1)}&n=${n}>; rel="next"`;
      return { headers: from + n < all.length ? { link } : {}, body: JSON.stringify({ tags: page }) };
    }).tags();
    assert.deepEqual(
      [tags.length, ascendingIn(parseSemverRange('^1'), tags, templateVersion).at(-1)],
      [1088, '1.1087.0'],
    );
  });

  it('are refused where the pages never end', async () => {
    const endless = (tag) =>
      repository(() => ({ headers: { link: '<?more>; rel=next' }, body: JSON.stringify({ tags: [tag()] }) }));
    let count = 0;
    await assert.rejects(endless(() => 'same').tags(), /lead in a circle/);
    await assert.rejects(endless(() => `${++count}`).tags(), /500 pages/);
  });

  it('give a digest by HEAD, and by a GET only where the header is missing', async () => {
    const [body, methods] = ['{"schemaVersion":2}', []];
    const digest = (headers) =>
      repository((_url, method = 'GET') => (methods.push(method), { headers, body })).digestOf('latest');
    assert.equal(await digest({ 'docker-content-digest': digestOf('x') }), digestOf('x'));
    assert.equal(await digest({}), digestOf(body));
    assert.deepEqual(methods, ['HEAD', 'HEAD', 'GET']);
  });
});
