import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { objectKey } from '../../src/api/object.ts';
import { readYaml } from '../../src/yaml/read.ts';
import { eventually } from '../support/eventually.ts';
import { namespace } from '../support/objects.ts';
import { corpusFile, corpusOrSkip } from '../support/optional.ts';
import { useWorld, World } from '../support/world.ts';

const folder = join(process.env.MODWARDEN_CORPUS ?? '', 'modules');

function newestVersion(module) {
  const versions = readdirSync(join(folder, module)).filter((name) => /^[\d.]+$/.test(name));
  return versions.toSorted((a, b) => a.localeCompare(b, 'en', { numeric: true })).at(-1);
}

/** What was stored, less what any two clusters differ in. */
function comparable({ metadata, status: _status, ...fields }) {
  const { name, labels, annotations, finalizers } = metadata;
  const { 'operator.kyma-project.io/managed-by': _ours, ...theirs } = labels ?? {};
  if (fields.kind === 'Service' && fields.spec.clusterIP !== 'None') {
    fields.spec = { ...fields.spec, clusterIP: 'allocated', clusterIPs: 'allocated' };
  }
  return { ...fields, name, namespace: metadata.namespace, labels: theirs, annotations, finalizers };
}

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

  for (const name of process.env.MODWARDEN_CORPUS ? readdirSync(folder) : ['each']) {
    it(`${name} installs unaided, is stored as kubectl stores it, and leaves nothing behind`, async function () {
      world.needsControllerManager(this);
      const version = newestVersion(name);
      const expected = await storedByKubectl(join(folder, name, version, 'manifest.yaml'));
      const bare = await everything(world);
      const hasCr = existsSync(join(folder, name, version, 'default-cr.yaml'));
      const data = hasCr
        ? readYaml(corpusFile('modules', name, version, 'default-cr.yaml'))[0].value
        : undefined;

      await world.publish(name, version, corpusFile('modules', name, version, 'manifest.yaml'), { data });
      await world.list(name);
      const { resource } = await world.module(name, 'Ready', version);
      if (hasCr) await world.alive(resource);
      assert.equal((await world.manifest(name)).status.synced.length, new Set(expected.map(objectKey)).size);
      for (const object of expected)
        assert.deepEqual(comparable(await world.get(object)), comparable(object));

      await world.list();
      await world.removed(name);
      await world.gone(...expected);
      const left = (await everything(world)).filter((line) => !bare.includes(line));
      assert.deepEqual(
        left.filter((line) => line !== 'Namespace <none> kyma-system'),
        [],
      );
    });
  }
});
