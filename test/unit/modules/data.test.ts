import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { DataTrial, story } from '../../support/data-trial.ts';
import { MemoryStage } from '../../support/memory-stage.ts';

const SITUATIONS = [
  ...['go', 'held', 'blocked', 'retains', 'collects'].map((result) => `upgrade ${result}`),
  ...['go', 'blocked', 'retains', 'collects'].map((result) => `disable ${result}`),
  'install go',
  'removal restored',
];

describe('data, under random releases, rollbacks, restores and removals', () => {
  it('is never deleted, and what is deleted is exactly what the plan said', async () => {
    const times = new Map(SITUATIONS.map((situation) => [situation, 0]));
    const property = fc.asyncProperty(story(16), async ({ steps, ...module }) => {
      const stage = await new MemoryStage().start();
      try {
        await new DataTrial(stage, module, (situation) => times.set(situation, times.get(situation) + 1)).run(
          steps,
        );
      } finally {
        stage.stop();
      }
    });
    await fc.assert(property, {
      seed: 1501,
      numRuns: Number(process.env.PROPERTY_RUNS ?? 70),
      includeErrorInReport: true,
    });
    assert.deepEqual(
      [...times].filter(([, count]) => count < 3),
      [],
      'each situation is reached at least three times',
    );
  }).timeout('30m');
});
