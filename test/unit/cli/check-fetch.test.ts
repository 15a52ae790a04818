import assert from 'node:assert/strict';
import { createServer as createProxy } from 'node:http';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { issueAuthority, issueServing } from '../../../certs/x509.ts';
import { digestOf } from '../../../src/base/hash.ts';
import { close, listen } from '../../../src/controller/listen.ts';
import { chunksOf } from '../../../src/sources/manifest-store.ts';
import { writeYaml } from '../../../src/yaml/write.ts';
import { useFolder } from '../../support/checking.ts';
import { fileServer } from '../../support/file-server.ts';
import {
  configMap,
  crd,
  deployment,
  HOME,
  kyma,
  mandatoryMeta,
  object,
  releaseMeta,
  reselected,
  template,
} from '../../support/objects.ts';
import { modwarden } from '../../support/process.ts';

const manager = deployment('manager', 'example.com/a:1');
const LOOPBACK = { host: '127.0.0.1', port: 0 };

describe('check --fetch', () => {
  const folder = useFolder();
  let web;
  before(async () => (web = await fileServer()));
  after(() => web.stop());

  const version = (number, objects, spec) =>
    template('a', number, web.serve(`/${digestOf(writeYaml(objects))}`, writeYaml(objects)), spec);
  const channels = (regular, fast = regular) => releaseMeta('a', { regular, fast });
  async function check(head, base, env = {}) {
    folder.write('head.yaml', head);
    folder.write('base.yaml', base ?? '');
    const args = ['check', 'head.yaml', '--fetch', '-o', 'json', ...(base ? ['--base', 'base.yaml'] : [])];
    const { code, stdout } = await modwarden(args, { cwd: folder.path, env }).ended;
    const { findings, skipped, notes } = JSON.parse(stdout);
    const own = skipped.filter(({ id }) => ['upgrade-held', 'unusable-manifest'].includes(id));
    const lines = findings.map(
      ({ id, line, message }) => `${id} at ${writeYaml(head).split('\n')[line - 1].trim()}: ${message}`,
    );
    return {
      code,
      found: lines.join('\n'),
      skipped: own.map(({ id, reason }) => `${id}: ${reason}`).join('\n'),
      notes,
    };
  }

  it('fails a default CR that its CRD refuses, though not for a null or an unknown field, and doubts a manager that is not shipped', async () => {
    const schema = { type: 'object', properties: { size: { type: 'string' } } };
    const withCr = (fields) =>
      version('1.0.0', [crd('example.com', 'Cache', { schema })], {
        data: object('example.com/v1', 'Cache', 'default', fields),
        manager: { group: 'apps', version: 'v1', kind: 'Deployment', name: 'nope' },
      });
    assert.match((await check([withCr({ size: 3 })])).found, /^unusable-manifest .* size must be string\.$/);
    const { found, notes } = await check([withCr({ size: null, other: 1 })]);
    assert.equal(found, '');
    assert.match(notes.join(), /has no Deployment nope/);
  });

  it('fails a change that moves a channel to a version that would be held, once for all channels', async () => {
    const [one, two] = [version('1.0.0', [manager]), version('2.0.0', [reselected(manager)])];
    const { code, found } = await check([one, two, channels('2.0.0')], [one, channels('1.0.0')]);
    assert.match(
      found,
      /^upgrade-held at version: "?2.0.0"?: the upgrade of module "a" from 1.0.0 to 2.0.0 would be held: Deployment kyma-system\/manager changes spec.selector[^\n]*$/,
    );
    assert.equal(code, 1);

    const allowed = version('2.0.0', [reselected(manager)], {
      annotations: { 'modwarden.dev/allow-replace': 'true' },
    });
    assert.deepEqual(await check([one, allowed, channels('2.0.0')], [one, channels('1.0.0')]), {
      code: 0,
      found: '',
      skipped: '',
      notes: [],
    });
  });

  it('rehearses a switch of channel, a pin, a mandatory version and an edited template too', async () => {
    const [one, two] = [version('1.0.0', [manager]), version('2.0.0', [reselected(manager)])];
    const catalogue = [one, two, channels('1.0.0', '2.0.0')];
    const CHANGES = [
      [
        [...catalogue, kyma([{ name: 'a', channel: 'fast' }])],
        [...catalogue, kyma(['a'])],
      ],
      [
        [...catalogue, kyma([{ name: 'a', version: '1.0.0' }], { channel: 'fast' })],
        [...catalogue, kyma(['a'], { channel: 'fast' })],
      ],
      [
        [two, mandatoryMeta('a', '2.0.0')],
        [one, mandatoryMeta('a', '1.0.0')],
      ],
      [[version('1.0.0', [reselected(manager)])], [one]],
    ];
    for (const [head, base] of CHANGES)
      assert.match((await check(head, base)).found, /upgrade-held .*spec.selector/);
    // The reconciler never takes this step back.
    assert.doesNotMatch(
      (await check([one, two, channels('1.0.0')], [one, two, channels('2.0.0')])).found,
      /upgrade-held/,
    );
  });

  it('reports a patch that no longer matches the next version, and rehearses with the patches', async () => {
    const patched = (patch) =>
      kyma([{ name: 'a', patches: [{ target: { kind: 'Deployment', name: 'manager' }, patch }] }]);
    const [one, enabled] = [version('1.0.0', [manager]), patched('spec: { replicas: 3 }')];
    const base = [one, channels('1.0.0'), enabled];
    const renamed = version('2.0.0', [deployment('operator', 'example.com/a:2')]);
    assert.match(
      (await check([one, renamed, channels('2.0.0'), enabled], base)).found,
      /^patch-mismatch .*for version 2.0.0 of module "a", patches\[0\] cannot be applied: no object[^\n]*$/,
    );
    assert.equal((await check([one, renamed, channels('1.0.0', '2.0.0'), enabled], base)).found, '');

    const keep = patched('spec: { selector: { matchLabels: { tier: null } } }');
    assert.equal(
      (await check([one, version('2.0.0', [reselected(manager)]), channels('2.0.0'), keep], base)).found,
      '',
    );
    assert.match(
      (await check([one, channels('1.0.0'), patched('spec: { selector: { matchLabels: { a: b } } }')], base))
        .found,
      /upgrade-held .*spec.selector/,
    );
  });

  it('reports an item of ignore that no longer matches the next version, and rehearses with it', async () => {
    const ignoring = kyma([
      { name: 'a', ignore: [{ target: { name: 'manager' }, paths: ['/spec/selector'] }] },
    ]);
    const one = version('1.0.0', [manager]);
    const found = async (next) =>
      (
        await check(
          [one, version('2.0.0', [next]), channels('2.0.0'), ignoring],
          [one, channels('1.0.0'), ignoring],
        )
      ).found;
    assert.match(
      await found(deployment('operator', 'example.com/a:2')),
      /^patch-mismatch .*version 2.0.0 .*ignore\[0\]/,
    );
    assert.equal(await found(reselected(manager)), '');
  });

  it('passes an upgrade that only has warnings, and notes them', async () => {
    const [one, two] = [
      version('1.0.0', [manager, crd('example.com', 'Thing')]),
      version('2.0.0', [manager]),
    ];
    const { code, notes } = await check([one, two, channels('2.0.0')], [one, channels('1.0.0')]);
    assert.deepEqual([code, /1 warning.*no longer shipped/.test(notes.join())], [0, true]);
  });

  it('verifies links and digests, and says that upgrades need a base', async () => {
    const pinned = (digest) =>
      version('1.0.0', [manager], { annotations: { 'modwarden.dev/manifest-digest': digest } });
    const sound = await check([pinned(digestOf(writeYaml([manager])))]);
    assert.deepEqual(
      [sound.code, sound.skipped],
      [0, 'upgrade-held: it judges edits or deletions; add --base'],
    );
    assert.match(
      (await check([pinned(digestOf('other'))])).found,
      /^unusable-manifest at link: .* but the template pins/,
    );
    assert.match(
      (await check([template('a', '1.0.0', `${web.origin}/dead`)])).found,
      /^unusable-manifest .*404/,
    );
  });

  it('fails a first release whose object its own CRD refuses, unless the rule is overridden', async () => {
    const head = [version('1.0.0', [crd('example.com', 'Thing'), object('example.com/v2', 'Thing', 'a')])];
    assert.match((await check(head)).found, /^unusable-manifest .*does not serve v2/);
    const relaxed = [
      'check',
      'head.yaml',
      '--fetch',
      '--contract',
      'unusable-manifest=warn',
      '--fail-on',
      'deny',
    ];
    const { code, stdout } = await modwarden(relaxed, { cwd: folder.path }).ended;
    assert.deepEqual([code, stdout.includes('warn [unusable-manifest]')], [0, true]);
  });

  it('does not fail for the dead link that the change moves off, nor pass the upgrade unseen', async () => {
    const [one, two] = [template('a', '1.0.0', `${web.origin}/dead`), version('2.0.0', [manager])];
    const { code, skipped } = await check([one, two, channels('2.0.0')], [one, channels('1.0.0')]);
    assert.deepEqual([code, /^upgrade-held: a-1.0.0: .*404/.test(skipped)], [0, true]);
  });

  it('reads a stored manifest from the Secrets beside it, and otherwise asks for the cluster', async () => {
    const bytes = Buffer.from('kind: [');
    const stored = template('a', '1.0.0', `modwarden://${digestOf(bytes).replace(':', '/')}`);
    assert.match((await check([stored])).skipped, /unusable-manifest: .*add --cluster/);
    assert.match(
      (await check([stored, ...(await chunksOf(bytes, HOME, 'printed'))])).found,
      /unusable-manifest .*cannot read/,
    );
  });

  it('goes through HTTPS_PROXY, redirects included, unless NO_PROXY names the host', async () => {
    const authority = await issueAuthority(new Date());
    folder.write('ca.pem', authority.cert);
    const origin = createServer(
      await issueServing(authority, ['127.0.0.1'], new Date()),
      ({ url }, response) =>
        url === '/latest'
          ? response.writeHead(302, { location: '/asset' }).end()
          : response.end(writeYaml([configMap('a')])),
    );
    const port = await listen(origin, LOOPBACK);
    const tunnels = [];
    const proxy = createProxy().on('connect', ({ url, headers }, socket) => {
      tunnels.push(`${url} ${headers['proxy-authorization']}`);
      const upstream = connect(port, '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
      socket
        .on('error', () => upstream.destroy())
        .pipe(upstream.on('error', () => socket.destroy()))
        .pipe(socket);
    });
    const env = {
      https_proxy: '',
      HTTPS_PROXY: `me:pw@127.0.0.1:${await listen(proxy, LOOPBACK)}`,
      no_proxy: '',
      NO_PROXY: '',
      NODE_EXTRA_CA_CERTS: `${folder.path}/ca.pem`,
    };
    const head = [template('a', '1.0.0', `https://127.0.0.1:${port}/latest`)];
    try {
      assert.equal((await check(head, undefined, { ...env, NO_PROXY: '127.0.0.1' })).found, '');
      assert.deepEqual(tunnels, []);
      assert.equal((await check(head, undefined, env)).found, '');
      assert.deepEqual([...new Set(tunnels)], [`127.0.0.1:${port} Basic ${btoa('me:pw')}`]);
    } finally {
      await Promise.all([close(origin, 0), close(proxy, 0)]);
    }
  });
});
