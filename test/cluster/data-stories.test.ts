// The stories of test/unit/modules/data.test.ts, on a real API server with its garbage collector.
import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { kindOf } from '../../src/api/object.ts';
import { CLAIMS, CONFIG_MAPS, NAMESPACES, SECRETS } from '../../src/api/resources.ts';
import { DataTrial, story } from '../support/data-trial.ts';
import { eventually } from '../support/eventually.ts';
import { namespace } from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

const RUNS = Number(process.env.STORY_RUNS ?? 3);

describe('random stories of a module with data', () => {
  // The promises hold with the webhooks off, so they are off.
  const world = useWorld({ serve: ['--no-webhooks'] });

  async function isNoGarbage(resource, { metadata }) {
    assert.ok(!metadata.deletionTimestamp, `${metadata.name} is terminating`);
    for (const { uid, name, ...type } of metadata.ownerReferences ?? []) {
      // The garbage collector looks for new kinds every 30 s, and misses one whose CRD does not last that long.
      if (!(await world.cluster.live.serves(kindOf(type)))) await world.client.delete(resource, metadata);
      const owner = await world.get({ ...type, metadata: { name, namespace: metadata.namespace } });
      assert.equal(owner?.metadata.uid, uid);
    }
  }

  async function isCollected() {
    for (const resource of [CONFIG_MAPS, SECRETS, CLAIMS, NAMESPACES])
      for (const object of (await world.client.list(resource)).items) await isNoGarbage(resource, object);
  }

  async function isAtRest(name) {
    const { modules = [] } = await world.kyma();
    for (const module of modules) assert.notEqual(module.state, 'Processing', module.message);
    const { metadata, status } = (await world.manifest(name)) ?? {};
    assert.equal(status?.observedGeneration, metadata?.generation);
    assert.notEqual(status?.conditions.find(({ type }) => type === 'Ready').reason, 'Removing');
    return metadata?.resourceVersion;
  }

  const stage = () => ({
    client: world.client,
    cluster: world.cluster,
    publish: (name, version, objects, spec) =>
      world.publish(name, version, objects, { ...spec, channel: version === '1.0.0' ? 'regular' : 'fast' }),
    list: (entries) => world.list(...entries),
    async restart(meanwhile) {
      await world.kill();
      await meanwhile();
      await world.serve('--no-webhooks');
    },
    async settle(name) {
      await eventually(isCollected);
      // A removal that ends takes its Manifest from under the wait for a pass.
      if (await eventually(() => isAtRest(name))) await world.pass(name, { orGone: true });
      await eventually(() => isAtRest(name));
      await eventually(isCollected);
    },
    async plan(name, version) {
      const { stdout, stderr } = await world.run([
        'plan',
        name,
        '-o',
        'json',
        ...(version ? ['--version', version] : ['--disable']),
      ]).ended;
      assert.equal(stderr, '');
      return JSON.parse(stdout);
    },
  });

  for (const [index, { steps, ...module }] of fc
    .sample(story(12), { seed: 1502, numRuns: RUNS, unbiased: true })
    .entries()) {
    it(`story ${index} loses no data, and deletes what the plan said: ${steps.map(({ act }) => act).join(', ')}`, async function () {
      world.needsControllerManager(this);
      await world.apply(namespace('kyma-system'));
      await new DataTrial(stage(), module, () => {}, `story${index}`).run(steps);
    });
  }
});
