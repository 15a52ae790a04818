// The sources here are mocks: real servers cannot be made to stall, flood or ask for a pause.
import assert from 'node:assert/strict';
import { createServer } from 'node:https';
import { issueAuthority, issueServing } from '../../certs/x509.ts';
import { close, listen } from '../../src/controller/listen.ts';
import { contractsOf } from '../../webhooks/contracts/modes.ts';
import { CONTRACTS } from '../../webhooks/contracts/rulebook.ts';
import { eventsAbout, readyAs, secret, serveAddOn } from '../support/add-on.ts';
import { eventually } from '../support/eventually.ts';
import { fileServer } from '../support/file-server.ts';
import { advertisement, kpack, monitor, pollNow, startMonitors } from '../support/monitors.ts';
import { edited, HOME } from '../support/objects.ts';
import { reservePorts } from '../support/ports.ts';
import { put } from '../support/rulebook-cases.ts';
import { assertVerdicts, exported } from '../support/verdicts.ts';
import { useWorld } from '../support/world.ts';

const FLAGS = ['--allowed-hosts', '127.0.0.1,*.example.com'];
const REFS = '/info/refs?service=git-upload-pack';
const head = (digit) => advertisement([[digit.repeat(40), 'HEAD']]);

function flood(_request, response) {
  const chunk = Buffer.alloc(2 ** 20, 'f');
  const more = () => response.destroyed || response.write(chunk, more);
  more();
}

describe('monitors, when things go wrong', () => {
  const world = useWorld({ serve: false, plane: { bare: true } });
  let monitors;
  before(async () => (monitors = await startMonitors(world, FLAGS)));

  async function follow(name, answer, spec = {}, web = world.web) {
    web.serve(`/${name}${REFS}`, answer);
    const image = kpack('Image', `shop/${name}`, { source: { git: { revision: 'untouched' } } });
    const watcher = monitor('GitSource', `shop/${name}`, {
      image: name,
      url: `${web.origin}/${name}`,
      ...spec,
    });
    await world.apply(image, watcher);
    return { watcher, revision: async () => (await world.get(image)).spec.source.git.revision };
  }

  for (const [name, answer, cause] of [
    ['unauthorised', (_, response) => response.writeHead(401).end(), /credentials.*\b401\b/],
    ['broken', (_, response) => response.writeHead(502).end('<html>Bad gateway'), /502 Bad Gateway/],
    ['login-page', '<!DOCTYPE html><title>Sign in</title>', /HTML/],
    ['cut-short', head('a').subarray(0, -4), /cut short/],
    ['silent', () => {}, /\b2 s\b/],
    ['dripping', (_, response) => response.write('001e'), /\b2 s\b/],
    ['endless', flood, /32 MiB/],
    [
      'oversized',
      (_, response) => response.writeHead(200, { 'content-length': 2 ** 30 }).write('0'),
      /32 MiB/,
    ],
    ['looping', ({ url }, response) => response.writeHead(302, { location: url }).end(), /redirects.*\b10\b/],
    [
      'leaving',
      ({ socket }, response) =>
        response.writeHead(302, { location: `http://localhost:${socket.localPort}/` }).end(),
      /localhost:\d+.*--allowed-hosts/,
    ],
  ]) {
    it(`says why a source that is ${name} fails, leaves the target alone, and recovers`, async () => {
      const { watcher, revision } = await follow(name, answer, {
        timeout: name === 'endless' ? '30s' : '2s',
      });
      assert.equal((await readyAs(world, watcher, 'SourceFailed', cause)).ready, 'False');
      assert.equal(await revision(), 'untouched');
      assert.equal(await monitors.metric('modwarden_monitor_ready', { name }), 0);
      world.web.serve(`/${name}${REFS}`, head('a'));
      await pollNow(world, watcher);
      assert.equal(await revision(), 'a'.repeat(40));
    });
  }

  it('names a dead host, once', async () => {
    const { watcher } = await follow('dead', '', {
      url: `http://127.0.0.1:${(await reservePorts(1))[0]}/dead`,
    });
    await readyAs(world, watcher, 'SourceFailed', /refused/i);
    await pollNow(world, watcher, 'SourceFailed');
    assert.equal((await eventsAbout(world, watcher)).length, 1);
  });

  it('keeps no monitor waiting for stalled ones, bounds those, and hangs up on those that are edited or deleted', async () => {
    const slow = await fileServer();
    try {
      const open = new Set();
      const stall = (_, response) => open.add(response.on('close', () => open.delete(response)));
      const stalled = [];
      const more = async (count) => {
        while (stalled.length < count)
          stalled.push(await follow(`stalled-${stalled.length}`, stall, { timeout: '10m' }, slow));
      };
      await more(12);
      await readyAs(world, (await follow('neighbour', head('b'), {}, slow)).watcher, 'UpToDate');
      await more(40);
      await eventually(() => assert.equal(open.size, 32));
      const bystander = await follow('bystander', head('b'));
      await readyAs(world, bystander.watcher, 'UpToDate');
      assert.equal(open.size, 32);

      await world.patch(stalled[0].watcher, { spec: { url: bystander.watcher.spec.url } });
      await readyAs(world, stalled[0].watcher, 'UpToDate');
      await world.kubectl(['delete', 'monitorgitsources', '--all', '-n', 'shop', '--wait=false']);
      await eventually(() => assert.equal(open.size, 0));
    } finally {
      await slow.stop();
    }
  });

  it('sends a password to no registry where it might be for another', async () => {
    await world.apply(secret(`${HOME}/one`, { username: 'a', password: 'for-one-of-them' }));
    const images = [`${new URL(world.web.origin).host}/a`, `127.0.0.1:${(await reservePorts(1))[0]}/b`];
    const watcher = monitor('Store', 'mixed', { clusterStore: 'mixed', images, secretRef: { name: 'one' } });
    await world.apply(kpack('ClusterStore', 'mixed', {}), watcher);
    await readyAs(world, watcher, 'SecretUnusable', /registries/);
  });

  it('leaves a host alone for as long as it asks', async () => {
    const busy = await fileServer();
    try {
      const times = [];
      const answer = (_, response) =>
        times.push(Date.now()) === 1
          ? response.writeHead(429, { 'retry-after': '4' }).end()
          : response.end(head('c'));
      const { watcher } = await follow('busy', answer, { interval: '1s' }, busy);
      await readyAs(world, watcher, 'SourceFailed', /\b429\b.*\d\d:\d\d/);
      await world.patch(watcher, { metadata: { annotations: { 'modwarden.dev/poll-now': 'impatient' } } });
      await readyAs(world, watcher, 'UpToDate');
      assert.ok(times[1] - times[0] >= 4000);
      await world.delete(watcher);
    } finally {
      await busy.stop();
    }
  });

  it('asks once for monitors that ask the same, and only whether it has changed', async () => {
    const asked = [];
    const answer = ({ headers }, response) => {
      asked.push(headers['if-none-match']);
      response.writeHead(headers['if-none-match'] === '"d"' ? 304 : 200, { etag: '"d"' }).end(head('d'));
    };
    const spec = { url: `${world.web.origin}/shared-0`, interval: '1s' };
    const all = [];
    for (let index = 0; index < 10; index++) all.push(await follow(`shared-${index}`, answer, spec));
    for (const { watcher } of all) await readyAs(world, watcher, 'UpToDate');
    const polls = () =>
      monitors.metric('modwarden_monitor_polls_total', { kind: 'MonitorGitSource', reason: 'UpToDate' });
    const [from, before] = [asked.length, await polls()];
    await eventually(() => assert.ok(asked.length >= from + 4));
    assert.ok((await polls()) - before >= 20);
    assert.deepEqual(new Set(asked.slice(from)), new Set(['"d"']));
    for (const { watcher } of all) await world.delete(watcher);
  });

  it("never gives one monitor the answer to another's credentials, or shows them", async () => {
    const token = 'secret-7f3a9c';
    await world.apply(secret('shop/token', { token }));
    const guarded = ({ headers }, response) =>
      headers.authorization === `Bearer ${token}` ? response.end(head('e')) : response.writeHead(403).end();
    const member = await follow('member', guarded, { secretRef: { name: 'token' } });
    await readyAs(world, member.watcher, 'UpToDate');
    const stranger = await follow('stranger', '', { url: member.watcher.spec.url });
    await readyAs(world, stranger.watcher, 'SourceFailed', /credentials.*\b403\b/);

    world.web.serve(`/member${REFS}`, (_, response) =>
      response.writeHead(302, { location: `ftp://127.0.0.1/${token}` }).end(),
    );
    const status = await pollNow(world, member.watcher, 'SourceFailed');
    const said = JSON.stringify([status, await eventsAbout(world, member.watcher), monitors.server.stdout]);
    assert.ok(!said.includes(token), said);
  });

  it("trusts a private CA from the monitor's Secret, and for that monitor alone", async () => {
    const authority = await issueAuthority(new Date());
    const pair = await issueServing(authority, ['127.0.0.1'], new Date());
    const server = createServer(pair, (_, response) => response.end(head('f')));
    try {
      const url = `https://127.0.0.1:${await listen(server, { host: '127.0.0.1', port: 0 })}/repository`;
      await world.apply(secret('shop/ca', { 'ca.crt': authority.cert }));
      const trusting = await follow('trusting', '', { url, secretRef: { name: 'ca' } });
      await readyAs(world, trusting.watcher, 'UpToDate');
      await readyAs(world, (await follow('wary', '', { url })).watcher, 'SourceFailed', /ca\.crt/);
    } finally {
      await close(server, 0);
    }
  });

  it('judges monitors alike at admission and in check', async () => {
    const { watcher } = await follow('judged', head('a'));
    await world.apply(kpack('Image', 'shop/free', {}));
    const git = (spec, name = 'new') =>
      put(monitor('GitSource', `shop/${name}`, { ...watcher.spec, image: 'free', ...spec }));
    const maven = (spec) =>
      put(
        monitor('MavenSource', 'shop/new', {
          image: 'free',
          repository: 'https://m.example.com',
          groupId: 'a',
          artifactId: 'b',
          ...spec,
        }),
      );
    const denied = ['invalid-monitor deny'];
    const base = await exported(world, ['monitorgitsources', 'images.v1alpha2.kpack.io', 'namespaces']);
    const fired = await assertVerdicts(
      world,
      base,
      [
        ['a second monitor on one field', maven({ image: 'judged' }), ['monitor-conflict deny']],
        ['a sound monitor', git({ semver: '^1' }), []],
        ['an edit of the first', git({ image: 'judged', branch: 'next' }, 'judged'), []],
        [
          'a misspelt annotation',
          put(edited(git({}).put, { 'metadata.annotations': { 'modwarden.dev/pol-now': '1' } })),
          ['unknown-annotation warn'],
        ],
        ['a missing target', git({ image: 'nowhere' }), ['missing-target warn']],
        ['a bad interval', git({ interval: '5 minutes' }), denied],
        ['a bad Maven range', maven({ versions: '[2,1]' }), denied],
        ['a host that is not allowed', git({ url: 'https://example.org/a.git' }), denied],
        [
          'a bad image reference',
          put(monitor('Store', 'new', { clusterStore: 'a', images: ['Not An Image'] })),
          denied,
        ],
        [
          'a bad registry',
          put(monitor('Module', `${HOME}/new`, { module: 'a', channel: 'regular', repository: 'a b' })),
          denied,
        ],
      ],
      FLAGS,
    );
    assert.deepEqual(new Set(fired), new Set(contractsOf('monitors', CONTRACTS).map(({ id }) => id)));
  });

  it('holds to the same rules for what was created while it was down', async () => {
    const older = await follow('contested', head('1'));
    await readyAs(world, older.watcher, 'UpToDate');
    await monitors.kill();
    const younger = await follow('rival', head('2'), { image: 'contested' });
    const outlaw = await follow('outlaw', '', { url: world.web.origin.replace('127.0.0.1', 'localhost') });
    monitors = await serveAddOn(world, 'monitors', FLAGS);
    await readyAs(world, younger.watcher, 'FieldTaken', /MonitorGitSource shop\/contested/);
    await readyAs(world, outlaw.watcher, 'InvalidSpec', /--allowed-hosts/);
    assert.equal(await older.revision(), '1'.repeat(40));
    await world.delete(older.watcher);
    await readyAs(world, younger.watcher, 'UpToDate');
    assert.equal(await older.revision(), '2'.repeat(40));
  });
});
