import assert from 'node:assert/strict';
import { readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { digestOf } from '../../src/base/hash.ts';
import { UNAVAILABLE } from '../../src/sandbox/workloads.ts';
import { readYaml } from '../../src/yaml/read.ts';
import { writeYaml } from '../../src/yaml/write.ts';
import { eventually } from '../support/eventually.ts';
import { because, naming } from '../support/messages.ts';
import {
  configMap,
  deployment,
  HOME,
  kyma,
  object,
  releaseMeta,
  sampleModule,
  template,
} from '../support/objects.ts';
import { corpusEntries, corpusFile, corpusOrSkip } from '../support/optional.ts';
import { CLI, start } from '../support/process.ts';
import { useWorld } from '../support/world.ts';

describe('the commands that people run', () => {
  const world = useWorld();

  async function succeeds(args, input) {
    const result = await world.run(args, { input }).ended;
    assert.equal(result.code, 0, result.stderr);
    return result;
  }

  function file(name, content) {
    writeFileSync(join(world.plane.directory, name), content);
    return join(world.plane.directory, name);
  }

  /** Runs a command that status printed, as it stands, in a shell. */
  async function shell(command) {
    const env = {
      KUBECONFIG: world.plane.kubeconfig,
      PATH: `${dirname(world.binaries.kubectl)}:${process.env.PATH}`,
    };
    const { code, stderr } = await start('sh', ['-c', `modwarden() { node "${CLI}" "$@"; }; ${command}`], {
      env,
    }).ended;
    assert.equal(code, 0, `${command}\n${stderr}`);
  }

  const blockageOf = async (name) =>
    JSON.parse((await succeeds(['status', name, '-o', 'json'])).stdout).modules[0].blocked;

  describe('publish', () => {
    it('makes a managed module of an install YAML in one command, with no link', async () => {
      const module = sampleModule();
      const manifest = writeYaml([...module.objects(), deployment('kyma-system/helper', 'x')]);
      const args = [
        '--name',
        module.name,
        '--version',
        'v1.0.0',
        '--manifest',
        file('install.yaml', manifest),
      ];
      const { stderr } = await succeeds(
        ['publish', ...args, '--default-cr', '-', '--enable'],
        writeYaml([module.operator('default')]),
      );
      assert.equal(stderr, '');
      const { stdout } = await succeeds(['status', '--wait']);
      assert.match(
        stdout,
        new RegExp(`MODULE +VERSION +CHANNEL +STATE\n${module.name} +1.0.0 +regular +Ready\n`),
      );
      await world.alive(module.defaultCr, ...module.objects());

      const { metadata, spec } = await world.get(template(module.name, '1.0.0'));
      assert.equal(metadata.annotations['modwarden.dev/manifest-digest'], digestOf(manifest));
      assert.equal(spec.resources[0].link, `modwarden://${digestOf(manifest).replace(':', '/')}`);
      assert.deepEqual(
        [spec.manager.name, spec.associatedResources.map(({ kind }) => kind)],
        [module.name, ['Operator', 'Thing', 'Extra']],
      );
    });

    it('keeps a link, pins its digest, and keeps the other channels, also in what it prints', async () => {
      const manifest = writeYaml([configMap('linked')]);
      const link = world.web.serve('/linked.yaml', manifest);
      const publish = (version, channel, ...flags) =>
        succeeds([
          'publish',
          '--name=linked',
          `--version=${version}`,
          `--manifest=${link}`,
          `--channel=${channel}`,
          ...flags,
        ]);
      await Promise.all([publish('1.0.0', 'regular'), publish('2.0.0', 'fast')]);
      const channels = ({ spec }) =>
        Object.fromEntries(spec.channels.map(({ channel, version }) => [channel, version]));
      assert.deepEqual(channels(await world.get(releaseMeta('linked', {}))), {
        regular: '1.0.0',
        fast: '2.0.0',
      });

      const [printed, meta] = readYaml((await publish('1.1.0', 'regular', '-o', 'yaml')).stdout).map(
        ({ value }) => value,
      );
      assert.deepEqual(channels(meta), { regular: '1.1.0', fast: '2.0.0' });
      assert.deepEqual(
        [printed.spec.resources[0].link, printed.metadata.annotations['modwarden.dev/manifest-digest']],
        [link, digestOf(manifest)],
      );
      assert.equal(await world.get(printed), undefined);
    });

    it('changes a published version only when told to, and can move a channel alone', async () => {
      const publish = (input, ...flags) =>
        world.run(['publish', '--name=twice', '--version=1.0.0', ...flags], { input }).ended;
      const [first, second] = [writeYaml([configMap('first')]), writeYaml([configMap('second')])];
      const pin = async () =>
        (await world.get(template('twice', '1.0.0'))).metadata.annotations['modwarden.dev/manifest-digest'];
      assert.match((await publish('')).stderr, naming('ModuleTemplate twice-1.0.0', '--manifest'));
      for (const run of [1, 2]) assert.equal((await publish(first, '--manifest=-')).code, 0, `run ${run}`);
      assert.match(
        (await publish(second, '--manifest=-', '--channel=fast')).stderr,
        naming('1.0.0', '--replace'),
      );
      assert.equal((await publish('', '--channel=fast')).code, 0);
      assert.deepEqual(
        [await pin(), (await world.get(releaseMeta('twice', {}))).spec.channels.length],
        [digestOf(first), 2],
      );
      assert.equal((await publish(second, '--manifest=-', '--replace')).code, 0);
      assert.equal(await pin(), digestOf(second));
    });

    it('prints, with no cluster, objects that pass check and install the module', async () => {
      const args = ['publish', '--name=printed', '--version=1.0.0', '--manifest=-', '-o', 'yaml'];
      const env = { KUBECONFIG: '', HOME: world.plane.directory };
      const { stdout } = await world.run(args, { input: writeYaml([configMap('printed')]), env }).ended;
      await succeeds(['check', '-'], stdout);
      assert.equal((await world.kubectl(['apply', '--server-side', '-f', '-'], stdout)).stderr, '');
      await world.list('printed');
      await world.module('printed', 'Ready');
    });

    it("warns of Helm's hooks, and leaves out those that an install would not run", async () => {
      const hook = (name, event) =>
        configMap(`kyma-system/${name}`, {}, { annotations: { 'helm.sh/hook': event } });
      const chart = [
        configMap('kyma-system/chart'),
        hook('setup', 'post-install,post-upgrade'),
        hook('wipe', 'pre-delete'),
      ];
      const { stderr } = await succeeds(
        ['publish', '--name=chart', '--version=1.0.0', '--manifest=-', '--enable'],
        writeYaml(chart),
      );
      assert.match(
        stderr,
        /^Warning: .*Helm hooks.*kyma-system\/setup[^]*^Warning: .*left out.*kyma-system\/wipe/m,
      );
      await world.module('chart', 'Ready');
      await world.alive(chart[0], chart[1]);
      assert.equal(await world.get(chart[2]), undefined);
    });

    it('takes the seven community templates unchanged, with no network', async function () {
      const folder = join(corpusOrSkip(this), 'kyma/samples/community-modules');
      assert.equal(readdirSync(folder).length, 7);
      await Promise.all(
        readdirSync(folder).map(async (name) => {
          const { stderr } = await succeeds(['publish', join(folder, name)]);
          const { metadata, spec } = readYaml(corpusFile('kyma/samples/community-modules', name))[0].value;
          const stored = await world.get(template(spec.moduleName, spec.version));
          assert.deepEqual(
            [stored.spec, stored.metadata.labels, stored.metadata.annotations, stderr],
            [spec, metadata.labels, metadata.annotations, ''],
          );
        }),
      );
    });
  });

  it('publish warns of what the version before had', async () => {
    const module = sampleModule({ guarded: true });
    await world.release(module);
    const args = ['publish', `--name=${module.name}`, '--version=1.1.0', '--manifest=-'];
    const { stderr } = await succeeds(args, writeYaml(module.objects('1.1.0')));
    assert.match(stderr, naming(/1\.1\.0.*1\.0\.0/, 'default CR', 'modwarden.dev/manager-finalizer'));
    const back = await succeeds(
      args.with(2, '--version=0.9.0').concat('--channel=old'),
      writeYaml(module.objects()),
    );
    await succeeds(['publish', `--name=${module.name}`, '--version=1.0.0', '--channel=old']);
    const { stderr: rollback } = await succeeds([
      'publish',
      `--name=${module.name}`,
      '--version=0.9.0',
      '--channel=old',
    ]);
    assert.doesNotMatch(back.stderr + rollback, /default CR|manager-finalizer/);
  });

  describe('enable and disable', () => {
    it('carry the choice of cluster into their hints, and announce no removal of what is unmanaged', async () => {
      const module = sampleModule();
      await world.install(module);
      const { stdout } = await succeeds(['enable', module.name, '--context=modwarden-sandbox']);
      assert.match(stdout, /--wait --context modwarden-sandbox$/m);
      await world.patch(kyma([]), [{ op: 'add', path: '/spec/modules/0/managed', value: false }]);
      await world.module(module.name, 'Unmanaged');
      assert.match((await succeeds(['disable', module.name])).stdout, /is left running/);
    });

    it('edit one entry, create the Kyma, and pass warnings on', async () => {
      await world.publish('known', '1.0.0', [configMap('known')], { channel: 'fast' });
      const [{ stderr }] = await Promise.all([
        succeeds(['enable', 'knwon']),
        succeeds(['enable', 'known', '--channel=fast', '--policy=Ignore']),
      ]);
      assert.match(stderr, /^Warning: \[unknown-module\] .*"knwon".*"known".*\n$/);
      await succeeds(['enable', 'known', '--version=1.0.0']);
      assert.match((await succeeds(['enable', 'known'])).stderr, /pinned to 1\.0\.0/);
      assert.equal((await succeeds(['disable', 'knwon'])).stdout, 'module "knwon" disabled.\n');
      const entry = { name: 'known', channel: 'fast', customResourcePolicy: 'Ignore', managed: true };
      assert.deepEqual((await world.get(kyma([]))).spec.modules, [{ ...entry, version: '1.0.0' }]);
      await succeeds(['enable', 'known', '--no-version']);
      assert.deepEqual((await world.get(kyma([]))).spec.modules, [entry]);
      assert.match((await succeeds(['disable', 'knwon'])).stdout, naming('not enabled', '"known"'));
    });
  });

  describe('status', () => {
    async function blocked(options) {
      const module = sampleModule({ guarded: true });
      await world.install(module, options);
      await world.apply(module.thing('shop/a'), module.thing('shop/b'), module.extra('bank/c'));
      await succeeds(['disable', module.name]);
      await world.module(module.name, 'Deleting', because('RemovalBlocked', '2 Things'));
      return module;
    }

    it('draws the tree, and its commands finish the removal', async () => {
      const { name, group, finalizer } = await blocked();
      const { stdout } = await succeeds(['status']);
      const tree = [
        '└─ default CR Operator kyma-system/default (terminating)',
        `   └─ finalizer ${finalizer}`,
        '      ├─ Extra bank/c',
        '      ├─ Thing shop/a',
        '      └─ Thing shop/b',
      ];
      assert.ok(stdout.includes(tree.join('\n')), stdout);
      assert.match(stdout, new RegExp(`kubectl delete thing.${group} -n shop a b\n +loses 2 Things`));

      const waited = await world.run(['status', name, '--wait', '--timeout=1s']).ended;
      assert.equal(waited.code, 1);
      assert.match(waited.stderr, new RegExp(`^${name}: Deleting: .*shop/a.*\nmodwarden: .* 1 s`));

      const guard = world.run([
        'guard',
        `--cr=Operator.${group}/default`,
        `--finalizer=${finalizer}`,
        `--watch=Thing.${group}`,
      ]);
      const waiting = succeeds(['status', name, '--wait']);
      for (const { command } of (await blockageOf(name)).toRemove) await shell(command);
      assert.match((await waiting).stdout, /is not enabled/);
      await guard.stop();
    });

    it('gives commands that keep the objects, and the channel, instead', async () => {
      const module = sampleModule({ guarded: true });
      await world.release(module, '2.0.0', { channel: 'fast' });
      await world.install(module, { entry: { channel: 'fast' } });
      const thing = await world.apply(module.thing('shop/a'));
      await world.list();
      await world.module(module.name, 'Deleting', because('RemovalBlocked', '1 Thing'));
      const denied = await world.run(['enable', module.name]).ended;
      assert.equal(denied.code, 1);
      assert.match(denied.stderr, /\[reenable-while-deleting\]/);

      for (const { command } of (await blockageOf(module.name)).toKeep) await shell(command);
      await world.module(module.name, 'Ready', '2.0.0');
      await world.alive(thing, module.defaultCr);
    });

    it('keeps the patches when it is enabled again, and tells a pin from the version that runs', async () => {
      const module = sampleModule();
      const patches = [
        { target: { kind: 'Deployment' }, patch: '[{"op":"add","path":"/spec/replicas","value":3}]' },
      ];
      await world.install(module, { entry: { patches } });
      await succeeds(['enable', module.name, '--version=9.9.9']);
      assert.match((await succeeds(['status'])).stdout, /1\.0\.0 \(pin: 9\.9\.9\)/);
      await world.apply(module.thing('shop/a'));
      await succeeds(['disable', module.name]);
      await world.module(module.name, 'Deleting', because('RemovalBlocked', '1 Thing'));
      await shell((await blockageOf(module.name)).toKeep[0].command);
      assert.deepEqual((await world.get(world.kymaWith([]))).spec.modules[0].patches, patches);
    });

    it('says so where no Modwarden runs for the namespace', async () => {
      assert.doesNotMatch((await succeeds(['status'])).stdout, /No Modwarden/);
      assert.match((await succeeds(['status', '-n', 'nope'])).stdout, /No Modwarden seems to run/);
    });

    it('names a dead manager, a dead webhook and a dead Modwarden as causes', async () => {
      const module = await blocked();
      await world.patch(module.manager(), { metadata: { annotations: { [UNAVAILABLE]: 'true' } } });
      const rules = [
        { apiGroups: [module.group], apiVersions: ['*'], resources: ['things'], operations: ['DELETE'] },
      ];
      const hook = {
        name: `check.${module.group}`,
        rules,
        sideEffects: 'None',
        admissionReviewVersions: ['v1'],
        clientConfig: { url: 'https://127.0.0.1:1' },
      };
      await world.apply(
        object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', module.name, {
          webhooks: [hook],
        }),
      );
      await world.server.stop('SIGKILL');
      await eventually(async () => {
        const { stdout } = await succeeds(['status']);
        assert.match(stdout, naming('Cause:', `Deployment kyma-system/${module.name}`, '0 of 1'));
        assert.match(stdout, naming('Cause:', 'Thing shop/', `"check.${module.group}"`));
        assert.match(stdout, /Modwarden is down/);
      });
      await world.alive(module.thing('shop/a'), module.thing('shop/b'), module.extra('bank/c'));
      await world.serve();
    });

    it('refuses a name that nothing knows, which would otherwise look like a finished removal', async () => {
      const { code, stderr } = await world.run(['status', 'no-such-thing', '--wait']).ended;
      assert.equal(code, 2);
      assert.match(stderr, /"no-such-thing"/);
    });
  });

  it('check --cluster judges an edit against the cluster, and sends nothing but reads', async () => {
    const module = sampleModule();
    await world.install(module);
    await world.apply(module.thing('shop/a'));
    await world.server.stop();
    const from = world.proxy.requests.length;
    const { code, stdout } = await world.run(
      ['check', '-', '--cluster', '--kubeconfig', world.proxy.kubeconfig],
      { input: writeYaml([kyma([])]) },
    ).ended;
    assert.equal(code, 1);
    assert.match(stdout, /^<stdin>:8:3: warn \[removal-blocked\] .*1 Thing \(shop\/a\)/);
    assert.deepEqual(
      world.proxy.requests.slice(from).filter((line) => !line.startsWith('GET')),
      [],
    );
    await world.serve();
  });

  it('check --cluster finds an object that names no namespace, judges an edited export, and needs something to check', async () => {
    const module = sampleModule();
    await world.install(module);
    const check = (objects, ...flags) =>
      world.run(['check', '-', '--cluster', ...flags], { input: writeYaml(objects) }).ended;
    const base = file('base.yaml', writeYaml([deployment(module.name, 'x')]));
    assert.match((await check([], '--base', base)).stdout, /deny \[manager-in-use\] Deployment kyma-system/);
    const manifest = await world.manifest(module.name);
    assert.match(
      (await check([{ ...manifest, spec: { ...manifest.spec, channel: 'fast' } }])).stdout,
      /deny \[generated-object\]/,
    );
    assert.equal((await check([configMap('shop/unrelated')])).code, 2);
  });

  it("accepts each sample that Lifecycle Manager's CRDs accept, at admission and in check, with no denial", async function () {
    const corpus = corpusOrSkip(this);
    const samples = readdirSync(join(corpus, 'kyma/samples'), { recursive: true })
      .filter((name) => name.endsWith('.yaml'))
      .map((name) => join(corpus, 'kyma/samples', name));
    // Lifecycle Manager's CRDs, under another group, say which samples count.
    const renamed = (text) => text.replaceAll('operator.kyma-project.io', 'klm.example.com');
    for (const name of corpusEntries('kyma/crds').filter((entry) => entry.endsWith('.yaml'))) {
      const {
        spec: {
          conversion: _conversion,
          names: { shortNames: _short, ...names },
          ...spec
        },
        ...crd
      } = readYaml(renamed(corpusFile('kyma/crds', name)))[0].value;
      await world.resourceOf({
        apiVersion: 'klm.example.com/v1beta2',
        kind: (await world.apply({ ...crd, spec: { ...spec, names } })).spec.names.kind,
      });
    }
    const dryRun = async (sample) => {
      const placed = { ...sample, metadata: { namespace: HOME, ...sample.metadata } };
      await world.client.apply(await world.resourceOf(placed), placed, { dryRun: true });
    };
    const refused = [];
    for (const path of samples) {
      const text = corpusFile(path.slice(corpus.length));
      if (
        await dryRun(readYaml(renamed(text))[0].value).then(
          () => false,
          () => true,
        )
      ) {
        refused.push(path.split('/').at(-1));
        continue;
      }
      await dryRun(readYaml(text)[0].value);
      await succeeds(['check', path, '--fail-on=deny']);
    }
    assert.deepEqual(refused.toSorted(), [
      'docs_01-kyma_2_moduletemplate.yaml',
      'docs_01-kyma_5_kyma.yaml',
      'docs_03-moduletemplate_0_moduletemplate.yaml',
    ]);
  });
});
