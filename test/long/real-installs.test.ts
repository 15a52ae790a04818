// Other people's operators, published as their makers ship them. INGRESS_CHARTS names a folder that has ingress-nginx's
// chart at two or more versions, each in a folder of the version's name.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readRawManifest } from '../../src/yaml/raw-manifest.ts';
import { writeYaml } from '../../src/yaml/write.ts';
import { helm, succeeded } from '../support/operators.ts';
import { corpusEntries, corpusOrSkip, corpusPath, needsProgram } from '../support/optional.ts';
import { useRegistry } from '../support/registry.ts';
import { useWorld } from '../support/world.ts';

const namesOf = (refs) =>
  [...new Set(refs.map(({ kind, name, metadata }) => `${kind} ${name ?? metadata.name}`))].toSorted();

describe('real operators, as they are shipped', () => {
  const world = useWorld({
    fresh: true,
    when: (context) => (corpusOrSkip(context), needsProgram(context, 'helm')),
  });
  const registry = useRegistry();

  async function publish(name, version, ...flags) {
    const home = join(world.plane.directory, 'helm');
    const env = { HELM_CACHE_HOME: home, HELM_CONFIG_HOME: home, HELM_DATA_HOME: home };
    const { code, stderr } = await world.run(['publish', '--name', name, '--version', version, ...flags], {
      env,
    }).ended;
    assert.equal(code, 0, stderr);
    await world.module(name, 'Ready', version);
  }

  /** The module has these objects and no others, and applying them with kubectl would change nothing. */
  async function assertAsApplied(name, scope, objects) {
    assert.deepEqual(namesOf((await world.manifest(name)).status.synced), namesOf(objects));
    const lasting = objects.filter(({ kind }) => kind !== 'Job');
    const diff = await world.kubectl(
      ['diff', '--server-side', '--force-conflicts', '-n', scope, '-f', '-'],
      writeYaml(lasting),
    );
    assert.deepEqual([diff.code, diff.stdout + diff.stderr], [0, '']);
  }

  const may = async (scope, account, ...right) =>
    succeeded(
      await world.kubectl([
        'auth',
        'can-i',
        ...right,
        '-n',
        scope,
        `--as=system:serviceaccount:${scope}:${account}`,
      ]),
    );
  const read = (paths) => paths.flatMap((path) => readRawManifest(readFileSync(path)));

  it('Strimzi, from its folder', async () => {
    const filesOf = (version) =>
      corpusEntries('operators', 'strimzi', version).map((file) =>
        corpusPath('operators', 'strimzi', version, file),
      );
    await publish(
      'strimzi',
      '0.51.0',
      '--manifest',
      corpusPath('operators', 'strimzi', '0.51.0'),
      '--target-namespace',
      'myproject',
      '--enable',
    );
    await assertAsApplied('strimzi', 'myproject', read(filesOf('0.51.0')));
    await may('myproject', 'strimzi-cluster-operator', 'update', 'kafkas.kafka.strimzi.io');
    await publish('strimzi', '1.0.0');
    await assertAsApplied('strimzi', 'myproject', read(filesOf('1.0.0')));
  });

  it('Rook, from its four files', async () => {
    const files = ['crds', 'common', 'csi-operator', 'operator'].map((file) =>
      corpusPath('operators', 'rook', '1.20.6', `${file}.yaml`),
    );
    await publish('rook', '1.20.6', ...files.flatMap((file) => ['--manifest', file]), '--enable');
    await assertAsApplied('rook', 'rook-ceph', read(files));
    await may('rook-ceph', 'rook-ceph-system', 'update', 'cephclusters.ceph.rook.io');
  });

  for (const source of ['a folder', 'a chart repository', 'an OCI registry']) {
    it(`the ingress-nginx chart, from ${source}`, async function () {
      const charts = process.env.INGRESS_CHARTS;
      if (!charts) return console.log('      skipped: set INGRESS_CHARTS') ?? this.skip();
      const versions = readdirSync(charts).toSorted((a, b) => a.localeCompare(b, 'en', { numeric: true }));
      const packed = join(world.plane.directory, 'packed');
      for (const version of versions) {
        succeeded(await helm(world, 'package', join(charts, version), '-d', packed));
        const file = `ingress-nginx-${version}.tgz`;
        world.web.serve(`/${file}`, readFileSync(join(packed, file)));
        succeeded(
          await helm(world, 'push', join(packed, file), `oci://${registry.host}/charts`, '--plain-http'),
        );
      }
      succeeded(await helm(world, 'repo', 'index', packed));
      succeeded(
        await helm(
          world,
          'repo',
          'add',
          'ingress',
          dirname(world.web.serve('/index.yaml', readFileSync(join(packed, 'index.yaml')))),
        ),
      );
      const chart =
        { 'a folder': join(charts, versions[0]), 'a chart repository': 'ingress/ingress-nginx' }[source] ??
        `oci://${registry.host}/charts/ingress-nginx`;

      const [name, set] = ['ingress-nginx', ['--set', 'controller.replicaCount=2']];
      for (const version of versions) {
        await publish(
          name,
          version,
          ...(version === versions[0]
            ? ['--chart', chart, ...set, '--target-namespace', name, '--enable']
            : []),
        );
        const { stdout } = await helm(
          world,
          'install',
          name,
          join(charts, version),
          '-n',
          name,
          ...set,
          '--dry-run=server',
          '--take-ownership',
          '-o',
          'json',
        );
        const { manifest, hooks } = JSON.parse(stdout);
        await assertAsApplied(
          name,
          name,
          [manifest, ...hooks.map((hook) => hook.manifest)].flatMap((text) =>
            readRawManifest(Buffer.from(text)),
          ),
        );
        await may(name, name, 'update', 'ingresses', '--subresource=status');
      }
      return undefined;
    });
  }
});
