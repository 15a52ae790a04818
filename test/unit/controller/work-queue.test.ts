import assert from 'node:assert/strict';
import { DONE, RETRY, WorkQueue } from '../../../src/controller/work-queue.ts';
import { fakeClock } from '../../support/fake-clock.ts';

function setUp(run = (_key, _count) => DONE, workers = 2, rests = () => false) {
  const clock = fakeClock();
  const runs = [];
  const errors = [];
  const queue = new WorkQueue({
    clock,
    workers,
    rests,
    backoff: { firstMs: 10, longestMs: 40 },
    onError: (key, error) => errors.push(`${key}: ${error.message}`),
    run: async (key) => run(key, runs.push(`${key}@${clock.now()}`)),
  });
  return { queue, clock, runs, errors };
}

function gate() {
  let open;
  const opened = new Promise((resolve) => (open = () => resolve(DONE)));
  return { open, opened };
}

describe('the work queue', () => {
  it('runs a key once however often it was added', async () => {
    const { queue, clock, runs } = setUp();
    for (const key of ['a', 'b', 'a', 'a']) queue.add(key);
    await clock.advance(100);
    assert.deepEqual(runs, ['a@0', 'b@0']);
  });

  it('lets changes pile up after a slow run of a key that rests, and does not wait for that to stop', async () => {
    const slowly = () => new Promise((resolve) => clock.after(30, () => resolve(DONE)));
    const { queue, clock, runs } = setUp(slowly, 2, (key) => key === 'a');
    for (const ms of [1, 150]) {
      queue.add('a');
      queue.add('b');
      await clock.advance(ms);
    }
    assert.deepEqual(runs, ['a@0', 'b@0', 'b@30', 'a@110']);
    await queue.stop();
  });

  it('runs a key that is added mid-run again, after that run, without holding up other keys', async () => {
    const { open, opened } = gate();
    const { queue, clock, runs } = setUp((key) => (key === 'a' ? opened : DONE));
    queue.add('a');
    await clock.advance(1);
    queue.add('a');
    queue.add('b');
    await clock.advance(1);
    open();
    await clock.advance(1);
    assert.deepEqual(runs, ['a@0', 'b@1', 'a@2']);
  });

  it('runs no more keys at once than it has workers', async () => {
    const { open, opened } = gate();
    const { queue, clock, runs } = setUp(() => opened);
    for (const key of 'abc') queue.add(key);
    await clock.advance(5);
    open();
    await clock.advance();
    assert.deepEqual(runs, ['a@0', 'b@0', 'c@5']);
  });

  it('lets the earliest time win', async () => {
    const { queue, clock, runs } = setUp();
    for (const delay of [50, 20, 80]) queue.add('a', delay);
    await clock.advance(100);
    assert.deepEqual(runs, ['a@20']);
  });

  it('backs off for each key up to a limit, and starts over after a success', async () => {
    const { queue, clock, runs } = setUp((_key, count) => (count === 5 || count === 7 ? DONE : RETRY));
    queue.add('a');
    await clock.advance(200);
    queue.add('a');
    await clock.advance(200);
    assert.deepEqual(runs, ['a@0', 'a@10', 'a@30', 'a@70', 'a@110', 'a@200', 'a@210']);
  });

  it('reports and retries a run that throws', async () => {
    const { queue, clock, runs, errors } = setUp((_key, count) =>
      count === 1 ? Promise.reject(new Error('no')) : DONE,
    );
    queue.add('a');
    await clock.advance(50);
    assert.deepEqual([runs, errors], [['a@0', 'a@10'], ['a: no']]);
  });

  it('stops by waiting for what runs and starting nothing', async () => {
    const { open, opened } = gate();
    const { queue, clock, runs } = setUp(() => opened, 1);
    queue.add('a');
    queue.add('b');
    queue.add('c', 5);
    await clock.advance();
    let stopped = false;
    void queue.stop().then(() => (stopped = true));
    await clock.advance(10);
    assert.equal(stopped, false);
    open();
    await clock.advance(10);
    assert.deepEqual([stopped, runs], [true, ['a@0']]);
  });
});
