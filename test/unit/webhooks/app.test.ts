import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import request from 'supertest';
import { close, listen } from '../../../src/controller/listen.ts';
import { silent } from '../../../src/controller/log.ts';
import { rulebook } from '../../../webhooks/contracts/rulebook.ts';
import { admissionApp } from '../../../webhooks/server/app.ts';

const FINDING = { message: 'it is wrong.', remedy: 'Mend it.' };

function review(fields = {}) {
  const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' } };
  const base = { uid: 'u1', kind: { group: '', kind: 'ConfigMap' }, operation: 'CREATE', object };
  return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request: { ...base, ...fields } };
}

describe('the admission endpoint', () => {
  let server;
  afterEach(() => close(server, 0));

  async function serve(severity = 'deny', judge = async (_change, _view) => []) {
    const contracts = [
      {
        id: 'rule',
        severity,
        triggers: [{ on: { group: '', kind: 'ConfigMap' }, operations: ['CREATE', 'DELETE'] }],
        judge,
      },
    ];
    const views = { cached: 'cached', live: 'live' };
    server = createServer(admissionApp({ contracts, views, cluster: {}, log: silent, deadlineMs: 200 }));
    await listen(server, { host: '127.0.0.1', port: 0 });
  }

  async function ask(body = review(), path = '/validate') {
    const { body: reply } = await request(server).post(path).send(body).expect(200);
    assert.deepEqual(
      [reply.apiVersion, reply.kind, reply.response.uid],
      ['admission.k8s.io/v1', 'AdmissionReview', 'u1'],
    );
    return reply.response;
  }

  it('answers a malformed review with a 4xx that says why, and goes on serving', async () => {
    await serve();
    const post = () => request(server).post('/validate');
    await post().type('json').send('{"secret').expect(400, { message: 'the body is not valid JSON' });
    await post().type('text').send('hello').expect(415);
    await post()
      .send({})
      .expect(400, /apiVersion/);
    await post()
      .send(review({ uid: undefined }))
      .expect(400, /request.uid is missing/);
    await post()
      .send(review({ object: 'text' }))
      .expect(400, /request\.object/);
    await post()
      .send(review({ object: { metadata: {}, pad: 'x'.repeat(8 * 2 ** 20) } }))
      .expect(413, /at most 7 MiB/);
    await request(server).get('/validate').expect(405);
    await request(server).post('/elsewhere').expect(404);
    assert.equal(
      (await ask(review({ object: { metadata: {}, pad: 'x'.repeat(6 * 2 ** 20) } }))).allowed,
      true,
    );
  });

  for (const [fault, judge] of Object.entries({
    throws: () => null.field,
    rejects: () => Promise.reject(new Error('boom')),
    'answers nonsense': async () => undefined,
    hangs: () => new Promise(() => {}),
  })) {
    it(`denies in due form where a contract that denies ${fault}`, async () => {
      await serve('deny', judge);
      for (const { allowed, status } of [await ask(), await ask()]) {
        assert.deepEqual([allowed, status.code], [false, 500]);
        assert.match(status.message, /^\[rule\] could not be judged: .*--contract rule=off\.$/);
      }
    });
  }

  it('only warns where a contract that does not deny crashes', async () => {
    await serve('mutate', () => Promise.reject(new Error('boom')));
    const { allowed, warnings } = await ask(review(), '/mutate');
    assert.deepEqual([allowed, warnings.length], [true, 1]);
  });

  it('denies nothing that only the caches show', async () => {
    await serve('deny', async (_change, view) => (view === 'cached' ? [FINDING] : []));
    assert.equal((await ask()).allowed, true);
  });

  it('spreads a long warning over a few short lines, and ends with the remedy', async () => {
    await serve('warn', async () => [{ ...FINDING, message: 'line\n'.repeat(200) }]);
    const { warnings } = await ask();
    for (const warning of warnings) assert.match(warning, /^\[rule\] .{1,248}$/);
    assert.equal(warnings.join(' ').replaceAll('[rule] ', ''), `${'line '.repeat(200)}Mend it.`);
    await serve('warn', async () => [{ ...FINDING, message: 'line\n'.repeat(20_000) }]);
    assert.match((await ask()).warnings.join(' '), /^.{1000,2000} Mend it\.$/);
  });

  it("takes the name of a collection's item from the item", async () => {
    await serve('deny', async ({ ref }) => [{ ...FINDING, message: ref.name }]);
    const deletion = review({ operation: 'DELETE', object: null, oldObject: { metadata: { name: 'item' } } });
    assert.equal((await ask(deletion)).status.message, '[rule] item Mend it.');
  });
});

describe('--contract', () => {
  const contracts = [
    { id: 'a', severity: 'deny' },
    { id: 'b', severity: 'mutate' },
  ];

  it('overrides a default, and the last one wins', () => {
    assert.deepEqual(rulebook(['a=off', 'a=warn', 'b=off'], contracts), [
      { id: 'a', severity: 'deny', override: 'warn' },
    ]);
  });

  it('is refused with the choices where its id or value is unknown', () => {
    assert.throws(() => rulebook(['c=off'], contracts), /no contract "c"\..* Choose from: a, b/);
    for (const text of ['a', 'a=mutate', 'a=warn=off'])
      assert.throws(() => rulebook([text], contracts), /a=deny\|warn\|off/);
  });
});
