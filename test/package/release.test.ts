// The scripts that the release workflow calls. They install from the npm registry, so this is not part of CI.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { COMPONENTS } from '../../src/api/names.ts';
import { readRawManifest } from '../../src/yaml/raw-manifest.ts';
import { useBuildah } from '../support/buildah.ts';
import { useFolder } from '../support/checking.ts';
import { checkout, shell } from '../support/checkout.ts';
import { naming } from '../support/messages.ts';
import { needsProgram } from '../support/optional.ts';
import { ROOT, start } from '../support/process.ts';

const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

function imagesIn(yaml) {
  const deployments = readRawManifest(Buffer.from(yaml)).filter(({ kind }) => kind === 'Deployment');
  return Object.fromEntries(
    deployments.map(({ metadata, spec }) => [metadata.name, spec.template.spec.containers[0].image]),
  );
}

describe('a release', () => {
  before(function () {
    needsProgram(this, 'helm');
  });
  const buildah = useBuildah();
  const folder = useFolder();

  it("is refused where the tag differs from the package's version or the chart's", async () => {
    const cwd = await checkout(folder);
    const chart = readFileSync(join(cwd, 'manifests/Chart.yaml'), 'utf8');
    folder.write('checkout/manifests/Chart.yaml', chart.replace(/^version: .*/m, 'version: 99.0.0'));
    for (const tag of [`v${version}`, 'v99.0.0']) {
      const { code, stderr } = await start('scripts/release-files.sh', [tag, 'example.com/a', 'out'], { cwd })
        .ended;
      assert.deepEqual([code, readdirSync(join(cwd, 'out'))], [1, []]);
      assert.match(stderr, naming(tag, version, '99.0.0'));
    }
  });

  it('has an image for amd64 and arm64, a chart and install YAML that name it, and an npm package', async () => {
    const [cwd, out] = [await checkout(folder), join(folder.path, 'out')];
    const repository = `${buildah.registry}/someone/modwarden`;
    const image = `${repository}:${version}`;
    await buildah.shell(
      `scripts/release-files.sh v${version} ${buildah.registry}/Someone/Modwarden ${out}`,
      cwd,
    );
    await buildah.shell(`scripts/release-push.sh ${out}/modwarden-${version}.tgz`, cwd);

    const expected = Object.fromEntries(COMPONENTS.map((name) => [`modwarden-${name}`, image]));
    const yaml = Object.keys(expected).map((name) => imagesIn(readFileSync(join(out, `${name}.yaml`))));
    assert.deepEqual(Object.assign({}, ...yaml), expected);
    await buildah.shell(
      `helm pull oci://${repository}/charts/modwarden --version ${version} --untar`,
      folder.path,
    );
    const all = '--kube-version=1.30.0 --set monitors.enabled=true,slo.enabled=true,protect.enabled=true';
    assert.deepEqual(
      imagesIn(await buildah.shell(`helm template a ./modwarden ${all}`, folder.path)),
      expected,
    );

    const { manifests } = JSON.parse(await buildah.shell(`buildah manifest inspect ${image}`));
    assert.deepEqual(manifests.map(({ platform }) => platform.architecture).toSorted(), ['amd64', 'arm64']);
    for (const { digest, platform } of manifests) {
      const container = await buildah.shell(
        `buildah from --arch ${platform.architecture} ${repository}@${digest}`,
      );
      const root = await buildah.shell(`buildah mount ${container}`);
      assert.equal(readFileSync(join(root, 'arch'), 'utf8'), platform.architecture);
      assert.equal(await buildah.shell(`node ${root}/app/dist/src/cli/main.js --version`), version);
      // One processor builds for both, so a native module would be wrong on the other.
      assert.equal(await buildah.shell(`find ${root}/app -name '*.node'`), '');
    }

    folder.write('user/package.json', '{}');
    const user = join(folder.path, 'user');
    await shell(`npm install ${out}/modwarden-npm-${version}.tgz`, user);
    assert.equal(await buildah.shell('node_modules/.bin/modwarden --version', user), version);
  });
});
