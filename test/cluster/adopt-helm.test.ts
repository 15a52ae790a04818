// `adopt helm`, on releases that real Helm installed.
import assert from 'node:assert/strict';
import { existsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeYaml } from '../../src/yaml/write.ts';
import { writeChart, writeFiles } from '../support/charts.ts';
import { eventually } from '../support/eventually.ts';
import { because } from '../support/messages.ts';
import { claim, crd, edited, job, object, secret } from '../support/objects.ts';
import { helm, plainOperator, releaseStatus, succeeded } from '../support/operators.ts';
import { needsProgram } from '../support/optional.ts';
import { useWorld } from '../support/world.ts';

describe('adopt helm', () => {
  const world = useWorld({ when: (context) => needsProgram(context, 'helm') });
  const chartOf = (op, version) => writeChart(join(world.plane.directory, op.name), op, version);
  const upgrade = (op, version, ...flags) =>
    helm(
      world,
      'upgrade',
      '--install',
      op.name,
      chartOf(op, version),
      '-n',
      op.name,
      '--create-namespace',
      ...flags,
    );
  const fileOf = ({ name }) => join(world.plane.directory, `helm-release-${name}-${name}.yaml`);
  const adopt = ({ name }, ...flags) =>
    world.run(['adopt', 'helm', `${name}/${name}`, ...flags], { cwd: world.plane.directory });
  const revisionsOf = async ({ name }) =>
    JSON.parse((await helm(world, 'history', name, '-n', name, '-o', 'json')).stdout || '[]').map(
      ({ revision }) => revision,
    );

  async function installed(name) {
    const op = plainOperator({ name });
    succeeded(await upgrade(op, '0.9.0'));
    succeeded(await upgrade(op, '1.0.0', '--set', 'size=large'));
    await world.apply(op.ledger());
    return op;
  }

  it('restarts no pod, disarms helm uninstall, keeps the password through an upgrade, and can go back', async () => {
    const op = await installed('shop-db');
    const [login, data] = [secret('shop-db/login'), claim('shop-db/data')];
    const kept = [op.crd, op.manager, op.ledger(), login, data];
    const state = async () => [
      await world.alive(...kept),
      (await world.get(login)).data,
      (await world.get(op.settings)).data,
    ];
    const [before, { spec }] = [await state(), await world.get(op.manager)];

    succeeded(await adopt(op, '--dry-run').ended);
    assert.deepEqual([await world.manifest(op.name), existsSync(fileOf(op))], [undefined, false]);
    succeeded(await adopt(op).ended);
    assert.deepEqual([await state(), (await world.get(op.manager)).spec], [before, spec]);
    assert.equal(statSync(fileOf(op)).mode & 0o777, 0o600);
    assert.match((await helm(world, 'uninstall', op.name, '-n', op.name)).stderr, /not found/);
    await world.module(op.name, 'Ready', /^$/);
    succeeded(await adopt(op).ended);

    succeeded(await world.run(['publish', '--name', op.name, '--chart', chartOf(op, '2.0.0')]).ended);
    await world.module(op.name, 'Ready', '2.0.0');
    assert.equal(await world.image(op.manager), 'example.com/shop-db:2.0.0');
    assert.deepEqual(await state(), before);
    assert.equal((await world.get(op.webhooks)).webhooks[0].clientConfig.caBundle, before[1].ca);

    // The way back, as docs/helm.md has it.
    await world.list({ name: op.name, managed: false });
    await world.module(op.name, 'Unmanaged');
    await world.list();
    await world.shell(`kubectl create -f ${fileOf(op)}`);
    assert.deepEqual([await releaseStatus(world, op.name), await revisionsOf(op)], ['deployed', [1, 2]]);
    succeeded(
      await upgrade(op, '2.0.0', '--reset-then-reuse-values', '--take-ownership', '--force-conflicts'),
    );
    assert.deepEqual(
      [await world.alive(...kept), (await world.get(op.settings)).data],
      [before[0], before[2]],
    );
  });

  it('can be killed at each of its writes and run again, and the file has every revision', async () => {
    const op = await installed('killed');
    let isDone = false;
    const seen = new Set();
    while (!isDone) {
      const running = adopt(op, '--kubeconfig', world.proxy.kubeconfig);
      // The server's requests go through the same proxy, and are told apart by their field manager.
      world.proxy.intercept = (request) => {
        const isOwn =
          /fieldManager=modwarden-cli|^DELETE .*sh\.helm/.test(request) && !request.includes('dryRun');
        if (isOwn && seen.size < seen.add(request).size) void running.stop('SIGKILL');
        return undefined;
      };
      const { code, stderr } = await running.ended;
      assert.ok(code === null || code === 0, stderr);
      isDone = code === 0;
    }
    assert.ok(seen.size >= 5, [...seen].join());
    assert.deepEqual(await revisionsOf(op), []);
    await world.shell(`kubectl create -f ${fileOf(op)}`);
    assert.deepEqual(await revisionsOf(op), [1, 2]);

    const { message } = await eventually(async () => {
      await world.pass(op.name);
      const found = await world.module(op.name, 'Ready');
      assert.match(found.message, /still belong to the Helm release killed\/killed/);
      return found;
    });
    await world.shell(`cd ${world.plane.directory} && ${/modwarden adopt .*/.exec(message)[0]}`);
    await world.module(op.name, 'Ready', /^$/);
  });

  it('refuses a release that is not deployed, that Flux manages, or whose pods would restart, and changes nothing', async () => {
    const op = await installed('refused');
    const refusal = async (pattern) => {
      const { code, stderr } = await adopt(op).ended;
      assert.match(stderr, pattern);
      assert.deepEqual(
        [code > 0, await world.manifest(op.name), await revisionsOf(op)],
        [true, undefined, [1, 2]],
      );
    };
    const label = (status) =>
      world.patch(secret('refused/sh.helm.release.v1.refused.v2'), { metadata: { labels: { status } } });
    await label('failed');
    await refusal(/is failed/);
    await label('deployed');

    const flux = object('helm.toolkit.fluxcd.io/v1', 'HelmRelease', 'default/other', {
      spec: { releaseName: op.name, storageNamespace: op.name },
    });
    await world.apply(crd('helm.toolkit.fluxcd.io', 'HelmRelease'), flux);
    await refusal(/HelmRelease default\/other manages/);
    await world.delete(flux);

    writeFileSync(fileOf(op), 'mine');
    await refusal(/exists, and does not hold/);
    await world.shell(
      `rm ${fileOf(op)} && kubectl set image deployment/manager -n refused manager=example.com/hotfix:1`,
    );
    await refusal(/pods would restart: spec.template.*image of Deployment refused\/manager/);
  });

  it("gives a module that was published by hand the release's values, and no Job that Helm ran at the install", async () => {
    const op = await installed('by-hand');
    const { stdout } = await helm(world, 'get', 'manifest', op.name, '-n', op.name);
    // Helm leaves the chart's crds/ out of a release.
    const input = `${writeYaml([op.crd])}\n---\n${stdout}`;
    const flags = [
      '--name',
      op.name,
      '--version',
      '1.0.0',
      '--manifest',
      '-',
      '--target-namespace',
      op.name,
      '--enable',
    ];
    succeeded(await world.run(['publish', ...flags], { input }).ended);
    await world.module(op.name, 'Ready', /still belong to the Helm release/);
    succeeded(await adopt(op).ended);
    const setUp = edited(job('set-up', 'example.com/set-up:1'), {
      'metadata.annotations': { 'helm.sh/hook': 'post-install' },
    });
    const chart = writeFiles(chartOf(op, '2.0.0'), { 'templates/job.yaml': [setUp] });
    const login = (await world.get(secret('by-hand/login'))).data;
    succeeded(await world.run(['publish', '--name', op.name, '--chart', chart]).ended);
    await world.module(op.name, 'Ready', '2.0.0');
    assert.deepEqual(
      [(await world.get(op.settings)).data.size, (await world.get(secret('by-hand/login'))).data],
      ['large', login],
    );
    assert.equal(await world.get(job('by-hand/set-up')), undefined);
  });

  it('is the way out that the hold on a second copy names', async () => {
    const op = await installed('twice');
    succeeded(
      await world.run(['publish', '--name', op.name, '--chart', chartOf(op, '1.0.0'), '--enable']).ended,
    );
    const { message } = await world.module(op.name, 'Error', because('InstallHeld', 'second copy'));
    await world.shell(`cd ${world.plane.directory} && ${/modwarden adopt .*/.exec(message)[0]}`);
    await world.module(op.name, 'Ready');
    assert.equal((await world.get(op.settings)).data.size, 'large');
  });
});
