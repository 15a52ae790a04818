import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { pauseMs } from '../../../src/http/egress.ts';
import { nextTick, periodOf } from '../../../src/monitors/controller.ts';

describe('when a monitor polls', () => {
  it('is within one period, and at the same moment for all that share an offset', () => {
    fc.assert(
      fc.property(fc.nat(), fc.integer({ min: 1000, max: 1e7 }), fc.nat(), (now, period, offset) => {
        const tick = nextTick(now, period, offset);
        return tick > now && tick <= now + period && nextTick(tick - 1, period, offset) === tick;
      }),
      { seed: 8 },
    );
  });

  it('is later after each failure, up to its interval, or 30 s for what is mended inside the cluster', () => {
    const periods = (reason) => [1, 2, 3, 50].map((failures) => periodOf(300_000, failures, reason) / 1000);
    assert.deepEqual(periods('SourceFailed'), [2, 4, 8, 300]);
    assert.deepEqual(periods('TargetMissing'), [2, 4, 8, 30]);
    assert.deepEqual(periods('SourceBehind'), [300, 300, 300, 300]);
  });

  it('heeds Retry-After as seconds or as a date, for an hour at most', () => {
    const now = Date.UTC(2030, 0, 1);
    const pause = (status, text) => pauseMs({ status, headers: { 'retry-after': text } }, now);
    assert.deepEqual(
      [
        pause(429, '7'),
        pause(503, new Date(now + 9000).toUTCString()),
        pause(429),
        pause(429, '999999'),
        pause(503),
        pause(200, '7'),
      ],
      [7000, 9000, 30_000, 3_600_000, undefined, undefined],
    );
  });
});
