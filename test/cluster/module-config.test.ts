import assert from 'node:assert/strict';
import { MODULE_CONFIGS } from '../../src/api/resources.ts';
import { readYaml } from '../../src/yaml/read.ts';
import { eventually } from '../support/eventually.ts';
import { useFleet } from '../support/fleet.ts';
import { edited, HOME, object, sampleModule } from '../support/objects.ts';
import { ROOT, start } from '../support/process.ts';
import { useWorld } from '../support/world.ts';

const OP = 'operator.kyma-project.io';
// Nothing here is repeated sooner than after 30 s, so what happens within this time was set off by a watch.
const AT_ONCE_MS = 20_000;

const contentOf = ({ spec }) => readYaml(spec.resource)[0]?.value;

/** Its CR has a status subresource, as a real operator's has. */
function moduleWithStatus() {
  const module = sampleModule();
  module.crds.operator.spec.versions[0].subresources = { status: {} };
  return module;
}

function behaviours(setUp) {
  let controlPlane, cluster, kymaName, module;
  beforeEach(async () => {
    module = moduleWithStatus();
    ({ controlPlane, cluster, kymaName } = await setUp(module));
  });
  const configs = async (more = '') => {
    const labelSelector = `${OP}/kyma-name=${kymaName},${OP}/module-name=${module.name}${more}`;
    return (await controlPlane.client.list(MODULE_CONFIGS, { namespace: HOME, labelSelector })).items;
  };
  const defaultCopy = (check = (_config) => {}, state = 'Ready') =>
    eventually(async () => {
      const found = await configs(',modwarden.dev/default-cr=true');
      assert.deepEqual(
        found.map(({ status }) => status?.state),
        [state],
      );
      check(found[0]);
      return found[0];
    }, AT_ONCE_MS);
  const counted = (count) => eventually(async () => assert.equal((await configs()).length, count));

  it('follows the spec and the status of the module CR, and is selected by the two labels', async () => {
    const { metadata, spec, status } = await defaultCopy();
    assert.deepEqual(
      [metadata.name, spec.kyma, spec.module],
      [`${kymaName}.${module.name}`, kymaName, module.name],
    );
    assert.deepEqual(
      status.conditions.map((condition) => [condition.type, condition.status]),
      [['ModuleConfig', 'True']],
    );

    await cluster.patch(module.defaultCr, { spec: { mode: 'on', size: '0644', note: 'a: b\n- c' } });
    await defaultCopy((config) => assert.equal(contentOf(config).spec.mode, 'on'));
    const resource = await cluster.resourceOf(module.defaultCr);
    const live = await cluster.client.patch(
      resource,
      module.defaultCr.metadata,
      { status: { phase: 'Up' } },
      { subresource: 'status' },
    );
    delete live.metadata.managedFields;
    await defaultCopy((config) => assert.deepEqual(contentOf(config), live));
  });

  it('is restored when deleted or relabelled, refuses an edit, and goes with its CR and with the module', async () => {
    const first = await defaultCopy();
    await assert.rejects(
      controlPlane.patch(first, { spec: { resource: 'x' } }),
      /\[generated-object\] .*module CR/,
    );
    await controlPlane.patch(first, {
      metadata: { labels: { [`${OP}/module-name`]: null, theirs: 'kept' } },
    });
    await defaultCopy(({ metadata }) => assert.equal(metadata.labels.theirs, 'kept'));
    await controlPlane.delete(first);
    await defaultCopy(({ metadata }) => assert.notEqual(metadata.uid, first.metadata.uid));

    await cluster.apply(module.operator('shop/second'));
    await counted(2);
    assert.equal(contentOf((await configs(',!modwarden.dev/default-cr'))[0]).metadata.namespace, 'shop');
    await cluster.delete(module.operator('shop/second'));
    await counted(1);
    await cluster.patch(cluster.kymaWith([]), { spec: { modules: [] } });
    await counted(0);
  });

  it('says that a CR is too large, keeps what it had, and disturbs nothing else', async () => {
    const before = await defaultCopy();
    const bulk = { spec: { bulk: 'x'.repeat(1_100_000) } };
    await cluster.patch(module.defaultCr, bulk);
    await cluster.apply(
      { ...module.operator('shop/huge'), spec: { bulk: 'x'.repeat(70_000) } },
      module.operator('shop/small'),
    );
    const held = await defaultCopy(
      ({ status }) => assert.match(status.lastOperation.operation, /1 MiB/),
      'Error',
    );
    assert.deepEqual(held.spec, before.spec);
    await eventually(async () => {
      const others = await configs(',!modwarden.dev/default-cr');
      const seen = others.map((config) => `${config.status?.state} ${contentOf(config)?.metadata.name}`);
      assert.deepEqual(seen.toSorted(), ['Error undefined', 'Ready small']);
    });
    assert.equal((await cluster.module(module.name, 'Ready')).overall, 'Ready');

    await cluster.patch(module.defaultCr, { spec: { bulk: 'little' } });
    await defaultCopy((config) => assert.equal(contentOf(config).spec.bulk, 'little'));
  });

  return { configs, defaultCopy, counted, module: () => module };
}

describe('a ModuleConfig in a single cluster', () => {
  const world = useWorld();
  const { configs, defaultCopy, counted, module } = behaviours(async (installed) => {
    await world.install(installed);
    return { controlPlane: world, cluster: world, kymaName: 'default' };
  });

  it('is not written when nothing changed, nor after a restart', async () => {
    const before = await defaultCopy();
    const from = world.proxy.requests.length;
    await world.serve();
    await world.apply(module().operator('shop/marker'));
    await eventually(async () =>
      assert.deepEqual(
        (await configs()).map(({ status }) => status?.state),
        ['Ready', 'Ready'],
      ),
    );
    const path = new RegExp(`^(?!GET).*/${before.metadata.name}[/?]`);
    assert.deepEqual(
      world.proxy.requests.slice(from).filter((line) => path.test(line)),
      [],
    );
    assert.deepEqual(await defaultCopy(), before);
  });

  it('keeps its content while its kind cannot be listed', async () => {
    const before = await defaultCopy();
    world.proxy.intercept = (line) => (line.includes(`/${module().group}/v1/operators`) ? 403 : undefined);
    world.proxy.cut(/operators/);
    assert.deepEqual((await defaultCopy(undefined, 'Error')).spec, before.spec);
    world.proxy.intercept = () => undefined;
    await defaultCopy();
  });

  it('is made for a hundred other CRs and no more, and those that have one keep it', async () => {
    await Promise.all(
      Array.from({ length: 100 }, (_, index) => world.apply(module().operator(`default/z${index}`))),
    );
    await counted(101);
    const before = (await configs()).map(({ metadata }) => metadata.uid);
    await world.apply(module().operator('default/a-late-one'));
    await world.event('ModuleConfigsCapped', /\b1 module CR/);
    assert.deepEqual(
      (await configs()).map(({ metadata }) => metadata.uid),
      before,
    );
    await world.delete(module().operator('default/z0'));
    await eventually(async () =>
      assert.ok((await configs()).some(({ spec }) => spec.resource.includes('a-late-one'))),
    );
  });
});

describe("a ModuleConfig of a control plane's runtime", () => {
  const { world, runtimes } = useFleet(1);
  const [runtime] = runtimes;
  const { module } = behaviours(async (installed) => {
    await world.release(installed);
    await runtime.join({ modules: [installed.name] });
    return { controlPlane: world, cluster: runtime, kymaName: runtime.name };
  });

  it('reaches the example manager, which has only the rights that the example gives it', async () => {
    const example = `${ROOT}manifests/examples/central-manager`;
    assert.equal((await world.kubectl(['apply', '-f', `${example}/rbac.yaml`])).code, 0);
    const KUBECONFIG = await world.kubeconfigOf(
      object('v1', 'ServiceAccount', `${HOME}/broker-central`).metadata,
    );
    const manager = start(process.execPath, [`${example}/manager.js`, module().name], {
      env: { KUBECONFIG },
    });
    try {
      await runtime.apply(edited(module().defaultCr, { 'spec.plan': 'large' }));
      await eventually(() =>
        assert.match(
          manager.stdout + manager.stderr,
          new RegExp(`^${runtime.name} wants {"plan":"large"}$`, 'm'),
        ),
      );
      await runtime.patch(runtime.kymaWith([]), { spec: { modules: [] } });
      await eventually(() => assert.match(manager.stdout, new RegExp(`^${runtime.name} no longer has`, 'm')));
    } finally {
      await manager.stop();
    }
  });
});
