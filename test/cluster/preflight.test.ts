import assert from 'node:assert/strict';
import { FIELD_MANAGER } from '../../src/api/names.ts';
import { blockedChangesOf } from '../../src/apply/decide/immutable.ts';
import { validateAgainstCrd } from '../../src/apply/schema/crd-fit.ts';
import { writeYaml } from '../../src/yaml/write.ts';
import { eventually } from '../support/eventually.ts';
import { FROZEN_CASES } from '../support/frozen-cases.ts';
import { because, naming, without } from '../support/messages.ts';
import {
  configMap,
  crd,
  edited,
  namespace,
  object,
  releaseMeta,
  reselected,
  sampleModule,
  statefulSet,
  template,
} from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

const REPLACE = { annotations: { 'modwarden.dev/allow-replace': 'true' } };
const withSpec = (properties, more = {}) => ({
  type: 'object',
  properties: { spec: { type: 'object', properties, ...more } },
});

describe('an upgrade that would fail part-way', () => {
  const world = useWorld();

  /** Releases 2.0.0 with `after` in place of `before`, beside an addition and a removal that must not happen either. */
  async function attempt(module, before, after, spec = {}) {
    const [old, added] = ['old', 'new'].map((name) => configMap(`kyma-system/${module.name}-${name}`));
    await world.install(module, { add: [before, old] });
    const watched = [...module.objects(), before, old, added];
    const revisions = await world.revisions(watched);
    await world.release(module, '2.0.0', { add: [after, added], ...spec });
    return async (state, says) => {
      const status = await world.module(module.name, state, says);
      await world.pass(module.name);
      assert.deepEqual([status.version, await world.revisions(watched)], ['1.0.0', revisions]);
    };
  }

  it('is held whole for a changed selector, stays in repair, and goes through with allow-replace', async () => {
    const module = sampleModule();
    const held = await attempt(module, module.manager(), reselected(module.manager('2.0.0')));
    await held(
      'Warning',
      because(
        'UpgradeHeld',
        `Deployment kyma-system/${module.name}`,
        'spec.selector',
        'allow-replace=true',
        '1.0.0',
      ),
    );
    await world.delete(module.role);
    await world.exists(module.role);

    const [uid, ...kept] = await world.alive(
      module.manager(),
      module.defaultCr,
      await world.apply(module.thing('shop/a')),
    );
    await world.release(module, '2.0.0', { add: [reselected(module.manager('2.0.0'))], ...REPLACE });
    await world.module(module.name, 'Ready', '2.0.0');
    assert.notEqual((await world.get(module.manager())).metadata.uid, uid);
    assert.deepEqual(await world.alive(module.defaultCr, module.thing('shop/a')), kept);
    await world.event('Replaced', new RegExp(`Deployment kyma-system/${module.name}`));
    await assert.rejects(world.delete(module.manager()), /manager-in-use/);
  });

  it('is held for a dropped stored version, before anything is applied or pruned, until that is migrated', async () => {
    const module = sampleModule();
    const [v1] = module.crds.thing.spec.versions;
    const both = edited(module.crds.thing, {
      'spec.versions': [
        { ...v1, storage: false },
        { ...v1, name: 'v2' },
      ],
    });
    const only = edited(both, { 'spec.versions': [{ ...v1, name: 'v2' }] });
    await world.install(module);
    await world.apply(module.thing('shop/orders'));
    await world.release(module, '2.0.0', { add: [only], ...REPLACE });
    await world.module(
      module.name,
      'Warning',
      because('UpgradeHeld', `things.${module.group}`, 'stored version v1', 'modwarden migrate'),
    );
    assert.deepEqual(
      (await world.get(both)).spec.versions.map(({ name }) => name),
      ['v1'],
    );

    await world.release(module, '2.1.0', { add: [both] });
    await world.module(module.name, 'Ready', '2.1.0');
    await world.release(module, '3.0.0', { add: [only] });
    await world.module(module.name, 'Warning', because('UpgradeHeld', 'stored version v1'));
    await world.shell(`modwarden migrate ${module.name} --allow-http`);
    await world.module(module.name, 'Ready', '3.0.0');
  });

  const claim = FROZEN_CASES["a claim's access modes"];
  const retention = { persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Delete' } };
  const NEVER = {
    'a CRD': (m) => [
      m.crds.thing,
      edited(m.crds.thing, { 'spec.scope': 'Cluster' }),
      ['spec.scope', /Namespaced.*Cluster/],
    ],
    'a volume claim': () => [
      claim.before,
      claim.after,
      ['PersistentVolumeClaim default/x', 'spec.accessModes', without('allow-replace=true')],
    ],
    'a StatefulSet that would take its claims along': () => {
      const set = statefulSet('default/db', 'example.com/db:1', retention);
      return [set, reselected(set), ['StatefulSet default/db', 'volume claims']];
    },
  };
  for (const [what, make] of Object.entries(NEVER)) {
    it(`never replaces ${what}`, async () => {
      const module = sampleModule();
      const [before, after, facts] = make(module);
      await (
        await attempt(module, before, after, REPLACE)
      )('Warning', because('UpgradeHeld', ...facts));
    });
  }

  it('replaces nothing with an object that is itself invalid', async () => {
    const module = sampleModule();
    const broken = edited(reselected(module.manager()), {
      'spec.template.spec.containers.0.name': 'Not Valid',
    });
    await (
      await attempt(module, module.manager(), broken, REPLACE)
    )('Error', because('ApplyFailed', 'containers[0].name'));
  });

  it('does not get round an admission policy by replacing', async () => {
    const module = sampleModule();
    const group = 'admissionregistration.k8s.io/v1';
    const rule = {
      apiGroups: [''],
      apiVersions: ['v1'],
      operations: ['UPDATE'],
      resources: ['services'],
      resourceNames: ['frozen'],
    };
    const service = object('v1', 'Service', 'kyma-system/frozen', { spec: { ports: [{ port: 80 }] } });
    const validations = [{ expression: 'object.spec == oldObject.spec', message: 'change freeze' }];
    const probe = await world.apply(
      object(group, 'ValidatingAdmissionPolicy', 'freeze', {
        spec: { matchConstraints: { resourceRules: [rule] }, validations },
      }),
      object(group, 'ValidatingAdmissionPolicyBinding', 'freeze', {
        spec: { policyName: 'freeze', validationActions: ['Deny'] },
      }),
      service,
    );
    const changed = edited(service, { 'spec.sessionAffinity': 'ClientIP' });
    const resource = await world.resourceOf(probe);
    await eventually(() =>
      assert.rejects(
        world.client.patch(resource, probe.metadata, { spec: changed.spec }, { dryRun: true }),
        /change freeze/,
      ),
    );
    await (
      await attempt(module, service, changed, REPLACE)
    )('Error', because('ApplyFailed', 'change freeze'));
  });

  it('waits for a replaced object that lingers, also across a restart', async () => {
    const module = sampleModule();
    const { before, after } = FROZEN_CASES['a Service that becomes headless'];
    await world.install(module, { add: [before] });
    await world.patch(before, { metadata: { finalizers: ['example.com/load-balancer'] } });
    await world.release(module, '2.0.0', { add: [after], ...REPLACE });
    await world.module(module.name, 'Processing', because('Installing', 'Service default/x', 'terminating'));
    await world.serve();
    await world.dropFinalizers(before);
    await world.module(module.name, 'Ready', '2.0.0');
    assert.equal((await world.get(after)).spec.clusterIP, 'None');
  });

  it('is refused where a shipped object does not fit the CRD that comes with it', async () => {
    const module = sampleModule();
    const tight = crd(module.group, 'Extra', {
      schema: withSpec({ size: { type: 'integer' } }, { required: ['size'] }),
    });
    const shipped = module.extra('kyma-system/shipped');
    await world.install(module, { add: [shipped] });
    await world.release(module, '2.0.0', { add: [tight, shipped] });
    const status = await world.module(
      module.name,
      'Error',
      because('ApplyFailed', 'Extra kyma-system/shipped', 'CRD', 'v1', 'spec.size'),
    );
    assert.deepEqual([status.version, (await world.get(tight)).metadata.generation], ['1.0.0', 1]);
  });

  it('judges shipped objects as the API server does, nulls and all', async () => {
    const text = { type: 'string' };
    const schema = withSpec({
      plain: text,
      free: { ...text, nullable: true },
      preset: { ...text, default: 'x' },
      set: { type: 'array', items: text, 'x-kubernetes-list-type': 'set' },
      step: { type: 'number', multipleOf: 0.1 },
      map: { type: 'object', properties: { a: text } },
      list: { type: 'array', items: text },
    });
    const definition = crd('fit.example.com', 'Item', { schema });
    await world.apply(definition);
    const verdicts = [];
    for (const spec of [
      { plain: null },
      { free: null },
      { preset: null },
      { map: null },
      { list: null },
      null,
      { set: ['a', 'a'] },
      { step: 0.3 },
      { step: 0.35 },
      { other: 1 },
    ]) {
      const item = object('fit.example.com/v1', 'Item', 'default/a', { spec });
      const accepted = await world.client.apply(await world.resourceOf(item), item, { dryRun: true }).then(
        () => true,
        () => false,
      );
      verdicts.push([
        JSON.stringify(spec),
        accepted,
        !validateAgainstCrd({ crd: definition, objects: [item], stored: false })[0],
      ]);
    }
    assert.deepEqual(
      verdicts.filter(([, theirs, ours]) => theirs !== ours),
      [],
    );
  });

  const nodePort = (path, port) =>
    object('v1', 'Service', path, { spec: { type: 'NodePort', ports: [{ port: 80, nodePort: port }] } });
  it("replaces no Service with one whose port is another's, nor moves one whose port it still holds", async () => {
    const module = sampleModule();
    await world.apply(nodePort('default/theirs', 30_001));
    await (
      await attempt(module, nodePort('default/ours', 30_002), nodePort('default/ours', 30_001), REPLACE)
    )('Error', because('ApplyFailed', 'already allocated'));
    await world.release(module, '2.1.0', {
      add: [namespace('elsewhere'), nodePort('elsewhere/ours', 30_002)],
    });
    assert.equal(
      (
        await world.module(
          module.name,
          'Error',
          because('ApplyFailed', 'elsewhere/ours', 'already allocated'),
        )
      ).version,
      '1.0.0',
    );
  });

  it('is rehearsed by check --fetch --cluster from the version that runs, not the one that is held', async () => {
    const module = sampleModule();
    await (
      await attempt(module, module.manager(), reselected(module.manager()))
    )('Warning', because('UpgradeHeld', 'spec.selector'));
    const check = (version, manager) => {
      const link = world.web.serve(`/${module.name}-${version}`, writeYaml([...module.objects(), manager]));
      const input = writeYaml([
        template(module.name, version, link),
        releaseMeta(module.name, { regular: version }),
      ]);
      return world.run(['check', '-', '--fetch', '--cluster'], { input }).ended;
    };
    assert.equal((await check('3.0.0', module.manager())).code, 0);
    assert.match(
      (await check('2.0.1', reselected(module.manager()))).stdout,
      naming('[upgrade-held]', /1\.0\.0.*2\.0\.1/),
    );
  });

  it('is not held by a tighter schema, but names the objects that no longer fit until they are seen to', async () => {
    const module = sampleModule();
    await world.install(module);
    const thing = (name, spec) => ({ ...module.thing(`shop/${name}`), spec });
    const [fine, large, legacy] = [
      thing('fine', { size: 1 }),
      thing('large', { size: 99 }),
      thing('legacy', { size: 1, colour: 'secret' }),
    ];
    await world.apply(fine, large, legacy);
    const tight = crd(module.group, 'Thing', {
      schema: withSpec({ size: { type: 'integer', maximum: 10 } }),
    });
    await world.release(module, '2.0.0', { add: [tight] });

    const says = naming(
      '2 objects',
      /Thing shop\/large \(.*v1.*spec.size must be <= 10\)/,
      /Thing shop\/legacy \(.*v1.*spec.colour/,
    );
    assert.equal((await world.module(module.name, 'Ready', says)).version, '2.0.0');
    await world.event('SchemaTightened', says);
    await world.patch(large, { spec: { size: 2 } });
    await world.module(module.name, 'Ready', because('Ready', '1 object', 'Thing shop/legacy'));
    await world.delete(legacy);
    await world.module(module.name, 'Ready', /^$/);
  });

  it('is not held by objects that cannot be listed, and says that they were not checked', async () => {
    const module = sampleModule();
    await world.install(module);
    world.proxy.intercept = (line) =>
      line.startsWith(`GET /apis/${module.group}/v1/things`) ? 500 : undefined;
    await world.release(module, '2.0.0', { add: [crd(module.group, 'Thing', { schema: withSpec({}) })] });
    await world.module(module.name, 'Ready', '2.0.0');
    await world.event('SchemaUnchecked', naming(`things.${module.group}`));
  });

  it('is foreseen offline exactly where the API server refuses it', async () => {
    const options = { fieldManager: FIELD_MANAGER.applier };
    for (const [index, [what, { before, after, frozen }]] of Object.entries(FROZEN_CASES).entries()) {
      const rename = (o) =>
        o.kind === 'CustomResourceDefinition' ? o : edited(o, { 'metadata.name': `case${index}` });
      const resource = await world.resourceOf(before);
      await world.client.apply(resource, rename(before), options);
      if (before.kind === 'CustomResourceDefinition')
        await world.resourceOf(object('frozen.example.com/v1', 'Item', 'a'));
      const refused = await world.client.apply(resource, rename(after), { ...options, dryRun: true }).then(
        () => false,
        (error) => error.status === 422,
      );
      assert.equal(refused, frozen.length > 0, what);
      assert.deepEqual(
        blockedChangesOf(before, after).map(({ path }) => path.join('.')),
        frozen,
        what,
      );
    }
  });
});
