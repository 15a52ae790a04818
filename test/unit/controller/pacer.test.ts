import assert from 'node:assert/strict';
import { Pacer } from '../../../src/controller/pacer.ts';
import { fakeClock } from '../../support/fake-clock.ts';

describe('the pacer', () => {
  it('lets work begin in order, quickly while the process is idle, and once a second while it is busy', async () => {
    const clock = fakeClock();
    let load = 0;
    const pacer = new Pacer(clock, () => load);
    const begun = [];
    for (let index = 0; index < 10; index++) void pacer.turn().then(() => begun.push(index));
    await clock.advance(50);
    assert.deepEqual(begun, [0, 1, 2]);
    load = 1;
    await clock.advance(2000);
    assert.deepEqual(begun, [0, 1, 2, 3, 4]);
  });
});
