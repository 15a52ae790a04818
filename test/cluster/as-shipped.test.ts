// Operators as their makers ship them: folders, kustomizations, charts, and no namespace.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { writeYaml } from '../../src/yaml/write.ts';
import { unplaced, writeChart, writeFiles } from '../support/charts.ts';
import { eventually } from '../support/eventually.ts';
import { because, naming } from '../support/messages.ts';
import {
  API,
  annotated,
  configMap,
  deployment,
  edited,
  HOME,
  namespace,
  object,
  secret,
} from '../support/objects.ts';
import { helm, plainOperator, succeeded } from '../support/operators.ts';
import { needsProgram } from '../support/optional.ts';
import { useRegistry } from '../support/registry.ts';
import { useWorld } from '../support/world.ts';

describe('operators as they are shipped', () => {
  const world = useWorld();
  const at = (...path) => join(world.plane.directory, 'shipped', ...path);
  const templateOf = (name, version) =>
    world.get(object(API, 'ModuleTemplate', `${HOME}/${name}-${version}`));

  function run(args, env = {}) {
    const home = join(world.plane.directory, 'helm');
    return world.run(args, {
      env: { HELM_CACHE_HOME: home, HELM_CONFIG_HOME: home, HELM_DATA_HOME: home, ...env },
    }).ended;
  }

  async function publish(name, version, ...flags) {
    const result = await run([
      'publish',
      '--name',
      name,
      ...(version ? ['--version', version] : []),
      ...flags,
    ]);
    assert.equal(result.code, 0, result.stderr);
    return result.stderr;
  }

  it('installs a folder into its namespace with its rights, and the next version with no flag but the version', async () => {
    const op = plainOperator({ name: 'folder' });
    for (const version of ['1.0.0', '2.0.0']) {
      const [crd, ...rest] = unplaced(plainOperator({ name: 'folder', version }));
      writeFiles(at(`folder-${version}`), {
        'setup/crd.yaml': [crd],
        'rest.yaml': rest,
        'values.yaml': 'a: 1',
      });
    }
    writeFiles(at(), { 'more.yaml': [configMap('more')], 'cr.yaml': [op.ledger('main')] });
    const sources = [
      '--manifest',
      at('folder-1.0.0'),
      '--manifest',
      at('more.yaml'),
      '--default-cr',
      at('cr.yaml'),
    ];
    const said = await publish(
      op.name,
      '1.0.0',
      ...sources,
      '--target-namespace',
      op.name,
      '--annotation',
      'example.com/team=shop',
      '--allow-replace',
      '--enable',
    );
    assert.match(said, /passed over 1 file .*values.yaml/);
    await world.module(op.name, 'Ready');
    const kept = [op.account, op.manager, configMap('folder/more'), op.ledger('folder/main')];
    const uids = await world.alive(...kept);
    succeeded(
      await world.kubectl([
        'auth',
        'can-i',
        'update',
        op.crd.metadata.name,
        '-A',
        '--as=system:serviceaccount:folder:manager',
      ]),
    );

    await publish(op.name, '2.0.0');
    await world.module(op.name, 'Ready', '2.0.0');
    assert.equal(await world.image(op.manager), 'example.com/folder:2.0.0');
    assert.deepEqual(await world.alive(...kept), uids);
    const { metadata, spec } = await templateOf(op.name, '2.0.0');
    assert.deepEqual(
      [
        metadata.annotations['example.com/team'],
        metadata.annotations['modwarden.dev/allow-replace'],
        spec.data.kind,
      ],
      ['shop', undefined, 'Ledger'],
    );
    assert.equal((await run(['publish', '--name', op.name, '--version', '2.0.1'])).code, 2);

    // A patch may name the object as the manifest has it, or where it lands.
    const patch = (path, key) => ({ patch: writeYaml([configMap(path, { [key]: 'x' })]) });
    await world.list({ name: op.name, patches: [patch('more', 'a'), patch('folder/more', 'b')] });
    await eventually(async () =>
      assert.deepEqual((await world.get(configMap('folder/more'))).data, { a: 'x', b: 'x' }),
    );

    await world.publish(op.name, '3.0.0', [...unplaced(op), configMap('more')]);
    await world.list(op.name);
    await world.module(op.name, 'Warning', because('UpgradeHeld', 'would move from folder to kyma-system'));
    await world.patch(await templateOf(op.name, '3.0.0'), {
      metadata: annotated({ 'modwarden.dev/target-namespace': op.name }),
    });
    await world.module(op.name, 'Ready', '3.0.0');
    await world.list({ name: op.name, version: '2.0.0' });
    await world.module(op.name, 'Ready', '2.0.0');

    const { history } = await world.json('history', op.name);
    const steps = history
      .filter(({ action }) => action !== 'change')
      .map(({ action, from = '', to, cause, result }) => `${action} ${from}>${to}, ${cause}: ${result}`);
    assert.deepEqual(steps, [
      'install >1.0.0, channel regular: Ready',
      'upgrade 1.0.0>2.0.0, channel regular: Ready',
      'hold 2.0.0>3.0.0, channel regular: Held',
      'upgrade 2.0.0>3.0.0, channel regular: Ready',
      'rollback 3.0.0>2.0.0, its entry pins it: Ready',
    ]);
    assert.match(
      (await run(['history', op.name])).stdout,
      /change +2.0.0 +2.0.0 +its patches changed +Ready/,
    );
    assert.deepEqual(
      (await world.json('list')).modules.find(({ name }) => name === op.name),
      { name: op.name, installed: '2.0.0', state: 'Ready', channels: { regular: '3.0.0' } },
    );
    assert.match((await run(['list'])).stdout, /folder +2.0.0 +Ready +regular 3.0.0/);
  });

  it('warns of an account that lands where its binding does not look, and the flag that it names mends that', async () => {
    const op = plainOperator({ name: 'astray' });
    writeFiles(at(), { 'astray.yaml': unplaced(op) });
    assert.match(
      await publish(op.name, '1.0.0', '--manifest', at('astray.yaml'), '--enable'),
      /ServiceAccount manager into kyma-system.*--target-namespace astray/,
    );
    const { message } = await world.module(op.name, 'Warning', because('WrongNamespace'));
    await world.alive(deployment('kyma-system/manager'));
    assert.match(
      (await run(['publish', '--name', op.name, '--version', '1.0.0', '-n', 'nowhere'])).stderr,
      /use --target-namespace/,
    );
    await publish(op.name, '1.0.0', .../--target-namespace \S+ --replace/.exec(message)[0].split(' '));
    await world.module(op.name, 'Ready');
    await world.alive(op.manager);
    await world.gone(deployment('kyma-system/manager'));
  });

  it('holds a second copy of a running operator, until it takes that over or is allowed beside it', async () => {
    for (const way of ['over', 'beside']) {
      const op = plainOperator({ name: way });
      await world.apply(...op.objects({ webhooks: undefined }), op.ledger());
      const uids = await world.alive(op.manager);
      const copy = edited(op.manager, { 'metadata.name': way === 'over' ? 'manager' : 'renamed' });
      writeFiles(at(), { 'copy.yaml': unplaced(op, { manager: copy }) });
      await publish(way, '1.0.0', '--manifest', at('copy.yaml'), '--enable');
      await world.module(
        way,
        'Error',
        because('InstallHeld', `second copy`, `${way}/manager`, `--target-namespace ${way} --replace`),
      );
      assert.equal(await world.get(deployment(`kyma-system/${copy.metadata.name}`)), undefined);
      if (way === 'over') await publish(way, '1.0.0', '--target-namespace', way, '--replace');
      else
        await world.patch(op.manager, { metadata: annotated({ 'modwarden.dev/allow-second-copy': 'true' }) });
      await world.module(way, way === 'over' ? 'Ready' : 'Warning');
      assert.deepEqual(await world.alive(op.manager), uids);
    }
  });

  it("renders a kustomization with the user's kubectl, and names a program that is missing", async () => {
    const folder = writeFiles(at('kustomized'), {
      'kustomization.yaml': 'namePrefix: my-\nresources: [a.yaml]\n',
      'a.yaml': [configMap('a')],
    });
    const args = ['publish', '--name', 'kustomized', '--version', '1.0.0', '--enable'];
    assert.match(
      (await run([...args, '--kustomize', folder], { PATH: folder })).stderr,
      /needs kubectl, which is not on PATH/,
    );
    assert.match(
      (await run([...args, '--chart', folder], { PATH: folder })).stderr,
      /--chart needs helm, which is not on PATH/,
    );
    assert.match((await run([...args, '--manifest', folder])).stderr, /Give that folder as --kustomize/);
    succeeded(await run([...args, '--kustomize', folder], { PATH: dirname(world.binaries.kubectl) }));
    await world.exists(configMap('kyma-system/my-a'));
  });

  it("fetches a link with a Secret's credentials and gzip, and shows a password nowhere", async () => {
    const link = world.web.serve('/private.yaml', (request, response) => {
      const given = atob((request.headers.authorization ?? '').replace('Basic ', ''));
      if (given !== 'reader:open-sesame') return response.writeHead(401).end();
      return response
        .writeHead(200, { 'content-encoding': 'gzip' })
        .end(gzipSync(writeYaml([configMap('private')])));
    });
    await world.apply(secret(`${HOME}/login`, { username: 'reader', password: 'open-sesame' }));
    await publish('private', '1.0.0', '--manifest', link, '--secret-ref', 'login', '--enable');
    await world.module('private', 'Ready');
    assert.equal((await templateOf('private', '1.0.0')).spec.resources[0].link, link);

    assert.match(
      await publish(
        'private',
        '1.0.1',
        '--manifest',
        link.replace('//', '//reader:open-sesame@').replace('127.0.0.1', 'localhost'),
      ),
      /stored in the cluster in its place/,
    );
    await world.module('private', 'Ready', '1.0.1');
    await world.apply(secret(`${HOME}/login`, { username: 'reader', password: 'open-barley' }));
    await world.apply(
      edited(
        object(API, 'ModuleTemplate', `${HOME}/private-2.0.0`, {
          metadata: annotated({ 'modwarden.dev/secret-ref': 'login' }),
        }),
        { spec: { moduleName: 'private', version: '2.0.0', resources: [{ name: 'rawManifest', link }] } },
      ),
    );
    await publish('private', '2.0.0');
    await world.module('private', 'Error', because('ManifestUnavailable', '401'));
    const { stdout } = await world.kubectl([
      'get',
      'moduletemplates,manifests,kymas,events',
      '-A',
      '-o',
      'yaml',
    ]);
    assert.doesNotMatch(stdout + world.server.stdout, /open-(sesame|barley)/);
  });

  describe('a chart', () => {
    const registry = useRegistry();
    beforeEach(function () {
      needsProgram(this, 'helm');
    });

    it('is rendered for this cluster, and keeps its values, password and CA in the next version', async () => {
      const op = plainOperator({ name: 'charted' });
      const chart = writeChart(at('chart'), op, '1.0.0');
      writeFiles(at(), { 'mine.yaml': 'greeting: top-secret\n' });
      const flags = [
        '--chart',
        chart,
        '--values',
        at('mine.yaml'),
        '--set',
        'size=large',
        '--target-namespace',
        op.name,
      ];
      assert.match(
        await publish(op.name, undefined, ...flags, '--enable'),
        naming('makes up values for 1 Secret (login)'),
      );
      await world.module(op.name, 'Ready', '1.0.0');
      const { minor } = await world.client.getPath('/version');
      const settings = { greeting: 'top-secret', size: 'large', release: op.name, cluster: `${minor} true` };
      assert.deepEqual((await world.get(op.settings)).data, settings);
      assert.doesNotMatch(JSON.stringify(await templateOf(op.name, '1.0.0')), /top-secret|large/);
      const login = (await world.get(secret('charted/login'))).data;
      // The same command again changes nothing, and a version that the folder does not have is refused.
      await publish(op.name, undefined, ...flags);
      assert.match(
        (await run(['publish', '--name', op.name, '--version', '2.0.0'])).stderr,
        /still give 1.0.0/,
      );

      writeChart(chart, op, '2.0.0');
      await publish(op.name, '2.0.0');
      await world.module(op.name, 'Ready', '2.0.0');
      assert.deepEqual(
        [(await world.get(op.settings)).data, (await world.get(secret('charted/login'))).data],
        [settings, login],
      );
      assert.equal((await world.get(op.webhooks)).webhooks[0].clientConfig.caBundle, login.ca);

      await world.delete(secret(`${HOME}/modwarden-values-charted-2.0.0`));
      writeChart(chart, op, '3.0.0');
      assert.match(
        (await run(['publish', '--name', op.name, '--version', '3.0.0'])).stderr,
        /missing.*--reset-values/,
      );
      await publish(op.name, '3.0.0', '--reset-values');
      await eventually(async () => assert.equal((await world.get(op.settings)).data.size, 'small'));
    });

    it('comes from a chart repository or an OCI registry, at the version that is asked for', async () => {
      for (const name of ['repo', 'oci']) {
        const op = plainOperator({ name });
        for (const version of ['1.0.0', '2.0.0']) {
          succeeded(await helm(world, 'package', writeChart(at(name), op, version), '-d', at('packed')));
          const archive = at('packed', `${name}-${version}.tgz`);
          if (name === 'repo') world.web.serve(`/charts/repo-${version}.tgz`, readFileSync(archive));
          else succeeded(await helm(world, 'push', archive, `oci://${registry.host}/charts`, '--plain-http'));
        }
        if (name === 'repo') {
          succeeded(await helm(world, 'repo', 'index', at('packed')));
          succeeded(
            await helm(
              world,
              'repo',
              'add',
              'mine',
              dirname(world.web.serve('/charts/index.yaml', readFileSync(at('packed', 'index.yaml')))),
            ),
          );
        }
        await publish(
          name,
          '1.0.0',
          '--chart',
          name === 'repo' ? 'mine/repo' : `oci://${registry.host}/charts/oci`,
          '--target-namespace',
          name,
          '--enable',
        );
        await world.module(name, 'Ready');
        assert.equal(await world.image(op.manager), `example.com/${name}:1.0.0`);
        await publish(name, '2.0.0');
        await world.module(name, 'Ready', '2.0.0');
        assert.equal(await world.image(op.manager), `example.com/${name}:2.0.0`);
        await publish(name, '3.0.0', '--chart-version', '1.0.0');
        assert.match(
          (await run(['publish', '--name', name, '--version', '4.0.0'])).stderr,
          /Say which .* --chart-version/,
        );
      }
    });
  });

  it('rewrites the images of installed modules once the server has a mirror, and plan knows that', async () => {
    const workload = deployment('mirrored/manager', 'quay.io/shop/manager:1');
    await world.publish('mirrored', '1.0.0', [namespace('mirrored'), workload]);
    await world.list('mirrored');
    await world.module('mirrored', 'Ready');
    await world.serve('--image-mirror', 'quay.io=mirror.example.com/quay');
    await eventually(async () =>
      assert.equal(await world.image(workload), 'mirror.example.com/quay/shop/manager:1'),
    );
    await world.module('mirrored', 'Ready');
    assert.deepEqual((await world.json('plan', 'mirrored')).change, []);
    await world.serve();
    await eventually(async () => assert.equal(await world.image(workload), 'quay.io/shop/manager:1'));
  });
});
