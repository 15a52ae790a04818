import assert from 'node:assert/strict';
import { memoryBudget } from '../../../src/base/memory.ts';
import { Thread } from '../../../src/controller/thread.ts';

const SOURCE = `
  import { parentPort, threadId } from 'node:worker_threads';
  parentPort.on('message', (task) => {
    for (const kept = []; task !== 'answer'; ) if (task === 'grow') kept.push({ at: kept.length });
    parentPort.postMessage({ value: threadId });
  });`;
const SCRIPT = new URL(`data:text/javascript,${encodeURIComponent(SOURCE)}`);

describe('the worker thread', () => {
  it('serves a burst of tasks with one thread', async () => {
    const thread = new Thread({ heapMib: 64, cpuSeconds: 30 });
    const ids = await Promise.all([1, 2, 3].map(() => thread.run(SCRIPT, 'answer')));
    assert.equal(new Set(ids).size, 1);
  });

  for (const [task, limits, why] of [
    ['grow', { heapMib: 64, cpuSeconds: 30 }, /over 64 MiB/],
    ['spin', { heapMib: 64, cpuSeconds: 1 }, /over 1 s/],
  ]) {
    it(`fails only the task that passes a limit: ${JSON.stringify(task)}`, async () => {
      const thread = new Thread(limits);
      const [failing, next] = [thread.run(SCRIPT, task), thread.run(SCRIPT, 'answer')];
      await assert.rejects(failing, why);
      assert.ok((await next) > 0);
    });
  }

  it("has its share of the container's memory, and a fixed one where there is no limit", () => {
    assert.deepEqual(
      [2 ** 29, 2 ** 30, 2 ** 64, 0, undefined].map((limit) => memoryBudget(limit).threadMib),
      [204, 409, 1638, 1638, 1638],
    );
  });
});
