import assert from 'node:assert/strict';
import { join } from 'node:path';
import { crdsOf } from '../../src/api/crds.ts';
import { objectKey } from '../../src/api/object.ts';
import { readRawManifest } from '../../src/yaml/raw-manifest.ts';
import { installAddOn, serveAddOn } from '../support/add-on.ts';
import { eventually } from '../support/eventually.ts';
import { because, naming } from '../support/messages.ts';
import { monitor } from '../support/monitors.ts';
import { HOME, namespace, object } from '../support/objects.ts';
import { guarded, plainOperator, startProtect, tryDelete } from '../support/operators.ts';
import { needsProgram } from '../support/optional.ts';
import { modwarden, ROOT, start } from '../support/process.ts';
import { slo } from '../support/slos.ts';
import { binaries, useWorld } from '../support/world.ts';

const MANIFESTS = join(ROOT, 'manifests');

/** Each add-on, with an object that a user would make. */
const ADD_ONS = {
  monitors: monitor('GitSource', 'shop/web', {
    image: 'web',
    url: 'https://git.example.com/web',
    suspend: true,
  }),
  slo: slo('shop/checkout'),
};

async function objectsOf(running) {
  const { code, stdout, stderr } = await running.ended;
  assert.equal(code, 0, stderr);
  const objects = readRawManifest(Buffer.from(stdout)).filter(({ kind }) => kind !== 'Namespace');
  return Object.fromEntries(objects.map((found) => [objectKey(found), found]));
}

function installed(component) {
  return {
    printed: (...flags) => modwarden(['manifests', component, '--image', 'modwarden:dev', ...flags]),
    deployment: object('apps/v1', 'Deployment', `${HOME}/modwarden-${component}`),
    webhook: object(
      'admissionregistration.k8s.io/v1',
      'ValidatingWebhookConfiguration',
      `modwarden-${component}`,
    ),
  };
}

for (const component of [...Object.keys(ADD_ONS), 'protect']) {
  const { printed } = installed(component);

  describe(`the manifests of ${component}`, () => {
    it('are the same from kustomize', async () => {
      const built = start((await binaries()).kubectl, ['kustomize', join(MANIFESTS, component)]);
      assert.deepEqual(await objectsOf(built), await objectsOf(printed()));
    });

    it('are the same from Helm, which keeps the CRDs when it uninstalls', async function () {
      needsProgram(this, 'helm');
      const values = `image=modwarden:dev,enabled=false,${component}.enabled=true,${component}.args={--fail-closed}`;
      const helm = start('helm', [
        'template',
        'a',
        MANIFESTS,
        '--kube-version=1.30.0',
        '-n',
        'ops',
        '--set',
        values,
      ]);
      const wanted = await objectsOf(printed('-n', 'ops', '--arg=--fail-closed'));
      for (const crd of crdsOf(component))
        wanted[objectKey(crd)].metadata.annotations = { 'helm.sh/resource-policy': 'keep' };
      assert.deepEqual(await objectsOf(helm), wanted);

      // As after --reuse-values from a release that did not have the add-on.
      const lacking = ['args', 'container', 'pod', 'deployment'].map((key) => `${component}.${key}=null`);
      const older = [
        'template',
        'a',
        MANIFESTS,
        '--kube-version=1.30.0',
        '--set',
        `${values},${lacking.join()}`,
      ];
      assert.equal((await start('helm', older).ended).stderr, '');
    });
  });
}

describe('an installation of protect', () => {
  const world = useWorld({ serve: false, plane: { bare: true } });

  it("needs no CRD of ours, may write nothing of others', and once uninstalled holds no deletion", async () => {
    const { server } = await startProtect(world);
    const account = `--as=system:serviceaccount:${HOME}:modwarden-protect`;
    for (const right of [
      'delete crd',
      'create secrets -n default',
      'patch deployments -A',
      'update validatingwebhookconfigurations/other',
    ])
      assert.equal(
        (await world.kubectl(['auth', 'can-i', ...right.split(' '), account])).stdout,
        'no\n',
        right,
      );
    const operator = plainOperator();
    await world.apply(...operator.objects(), operator.ledger());
    await guarded(world, operator.crd);
    assert.equal((await world.run(['uninstall', 'protect', '--yes']).ended).code, 0);
    assert.equal((await server.ended).code, 0);
    const { deployment, webhook } = installed('protect');
    await world.gone(deployment, webhook);
    await eventually(async () => assert.equal(await tryDelete(world, operator.crd), ''));
  });
});

for (const [component, own] of Object.entries(ADD_ONS)) {
  const { printed, deployment, webhook } = installed(component);

  describe(`an installation of ${component}`, () => {
    const world = useWorld({ fresh: true, serve: false });

    it('as a module is not removed while it has objects, and then goes with its webhook', async function () {
      world.needsControllerManager(this);
      await world.serve();
      const recipe = join(MANIFESTS, 'examples', component, 'module-template.yaml');
      const input = (await printed().ended).stdout;
      const published = await world.run(['publish', recipe, '--manifest', '-', '--enable'], { input }).ended;
      assert.equal(published.code, 0, published.stderr);
      await world.module(component, 'Ready');
      await serveAddOn(world, component);
      await world.apply(own);

      assert.equal((await world.run(['disable', component]).ended).code, 0);
      await world.module(
        component,
        'Deleting',
        because('RemovalBlocked', `1 ${own.kind} (shop/${own.metadata.name})`),
      );
      await world.pass(component);
      await world.alive(own, deployment, webhook);
      await world.delete(own);
      await world.removed(component);
      await world.gone(deployment, webhook, ...crdsOf(component));
      await world.alive(namespace(HOME));
    });

    it("says what it lacks, and is uninstalled without its users' objects", async () => {
      const { stderr } = await world.run(['serve', component]).ended;
      assert.match(stderr, naming('not installed', 'kubectl apply', `-f manifests/${component}/crds`));
      await installAddOn(world, component);
      const { server } = await serveAddOn(world, component);
      await world.apply(own);
      assert.equal((await world.run(['uninstall', component, '--yes']).ended).code, 0);
      assert.equal((await server.ended).code, 0);
      await world.gone(deployment, webhook);
      await world.alive(own, ...crdsOf(component));
    });
  });
}
