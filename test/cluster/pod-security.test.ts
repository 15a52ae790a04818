import assert from 'node:assert/strict';
import { join } from 'node:path';
import { COMPONENTS } from '../../src/api/names.ts';
import { writeYaml } from '../../src/yaml/write.ts';
import { eventually } from '../support/eventually.ts';
import { klmPod } from '../support/klm.ts';
import { commandsUnder } from '../support/manual.ts';
import { edited, HOME, namespace, object, sampleModule } from '../support/objects.ts';
import { helm } from '../support/operators.ts';
import { needsProgram } from '../support/optional.ts';
import { ROOT } from '../support/process.ts';
import { useWorld } from '../support/world.ts';

const MANIFESTS = join(ROOT, 'manifests');
const ENFORCE = 'pod-security.kubernetes.io/enforce';
const RESTRICTED = { [ENFORCE]: 'restricted', 'pod-security.kubernetes.io/warn': 'restricted' };
const CREATE = commandsUnder('operations.md', 'Install').find((line) => line.includes('create namespace'));
const [LABEL_AGAIN] = commandsUnder('operations.md', 'Upgrade');
const printed = (components, flags = '--server-side') =>
  `modwarden manifests ${components.join(' ')} --image modwarden:dev | kubectl apply ${flags} -f -`;

async function levelsOf(world, name = HOME) {
  const { labels } = (await world.get(namespace(name))).metadata;
  return Object.fromEntries(Object.entries(labels).filter(([key]) => key.startsWith('pod-security.')));
}

/** Admission reads namespaces from a cache, so its answer follows a label a moment later. */
async function assertKlmPod(world, outcome) {
  await world.apply(object('v1', 'ServiceAccount', `${HOME}/${klmPod().spec.serviceAccountName}`));
  await eventually(async () => {
    const { stdout, stderr } = await world.kubectl(
      ['create', '--dry-run=server', '-f', '-'],
      writeYaml([klmPod()]),
    );
    assert.match(stdout + stderr, outcome === 'admitted' ? /created/ : /forbidden: violates PodSecurity/);
  }, 15_000);
}

describe("Modwarden's Pod Security label", () => {
  const world = useWorld({ fresh: true, serve: false, plane: { bare: true } });

  it('is set on a namespace that the install creates, stays there, and admits every component', async () => {
    await world.shell(CREATE);
    await assertKlmPod(world, 'forbidden');
    // A workload that broke the level would draw a warning.
    assert.equal((await world.shell(printed(COMPONENTS))).stderr, '');
    assert.deepEqual(await levelsOf(world), RESTRICTED);
  });

  it("is not set on Lifecycle Manager's namespace by modwarden manifests or kustomize", async () => {
    await world.apply(namespace(HOME));
    await assert.rejects(world.shell(CREATE), /already exists/);
    const folders = COMPONENTS.map((name) => join(MANIFESTS, name === 'modules' ? '' : name));
    await world.shell(printed(COMPONENTS));
    assert.deepEqual(await levelsOf(world), {});
    for (const folder of folders) await world.shell(`kubectl apply --server-side -k ${folder}`);
    assert.deepEqual(await levelsOf(world), {});
    await assertKlmPod(world, 'admitted');
  });

  it("does not replace the namespace's own level, by Helm or by a forced apply", async function () {
    needsProgram(this, 'helm');
    await world.apply(edited(namespace(HOME), { 'metadata.labels': { [ENFORCE]: 'baseline' } }));
    const values = 'image=modwarden:dev,monitors.enabled=true,slo.enabled=true,protect.enabled=true';
    const installed = await helm(
      world,
      'install',
      'a',
      MANIFESTS,
      '-n',
      HOME,
      '--create-namespace',
      '--set',
      values,
    );
    assert.equal(installed.code, 0, installed.stderr);
    await world.shell(printed(['protect'], '--server-side --force-conflicts'));
    assert.deepEqual(await levelsOf(world), { [ENFORCE]: 'baseline' });
    await assertKlmPod(world, 'admitted');
  });

  it("is not set by an add-on that is installed as a module, nor on a module's namespace", async () => {
    await world.shell(printed(['modules']));
    await world.serve('--no-webhooks');
    await world.install(sampleModule());
    const template = join(MANIFESTS, 'examples/monitors/module-template.yaml');
    await world.shell(
      `modwarden manifests monitors --image modwarden:dev | modwarden publish ${template} --manifest - --enable`,
    );
    await world.module('monitors', 'Ready');
    assert.deepEqual([await levelsOf(world), await levelsOf(world, 'kyma-system')], [{}, {}]);
  });

  for (const flags of ['--server-side', '--server-side=false']) {
    it(`goes with an upgrade from manifests that had it, and stays once it is set again (${flags})`, async () => {
      const earlier = writeYaml([edited(namespace(HOME), { 'metadata.labels': RESTRICTED })]);
      assert.equal((await world.kubectl(['apply', flags, '-f', '-'], earlier)).code, 0);
      await assertKlmPod(world, 'forbidden');
      await world.shell(printed(['protect'], flags));
      assert.deepEqual(await levelsOf(world), {});
      await assertKlmPod(world, 'admitted');

      await world.shell(LABEL_AGAIN);
      await world.shell(printed(['protect'], flags));
      assert.deepEqual(await levelsOf(world), RESTRICTED);
    });
  }
});
