import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readChunks } from '../../src/sources/manifest-store.ts';
import { readRawManifest } from '../../src/yaml/raw-manifest.ts';
import { readYaml } from '../../src/yaml/read.ts';
import { useFolder } from '../support/checking.ts';
import { eventually } from '../support/eventually.ts';
import { because } from '../support/messages.ts';
import { edited, kyma, object, sampleModule } from '../support/objects.ts';
import { needsProgram } from '../support/optional.ts';
import { CLI, ROOT, start } from '../support/process.ts';
import { useWorld } from '../support/world.ts';

const EXAMPLE = join(ROOT, 'manifests/examples/gitops');
const read = (path) => readFileSync(join(EXAMPLE, path));
const FILES = ['cluster/kyma.yaml', 'cluster/catalogue/mailer.yaml', 'cluster/catalogue/broker.yaml'];
const OBJECTS = FILES.flatMap((file) => readRawManifest(read(file)));
const [broker, mailer] = ['broker-manager', 'mailer'].map((name) =>
  object('apps/v1', 'Deployment', `kyma-system/${name}`),
);

const orders = (items) =>
  items.length <= 1
    ? [items]
    : items.flatMap((first) =>
        orders(items.filter((item) => item !== first)).map((rest) => [first, ...rest]),
      );

describe('the GitOps example', () => {
  const world = useWorld();
  const folder = useFolder();
  const wait = (seconds) =>
    world.kubectl(['wait', '--for=condition=Ready', 'kyma/default', `--timeout=${seconds}s`]);

  it('passes a server-side dry run as a whole on an empty cluster', async () => {
    const { code, stdout, stderr } = await world.kubectl([
      'apply',
      '--server-side',
      '--dry-run=server',
      '-R',
      '-f',
      join(EXAMPLE, 'cluster'),
    ]);
    assert.deepEqual([code, stdout.trim().split('\n').length], [0, OBJECTS.length], stderr);
  });

  it('converges in every order of its files, and with its objects applied one by one backwards', async () => {
    const plans = orders(FILES).map((files) => files.flatMap((file) => readRawManifest(read(file))));
    for (const objects of [...plans, plans.at(-1).toReversed()]) {
      await world.apply(...objects);
      assert.equal((await wait(60)).code, 0);
      assert.equal((await world.get(broker)).spec.replicas, 2);
      const version = '--for=jsonpath={.status.modules[?(@.name=="broker")].lastReadyVersion}=1.0.0';
      assert.equal((await world.kubectl(['wait', 'kyma/default', version])).code, 0);
      await world.alive(mailer, object('example.modwarden.dev/v1', 'Queue', 'kyma-system/outgoing-mail'));
      await world.deleteAnyway(kyma([]));
      await world.gone(kyma([]), broker, mailer);
      for (const applied of OBJECTS) await world.delete(applied);
    }
  });

  it('never has kubectl wait report the previous generation', async () => {
    const module = sampleModule();
    const unavailable = edited(module.manager('2.0.0'), {
      'metadata.annotations': { 'sandbox.modwarden.dev/unavailable': 'true' },
    });
    await world.release(module, '2.0.0', { channel: 'fast', add: [unavailable] });
    await world.install(module);
    const revisions = await world.client.watch(await world.resourceOf(kyma([])), {
      namespace: 'kcp-system',
      resourceVersion: (await world.get(kyma([]))).metadata.resourceVersion,
      timeoutSeconds: 60,
      idleMs: 60_000,
      signal: new AbortController().signal,
    });

    // While Modwarden cannot report, the old Ready is all that there is to see.
    world.proxy.intercept = (line) => (/^PUT .*kymas\/default\/status/.test(line) ? 500 : undefined);
    await world.list({ name: module.name, channel: 'fast' });
    assert.equal((await wait(2)).code, 1);
    world.proxy.intercept = () => undefined;
    await world.module(module.name, 'Processing', because('WaitingForManager'));
    for await (const { object: seen } of revisions) {
      const ready = seen.status.conditions.find(({ type }) => type === 'Ready');
      assert.ok(
        ready.status === 'False' ||
          Math.max(ready.observedGeneration, seen.status.observedGeneration) < seen.metadata.generation,
      );
      if (ready.message.includes(`Deployment kyma-system/${module.name}`)) break;
    }
    await world.release(module, '2.0.1', { channel: 'fast' });
    assert.equal((await wait(60)).code, 0);
    assert.equal(await world.image(module.manager()), 'example.com/manager:2.0.1');
  });

  it('has a health check for Argo CD that follows the states of a real Kyma', async function () {
    needsProgram(this, 'lua5.1');
    const [script] = Object.values(readYaml(String(read('argocd/health.yaml')))[0].value.data);
    const lua = (value) =>
      typeof value === 'object'
        ? `{${Object.entries(value)
            .map(([key, field]) => `[${JSON.stringify(key)}]=${lua(field)}`)
            .join()}}`
        : JSON.stringify(value);
    const health = async ({ metadata: { generation }, status }) => {
      const input = `obj = ${lua({ metadata: { generation }, status })}\nprint((function()\n${script}\nend)().status)`;
      return (await start('lua5.1', ['-'], { input }).ended).stdout.trim();
    };
    const module = sampleModule();
    const created = await world.list(module.name);
    assert.deepEqual([created.status, await health(created)], [{ observedGeneration: -1 }, 'Progressing']);
    await world.module(module.name, 'Error');
    assert.equal(await health(await world.get(kyma([]))), 'Degraded');
    await world.release(module);
    await world.module(module.name, 'Ready');
    assert.equal(await health(await world.get(kyma([]))), 'Healthy');
    assert.equal(await health(await world.list()), 'Progressing');
    await eventually(async () => assert.equal(await health(await world.get(kyma([]))), 'Healthy'));
  });

  it('stores the manifests that it shows', async () => {
    for (const { metadata, spec } of OBJECTS.filter(({ kind }) => kind === 'ModuleTemplate')) {
      const stored = await readChunks(metadata.annotations['modwarden.dev/manifest-digest'], async (name) =>
        OBJECTS.find((o) => o.metadata.name === name),
      );
      assert.deepEqual(stored, read(`modules/${spec.moduleName}-${spec.version}.yaml`));
    }
  });

  it('has a pull-request check that passes a sound change, and fails a patch that matches nothing', async function () {
    needsProgram(this, 'git');
    cpSync(EXAMPLE, folder.path, { recursive: true });
    const { run } = readYaml(String(read('.github/workflows/modwarden.yaml')))[0].value.jobs.check.steps.at(
      -1,
    );
    const shell = (command) =>
      start('sh', ['-c', `modwarden() { node ${CLI} "$@"; }; ${command}`], {
        cwd: folder.path,
        env: { BASE: 'HEAD' },
      }).ended;
    await shell(
      'git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm base',
    );
    const change = (from, to) => folder.write(FILES[0], String(read(FILES[0])).replace(from, to));
    change('value: 2', 'value: 3');
    assert.equal((await shell(run)).code, 0);
    change('name: broker-manager', 'name: broker');
    const { code, stdout } = await shell(run);
    assert.deepEqual(
      [code, /^::error file=cluster\/kyma.yaml,line=16,.*patch-mismatch/m.test(stdout)],
      [1, true],
      stdout,
    );
  });
});
