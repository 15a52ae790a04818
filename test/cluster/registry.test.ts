import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import { writeYaml } from '../../src/yaml/write.ts';
import { useFolder } from '../support/checking.ts';
import { because } from '../support/messages.ts';
import { edited, HOME, object, releaseMeta, reselected, sampleModule, template } from '../support/objects.ts';
import { modwarden } from '../support/process.ts';
import { tarOf, useRegistry } from '../support/registry.ts';
import { useWorld } from '../support/world.ts';

const componentOf = ({ name }) => `example.com/module/${name}`;
const yamlOf = (module, version, add = []) => writeYaml([...module.objects(version), ...add]);
const packed = (...args) => tarOf({ '._manifest.yaml': 'not YAML: [', 'manifest.yaml': yamlOf(...args) });

describe('a module in an OCI registry', () => {
  const registry = useRegistry();
  const world = useWorld({ serve: false });
  const folder = useFolder();

  const dockerConfig = (login) =>
    JSON.stringify({
      auths: { [`http://${registry.host}/private`]: { auth: Buffer.from(login).toString('base64') } },
    });
  const credentials = (login) =>
    object('v1', 'Secret', `${HOME}/registry`, { stringData: { '.dockerconfigjson': dockerConfig(login) } });
  const push = (module, version, layer, options) =>
    registry.push('private/modules', componentOf(module), version, layer, options);
  const catalogue = (module, version, link) => [
    edited(template(module.name, version, link, module.spec()), {
      'metadata.name': `${module.name}-${version.replace('+', '-')}`,
    }),
    releaseMeta(module.name, { regular: version }, { ocmComponentName: componentOf(module) }),
  ];
  async function offer(module, version, link) {
    await world.apply(...catalogue(module, version, link));
    await world.list(module.name);
  }

  before(() =>
    world.serve('--oci-registry-cred-secret', 'registry', '--modules-repository-subpath', 'modules'),
  );

  it('that needs credentials installs once its Secret is right, and follows a rotation', async () => {
    const module = sampleModule();
    await push(module, '1.0.0', packed(module, '1.0.0'));
    await offer(module, '1.0.0');
    await world.module(
      module.name,
      'Error',
      because('ManifestUnavailable', 'Secret kcp-system/registry', 'not exist'),
    );
    await world.apply(credentials('reader:mistyped'));
    await world.module(module.name, 'Error', because('ManifestUnavailable', 'credentials', /\b401\b/));
    await world.apply(credentials(registry.login));
    const status = await world.module(module.name, 'Ready', '1.0.0');
    assert.equal(status.ocmComponentName, componentOf(module));
    await world.alive(...module.objects(), module.defaultCr);

    registry.login = 'reader:second-password';
    await world.apply(credentials(registry.login));
    await push(module, '1.0.1+fips', packed(module, '1.0.1'));
    await offer(module, '1.0.1+fips');
    await world.module(module.name, 'Ready', '1.0.1+fips');
    assert.doesNotMatch(world.server.stdout, /mistyped|-password|cmVhZGVy/);
  });

  it('is read with an identitytoken, and a link still serves where the registry answers 401 for the repository', async () => {
    const withEntry = (entry) =>
      edited(credentials(''), {
        stringData: {
          '.dockerconfigjson': JSON.stringify({ auths: { [`http://${registry.host}/private`]: entry } }),
        },
      });
    const module = sampleModule();
    await push(module, '1.0.0', packed(module, '1.0.0'));
    await world.apply(withEntry({}));
    await offer(module, '1.0.0');
    await world.module(module.name, 'Error', because('ManifestUnavailable', 'no such repository', /\b401\b/));
    await world.apply(
      withEntry({
        auth: btoa('00000000-0000-0000-0000-000000000000:'),
        identitytoken: registry.identityToken,
      }),
    );
    await world.module(module.name, 'Ready', '1.0.0');

    await world.apply(withEntry({}));
    await offer(module, '1.0.1', world.web.serve('/linked.yaml', yamlOf(module, '1.0.1')));
    await world.module(module.name, 'Ready', '1.0.1');
  });

  it('is read from plain, gzipped and tar layers, under either form of descriptor', async () => {
    await world.apply(credentials(registry.login));
    const module = sampleModule();
    const plain = { mediaType: 'application/octet-stream' };
    const v3 = (resources) =>
      JSON.stringify({ apiVersion: 'ocm.software/v3alpha1', kind: 'ComponentVersion', spec: { resources } });
    const forms = {
      '1.0.0': [yamlOf(module, '1.0.0'), plain],
      '1.0.1': [gzipSync(yamlOf(module, '1.0.1')), plain],
      '1.0.2': [gzipSync(packed(module, '1.0.2')), { describe: v3 }],
    };
    for (const [version, form] of Object.entries(forms)) {
      await push(module, version, ...form);
      await offer(module, version);
      await world.module(module.name, 'Ready', version);
      assert.equal(await world.image(module.manager()), `example.com/manager:${version}`);
    }
  });

  it('runs the images that its component names, with the manifest from a link, or from the registry if that is dead', async () => {
    await world.apply(credentials(registry.login));
    const module = sampleModule();
    for (const [version, content] of [
      ['1.0.0', yamlOf(module, '1.0.0')],
      ['1.0.1', undefined],
    ]) {
      const mirror = `mirror.example.com/kyma/manager:${version}@sha256:${'a'.repeat(64)}`;
      await push(module, version, content ? 'unread: [' : packed(module, version), { images: [mirror] });
      await offer(module, version, world.web.serve(`/${module.name}-${version}`, content));
      await world.module(module.name, 'Ready', version);
      assert.equal(await world.image(module.manager()), mirror);
    }
  });

  it('is refused where a blob has another digest, or the version is missing, and what runs stays', async () => {
    await world.apply(credentials(registry.login));
    const module = sampleModule();
    await push(module, '1.0.0', packed(module, '1.0.0'));
    await offer(module, '1.0.0');
    await world.module(module.name, 'Ready');
    registry.tamper(await push(module, '1.0.1', packed(module, '1.0.1')), packed(module, '6.6.6'));
    await offer(module, '1.0.1');
    await world.module(module.name, 'Error', because('ManifestUnavailable', 'digest sha256:', '1.0.0'));
    await offer(module, '1.0.2');
    await world.module(
      module.name,
      'Error',
      because('ManifestUnavailable', '1.0.2', `${registry.host}/private/modules`, 'does not have'),
    );
    assert.equal(await world.image(module.manager()), 'example.com/manager:1.0.0');
  });

  it('is rehearsed by check --fetch, with the login that docker keeps', async () => {
    const module = sampleModule();
    await push(module, '1.0.0', packed(module, '1.0.0'));
    await push(module, '2.0.0', packed(module, '2.0.0', [reselected(module.manager())]));
    folder.write('base.yaml', catalogue(module, '1.0.0'));
    folder.write('head.yaml', [catalogue(module, '1.0.0')[0], ...catalogue(module, '2.0.0')]);
    folder.write('config.json', dockerConfig(registry.login));
    const check = (...flags) =>
      modwarden(['check', 'head.yaml', '--base', 'base.yaml', '--fetch', ...flags], {
        cwd: folder.path,
        env: { DOCKER_CONFIG: folder.path },
      }).ended;
    assert.match((await check()).stdout, /skipped unusable-manifest: .*--oci-registry-host/);
    const { code, stdout } = await check('--oci-registry-host', `http://${registry.host}/private/modules`);
    assert.match(stdout, /deny \[upgrade-held\] .*spec.selector/);
    assert.equal(code, 1);

    folder.write('head.yaml', [
      catalogue(module, '1.0.0')[0],
      releaseMeta(module.name, { regular: '1.0.0' }, { ocmComponentName: 'example.com/typo' }),
    ]);
    assert.match(
      (await check('--oci-registry-host', `http://${registry.host}/private/modules`)).stdout,
      /unusable-manifest.*example.com\/typo/,
    );
  });

  it('that is public needs no Secret, and is repaired with its images after a restart with the registry gone', async () => {
    const module = sampleModule();
    const flags = ['--oci-registry-host', `http://${registry.host}/public`];
    await world.serve(...flags);
    await registry.push('public', componentOf(module), '1.0.0', packed(module, '1.0.0'), {
      images: ['mirror.example.com/manager:1.0.0'],
    });
    await offer(module, '1.0.0');
    await world.module(module.name, 'Ready');
    await registry.process.stop('SIGKILL');
    await world.serve(...flags);
    await world.deleteAnyway(module.manager());
    await world.exists(module.manager());
    assert.equal(await world.image(module.manager()), 'mirror.example.com/manager:1.0.0');
  });
});
