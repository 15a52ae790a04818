import assert from 'node:assert/strict';
import { readYaml } from '../../src/yaml/read.ts';
import { eventsAbout, readyAs, secret } from '../support/add-on.ts';
import { eventually } from '../support/eventually.ts';
import { useGitServer } from '../support/git-server.ts';
import { naming } from '../support/messages.ts';
import { kpack, mavenMetadata, monitor, pollNow, startMonitors } from '../support/monitors.ts';
import { HOME } from '../support/objects.ts';
import { corpusFile, corpusOrSkip } from '../support/optional.ts';
import { useRegistry } from '../support/registry.ts';
import { useWorld } from '../support/world.ts';

const INDEX = 'application/vnd.oci.image.index.v1+json';
const LIST = 'application/vnd.docker.distribution.manifest.list.v2+json';
const stackLabel = (id) => ({ labels: { 'io.buildpacks.stack.id': id } });

describe('monitors, on a cluster with kpack and no Kyma', () => {
  const world = useWorld({ serve: false, plane: { bare: true } });
  const [registry, forge] = [useRegistry(), useGitServer()];
  let monitors;
  before(async () => (monitors = await startMonitors(world)));

  const writesTo = ({ kind, metadata }) =>
    world.proxy.writes().filter((line) => line.includes(`/${kind.toLowerCase()}s/${metadata.name}?`)).length;
  const specOf = async (target) => (await world.get(target)).spec;

  /** The next poll must write the target once, and the one after it not at all. */
  async function followsOnce(watcher, target, spec) {
    const before = writesTo(target);
    const status = await pollNow(world, watcher);
    assert.deepEqual(await specOf(target), spec);
    await pollNow(world, watcher);
    assert.equal(writesTo(target) - before, 1);
    return status;
  }

  async function start(target, watcher, reason = 'UpToDate', pattern) {
    await world.apply(target, watcher);
    return readyAs(world, watcher, reason, pattern);
  }

  function deploy(artifact, versions, missing) {
    const folder = `/maven/com/example/${artifact}`;
    world.web.serve(`${folder}/maven-metadata.xml`, mavenMetadata(versions));
    const jar = (version) => `${folder}/${version}/${artifact}-${version}.jar`;
    for (const version of versions) if (version !== missing) world.web.serve(jar(version), 'PK');
    return (version) => world.web.origin + jar(version);
  }

  const maven = (artifactId, spec) =>
    monitor('MavenSource', `shop/${artifactId}`, {
      image: artifactId,
      repository: `${world.web.origin}/maven`,
      groupId: 'com.example',
      artifactId,
      ...spec,
    });

  it('pins a store to private tags and lists of either type, and keeps its other entries', async () => {
    const [java, node] = ['java', 'node'].map((name) => `${registry.host}/packs/${name}`);
    const first = await registry.pushImage('packs/java', 'latest', { listType: INDEX });
    const list = await registry.pushImage('packs/node', '1', { listType: LIST });
    const auths = { [registry.host]: { auth: btoa(registry.login) } };
    const config = { '.dockerconfigjson': JSON.stringify({ auths }) };
    await world.apply(secret(`${HOME}/pull`, config, 'kubernetes.io/dockerconfigjson'));
    const own = [{ image: 'example.com/own:1' }, { image: `${java}:old` }];
    const store = kpack('ClusterStore', 'packs', { sources: [{ image: java }, ...own] });
    const images = [java, `${node}:1`];
    const watcher = monitor('Store', 'packs', { clusterStore: 'packs', images, secretRef: { name: 'pull' } });
    const sources = (digest) => [{ image: `${java}@${digest}` }, ...own, { image: `${node}@${list}` }];
    await start(store, watcher);
    assert.deepEqual([await specOf(store), writesTo(store)], [{ sources: sources(first) }, 1]);

    const second = await registry.pushImage('packs/java', 'latest');
    const { latest, previous } = await followsOnce(watcher, store, { sources: sources(second) });
    assert.deepEqual([latest.includes(second), previous.includes(first)], [true, true]);

    await world.patch(watcher, { spec: { mode: 'Append' } });
    await readyAs(world, watcher, 'UpToDate');
    const third = await registry.pushImage('packs/java', 'latest');
    await followsOnce(watcher, store, { sources: [...sources(second), { image: `${java}@${third}` }] });
    const events = await eventsAbout(world, watcher);
    assert.deepEqual(
      events.map((event) => event.split(':')[0]),
      Array(3).fill('TargetUpdated'),
    );
    assert.equal(await monitors.metric('modwarden_monitor_writes_total', { kind: 'MonitorStore' }), 3);
  });

  it("writes a stack once when only its run image moves, and never with another stack's image", async () => {
    const [build, run] = ['build', 'run'].map((name) => `${registry.host}/public/${name}`);
    const built = await registry.pushImage('public/build', 'base', {
      ...stackLabel('jammy'),
      listType: INDEX,
    });
    await registry.pushImage('public/run', 'base', stackLabel('jammy'));
    const stack = kpack('ClusterStack', 'base', { id: 'jammy' });
    const spec = { clusterStack: 'base', buildImage: `${build}:base`, runImage: `${run}:base` };
    const watcher = monitor('Stack', 'base', spec);
    await start(stack, watcher);
    assert.equal(writesTo(stack), 1);

    const moved = await registry.pushImage('public/run', 'base', stackLabel('jammy'));
    const pinned = {
      id: 'jammy',
      buildImage: { image: `${build}@${built}` },
      runImage: { image: `${run}@${moved}` },
    };
    await followsOnce(watcher, stack, pinned);

    await registry.pushImage('public/run', 'base', stackLabel('noble'));
    await pollNow(world, watcher, 'TargetUnfit', /"noble".*"jammy"/);
    assert.deepEqual(await specOf(stack), pinned);
  });

  it('follows the highest Maven release in a range, once its file is there, and never back', async () => {
    const jar = deploy('orders', ['1.9', '2.0', '1.2', '1.11-SNAPSHOT']);
    const source = (version) => ({ source: { blob: { url: jar(version) }, subPath: 'app' } });
    const [image, watcher] = [
      kpack('Image', 'shop/orders', source('0')),
      maven('orders', { versions: '[1,2)' }),
    ];
    await start(image, watcher);
    assert.deepEqual(await specOf(image), source('1.9'));

    deploy('orders', ['1.9', '1.10', '1.2.1'], '1.10');
    await pollNow(world, watcher, 'SourceFailed', naming('orders-1.10.jar', /\b404\b/));
    assert.deepEqual(await specOf(image), source('1.9'));
    const before = writesTo(image);
    deploy('orders', ['1.9', '1.10', '1.2.1']);
    assert.equal((await pollNow(world, watcher)).version, '1.10');

    deploy('orders', ['1.9']);
    await pollNow(world, watcher, 'SourceBehind', /1\.9\b.*1\.10\b/);
    assert.deepEqual([await specOf(image), writesTo(image) - before], [source('1.10'), 1]);
    await world.patch(watcher, { spec: { versions: '[1,1.10)' } });
    await readyAs(world, watcher, 'UpToDate');
    assert.deepEqual(await specOf(image), source('1.9'));
    deploy('orders', ['1.9', '1.9.1']);
    await followsOnce(watcher, image, source('1.9.1'));
  });

  it('does not start by taking an Image back to what a lagging mirror lists', async () => {
    const image = kpack('Image', 'shop/lagging', {
      source: { blob: { url: deploy('lagging', ['1.4'])('1.5') } },
    });
    await start(image, maven('lagging'), 'SourceBehind', /1\.5\b/);
    assert.equal(writesTo(image), 0);
  });

  it('follows the default branch, a branch, an annotated tag and a range, as commit ids', async () => {
    const { url, git, commit } = forge.create('web');
    const source = (revision) => ({ source: { git: { url, revision }, subPath: 'app' } });
    const image = kpack('Image', 'shop/web', source('main'));
    const watcher = monitor('GitSource', 'shop/web', { image: 'web', url });
    await start(image, watcher, 'SourceFailed', /empty/);
    const first = commit();
    await pollNow(world, watcher);
    git('tag', '--annotate', 'v1.9.0', '--message', 'release');
    git('tag', '--annotate', 'twin', '--message', 'release');
    const second = commit();
    git('branch', 'twin');
    assert.equal((await followsOnce(watcher, image, source(second))).version, 'main');

    for (const [spec, revision] of [
      [{ tag: 'twin' }, first],
      [{ tag: null, branch: 'twin' }, second],
      [{ branch: null, semver: '^1' }, first],
    ]) {
      await world.patch(watcher, { spec });
      await readyAs(world, watcher, 'UpToDate');
      assert.deepEqual(await specOf(image), source(revision));
    }
    const third = commit();
    git('tag', '--annotate', 'v1.10.0', '--message', 'release');
    commit();
    for (const tag of ['v1.11.0-rc.1', 'v2.0.0']) git('tag', tag);
    await followsOnce(watcher, image, source(third));
    await readyAs(world, watcher, 'UpToDate', naming('v1.11.0-rc.1', 'v2.0.0'));
  });

  it('names a tag with a prefix, follows it once the prefix is set, and reads calendar versions', async () => {
    const { url, git, commit } = forge.create('monorepo');
    const tagged = (tag) => [commit(), git('tag', tag)][0];
    const image = kpack('Image', 'shop/monorepo', { source: { git: { url } } });
    const watcher = monitor('GitSource', 'shop/monorepo', { image: 'monorepo', url, semver: '>=2026.01' });
    const source = (revision) => ({ source: { git: { url, revision } } });
    const first = tagged('web/2026.9.1');
    const { message } = await start(image, watcher, 'SourceFailed', naming('web/2026.9.1'));
    await world.patch(watcher, { spec: { tagPrefix: /spec\.tagPrefix to "(.*?)"/.exec(message)[1] } });
    await readyAs(world, watcher, 'UpToDate');
    assert.deepEqual(await specOf(image), source(first));
    tagged('api/2027.1.1');
    const status = await followsOnce(watcher, image, source(tagged('web/2026.10.01')));
    assert.deepEqual([status.version, status.message.includes('api/')], ['web/2026.10.01', false]);
    git('tag', '--delete', 'web/2026.10.01');
    await pollNow(world, watcher, 'SourceBehind');
    await world.patch(watcher, { metadata: { annotations: { 'modwarden.dev/pol-now': '1' } } });
    await readyAs(world, watcher, 'SourceBehind', naming('modwarden.dev/pol-now', 'modwarden.dev/poll-now'));
  });

  it('takes a password or a token to a private repository with 64-digit ids, from its own namespace alone', async () => {
    const flags = ['--object-format=sha256'];
    const { url, commit } = forge.create('private', { login: 'x-access-token:open-sesame', flags });
    const id = commit();
    const image = kpack('Image', 'shop/private', { source: { git: { url } } });
    const watcher = monitor('GitSource', 'shop/private', {
      image: 'private',
      url,
      secretRef: { name: 'git' },
    });
    await world.apply(secret(`${HOME}/git`, { token: 'open-sesame' }));
    await start(image, watcher, 'SecretUnusable', naming('Secret shop/git', 'not exist'));
    await world.apply(secret('shop/git', { username: 'x-access-token', password: 'not-the-one' }));
    await pollNow(world, watcher, 'SourceFailed', naming('credentials', /\b401\b/));
    await world.patch(secret('shop/git'), { stringData: { password: 'open-sesame\n' } });
    assert.deepEqual([(await pollNow(world, watcher)).latest, id.length], [id, 64]);
    await world.patch(secret('shop/git'), { data: { password: null }, stringData: { token: 'open-sesame' } });
    await pollNow(world, watcher);
  });

  it('polls by itself, repairs an edit of its field, writes nothing while all is well, and rests when suspended', async () => {
    const jar = deploy('ticking', ['1']);
    const [image, watcher] = [
      kpack('Image', 'shop/ticking', { source: {} }),
      maven('ticking', { interval: '1s' }),
    ];
    const isAt = (version) =>
      eventually(async () => assert.equal((await specOf(image)).source.blob.url, jar(version)));
    await start(image, watcher);
    deploy('ticking', ['1', '2']);
    await isAt('2');
    await world.patch(image, { spec: { source: { blob: { url: 'https://example.com/other.jar' } } } });
    await isAt('2');

    const reads = () => world.proxy.requests.filter((line) => /^GET .*images\/ticking/.test(line)).length;
    const morePolls = (count, from = reads()) => eventually(() => assert.ok(reads() >= from + count));
    await morePolls(1);
    const before = world.proxy.writes().length;
    await morePolls(3);
    assert.deepEqual(world.proxy.writes().slice(before), []);

    await world.patch(watcher, { spec: { suspend: true } });
    await readyAs(world, watcher, 'Suspended');
    deploy('ticking', ['3']);
    const witness = maven('ticking', { image: 'witness', interval: '1s' });
    await start(kpack('Image', 'shop/witness', { source: {} }), {
      ...witness,
      metadata: { ...witness.metadata, name: 'witness' },
    });
    await isAt('2');
    await world.patch(watcher, { spec: { suspend: false } });
    await isAt('3');
  });

  it("loses no one else's edit of a store's list", async () => {
    const image = `${registry.host}/public/raced`;
    const digest = await registry.pushImage('public/raced', 'latest');
    const store = kpack('ClusterStore', 'raced', { sources: [] });
    world.proxy.intercept = async (line) => {
      if (!/^PATCH .*clusterstores\/raced/.test(line)) return;
      world.proxy.intercept = () => undefined;
      await world.patch(store, { spec: { sources: [{ image: 'example.com/meanwhile' }] } });
    };
    await start(store, monitor('Store', 'raced', { clusterStore: 'raced', images: [image] }));
    assert.deepEqual((await specOf(store)).sources, [
      { image: 'example.com/meanwhile' },
      { image: `${image}@${digest}` },
    ]);
  });

  it('waits for a missing target, and leaves an Image with another kind of source alone', async () => {
    deploy('late', ['1']);
    const watcher = maven('late');
    await world.apply(watcher);
    await readyAs(world, watcher, 'TargetMissing', /Image shop\/late/);
    const image = kpack('Image', 'shop/late', { source: { git: { url: 'https://example.com/a.git' } } });
    await world.apply(image);
    await readyAs(world, watcher, 'TargetUnfit', /spec.source.git/);
    assert.equal(writesTo(image), 0);
    const { stdout } = await world.kubectl(['get', 'monitormavensources', '-n', 'shop', 'late']);
    assert.match(stdout, /^NAME +IMAGE +VERSION +READY +REASON +AGE\nlate +late +False +TargetUnfit/);
  });

  it("changes one field of each of kpack's own samples", async function () {
    corpusOrSkip(this);
    const sample = (file) => readYaml(corpusFile('kpack/samples', `${file}.yaml`))[0].value;
    const inShop = (image) => ({ ...image, metadata: { ...image.metadata, namespace: 'shop' } });
    const [store, stack] = ['cluster_store', 'cluster_stack'].map(sample);
    const [blob, cloned] = ['image_from_blob_url', 'image_from_git'].map(sample).map(inShop);
    const tag = `${registry.host}/public/sample`;
    const pinned = {
      image: `${tag}@${await registry.pushImage('public/sample', 'latest', stackLabel(stack.spec.id))}`,
    };
    const { url, commit } = forge.create('sample');
    const git = { ...cloned.spec.source.git, revision: commit() };
    for (const [target, kind, spec, changed] of [
      [
        store,
        'Store',
        { clusterStore: store.metadata.name, images: [tag] },
        { sources: [...store.spec.sources, pinned] },
      ],
      [
        stack,
        'Stack',
        { clusterStack: 'default', buildImage: tag, runImage: tag },
        { buildImage: pinned, runImage: pinned },
      ],
      [
        blob,
        'MavenSource',
        maven('sample').spec,
        { source: { blob: { url: deploy('sample', ['1'])('1') } } },
      ],
      [cloned, 'GitSource', { image: cloned.metadata.name, url }, { source: { git } }],
    ]) {
      const watcher = monitor(kind, target.kind === 'Image' ? 'shop/sample' : 'sample', spec);
      await start(target, watcher);
      await pollNow(world, watcher);
      assert.deepEqual([await specOf(target), writesTo(target)], [{ ...target.spec, ...changed }, 1]);
    }
  });
});
