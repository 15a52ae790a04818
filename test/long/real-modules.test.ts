import assert from 'node:assert/strict';

import { readFileSync } from 'node:fs';
import { objectKey } from '../../src/api/object.ts';
import { eventually } from '../support/eventually.ts';
import { namespace } from '../support/objects.ts';
import { corpusOrSkip } from '../support/optional.ts';
import { defaultCrOf, manifestPath, publishReal, realModules } from '../support/real-modules.ts';
import { assertSameAsKubectl } from '../support/recorded.ts';
import { useWorld, World } from '../support/world.ts';

/** What was stored, less what any two clusters differ in. */
function comparable({ metadata, status: _status, ...fields }) {
  const { name, labels, annotations, finalizers } = metadata;
  const { 'operator.kyma-project.io/managed-by': _ours, ...theirs } = labels ?? {};
  if (fields.kind === 'Service' && fields.spec.clusterIP !== 'None') {
    fields.spec = { ...fields.spec, clusterIP: 'allocated', clusterIPs: 'allocated' };
  }
  return { ...fields, name, namespace: metadata.namespace, labels: theirs, annotations, finalizers };
}

const byKey = (objects) =>
  Object.fromEntries(objects.map((object) => [objectKey(object), comparable(object)]));

/** Installs with kubectl on a cluster of its own, and has kubectl say which objects the file holds. */
async function storedByKubectl(file) {
  const other = new World();
  try {
    await other.start();
    await other.apply(namespace('kyma-system'));
    await other.kubectl(['config', 'set-context', '--current', '--namespace=kyma-system']);
    // A CR beside its CRD fails the first time.
    const applied = await eventually(async () => {
      const { code, stdout, stderr } = await other.kubectl([
        'apply',
        '--server-side',
        '-f',
        file,
        '-o',
        'json',
      ]);
      assert.equal(code, 0, stderr);
      return JSON.parse(stdout).items;
    }, 90_000);
    return await Promise.all(applied.map((object) => other.get(object)));
  } finally {
    await other.stop();
  }
}

/** Every object of every kind, but for what Kubernetes and Modwarden keep for themselves. */
async function everything(world) {
  const { stdout } = await world.kubectl(['api-resources', '--verbs=list,delete', '-o', 'name']);
  const noise = /^(events|leases|ipaddresses|modulereleasemetas|moduletemplates|kymas)\b/;
  const kinds = stdout
    .trim()
    .split('\n')
    .filter((name) => !noise.test(name));
  const columns = 'custom-columns=:.kind,:.metadata.namespace,:.metadata.name';
  const listed = await world.kubectl(['get', kinds.join(), '-A', '--no-headers', '-o', columns]);
  assert.equal(listed.code, 0, listed.stderr);
  const lines = listed.stdout
    .trim()
    .split('\n')
    .map((line) => line.split(/\s+/).join(' '));
  return lines
    .filter((line) => !/^(ServiceAccount \S+ default|ConfigMap \S+ kube-root-ca.crt)$/.test(line))
    .toSorted();
}

describe('the newest version of each real module', () => {
  const world = useWorld({ fresh: true, when: corpusOrSkip });

  for (const [name, versions] of realModules()) {
    it(`${name} installs unaided, is stored as kubectl stores it, and leaves nothing behind`, async function () {
      world.needsControllerManager(this);
      const version = versions.findLast((candidate) => /^[\d.]+$/.test(candidate));

      const bare = await everything(world);

      await publishReal(world, name, version);
      await world.list(name);
      const { resource } = await world.module(name, 'Ready', version);
      if (defaultCrOf(name, version)) await world.alive(resource);
      const { synced } = (await world.manifest(name)).status;
      const stored = await Promise.all(synced.map((ref) => world.cluster.read(ref)));
      const [file, ours] = [manifestPath(name, version), byKey(stored)];
      assert.equal(synced.length, Object.keys(ours).length);
      await assertSameAsKubectl(`apply ${name}`, readFileSync(file, 'utf8'), ours, async () =>
        byKey(await storedByKubectl(file)),
      );

      await world.list();
      await world.removed(name);
      await world.gone(...stored);
      const left = (await everything(world)).filter((line) => !bare.includes(line));
      assert.deepEqual(
        left.filter((line) => line !== 'Namespace <none> kyma-system'),
        [],
      );
    });
  }
});
