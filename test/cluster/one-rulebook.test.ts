import assert from 'node:assert/strict';
import { contractsFor, contractsOf } from '../../webhooks/contracts/modes.ts';
import { CONTRACTS } from '../../webhooks/contracts/rulebook.ts';
import { sampleModule } from '../support/objects.ts';
import { STATES } from '../support/rulebook-cases.ts';
import { assertVerdicts, exported } from '../support/verdicts.ts';
import { useWorld } from '../support/world.ts';

const KINDS =
  'kymas manifests moduletemplates modulereleasemetas namespaces crds deployments configmaps'.split(' ');

describe('one rulebook, at admission and in check', () => {
  const world = useWorld();
  const fired = new Set();

  /** Everything that matters to this module. */
  async function filesFor(module) {
    const served = await world.get(module.crds.thing);
    const own = served ? Object.values(module.crds).map(({ metadata }) => metadata.name) : [];
    return (await exported(world, [...KINDS, ...own])).filter(
      (item) => !/\bmod\d+/.test(item.metadata.name) || item.metadata.name.includes(module.name),
    );
  }

  for (const [title, state] of Object.entries(STATES)) {
    it(`agrees on ${title}`, async () => {
      const module = sampleModule({ guarded: state.guarded });
      await state.arrange(world, module);
      const base = await filesFor(module);
      const manifest = base.find(({ kind }) => kind === 'Manifest');
      for (const id of await assertVerdicts(world, base, state.cases(module, { manifest }))) fired.add(id);
    });
  }

  it('has had every contract of a single cluster fire', () => {
    assert.deepEqual(
      [...fired].toSorted(),
      contractsFor('single-cluster', contractsOf('modules', CONTRACTS))
        .map(({ id }) => id)
        .toSorted(),
    );
  });
});
