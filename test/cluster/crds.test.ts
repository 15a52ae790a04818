import assert from 'node:assert/strict';
import { lifecycleCrds } from '../../src/api/crds.ts';
import { prepareForModwarden } from '../../src/sandbox/sandbox.ts';
import { eventually } from '../support/eventually.ts';
import { naming } from '../support/messages.ts';
import { API, HOME, kyma, object, releaseMeta, template } from '../support/objects.ts';
import { ROOT } from '../support/process.ts';
import { useWorld } from '../support/world.ts';

describe('the CRDs', () => {
  const world = useWorld({ serve: false });

  it('apply from manifests/crds, and explain their fields', async () => {
    const applied = await world.kubectl(['apply', '--server-side', '-R', '-f', `${ROOT}manifests/crds`]);
    assert.equal(applied.code, 0, applied.stderr);
    await eventually(async () => {
      const { stdout } = await world.kubectl(['explain', 'kyma.spec.modules.customResourcePolicy']);
      assert.match(stdout, /makes the default CR once/);
    });
  });

  it('take digits in module names and any SemVer version, and show them in columns', async () => {
    await world.apply(
      template('s3', '1.2.0-rc.1', 'https://example.com/s3.yaml'),
      releaseMeta('s3', { fast: '1.2.0-rc.1+build.5' }),
    );
    assert.match(
      (await world.kubectl(['get', 'mt'])).stdout,
      /MODULE +VERSION +AGE\n\S+ +s3 +1\.2\.0-rc\.1 /,
    );
    assert.match((await world.kubectl(['get', 'mrm'])).stdout, /fast.*1\.2\.0-rc\.1\+build\.5/);
  });

  it('fill in the defaults of an entry, and refuse what cannot be meant', async () => {
    const [entry] = (await world.list('a')).spec.modules;
    assert.deepEqual(entry, { name: 'a', managed: true, customResourcePolicy: 'CreateAndDelete' });
    await assert.rejects(world.list('a', 'a'), /duplicate entries/);
    await assert.rejects(world.apply(kyma([], { channel: 'Fast' })), /spec\.channel/);
    await assert.rejects(world.apply(releaseMeta('b', { fast: 'v1.0.0' })), /channels\[0\]\.version/);
    const neither = object(API, 'ModuleReleaseMeta', `${HOME}/c`, { spec: { moduleName: 'c' } });
    await assert.rejects(world.apply(neither), /either channels or mandatory/);
  });

  it("must be there and be Modwarden's, or serve says what to run", async () => {
    const serve = (...flags) => world.run(['serve', '--no-webhooks', '--bind=127.0.0.1', ...flags]).ended;
    const fails = async (pattern, ...flags) => {
      const { code, stderr } = await serve(...flags);
      assert.equal(code, 1);
      assert.match(stderr, pattern);
    };
    await fails(/kubectl create namespace nowhere/, '--namespace=nowhere');
    const [, manifests] = lifecycleCrds();
    await world.patch(manifests, { metadata: { labels: null } });
    await fails(naming(manifests.metadata.name, "not Modwarden's", 'kubectl apply --server-side'));
    await world.delete(manifests);
    await world.gone(manifests);
    await fails(naming(manifests.metadata.name, 'not installed', 'kubectl apply'));
    await prepareForModwarden(world.client, HOME);
  });
});
