import assert from 'node:assert/strict';
import { statusLines } from '../../../src/slo/status/decide/lines.ts';

const row = (budgetRemaining, burn) => {
  const status = {
    namespace: 'a',
    slo: 'b',
    group: {},
    budgetRemaining,
    burnRate: { '5m': burn },
    alerts: [],
  };
  return statusLines([status], (colour, line) => `${line} ${colour}`)[1];
};

describe("slo status's table", () => {
  for (const [left, shown] of [
    [1, /██████████ 100% .* -$/],
    [0.75, /████████░░ 75% .* -$/],
    [0.25, /███░░░░░░░ 25% .* -$/],
    [0.01, /█░░░░░░░░░ 1% .* yellow$/],
    [0, /░░░░░░░░░░ 0% .* red$/],
  ]) {
    it(`shows a budget of ${left} the same, whatever rounding error it comes with`, () => {
      assert.match(row(left, 0.25), shown);
      for (const error of [-1e-12, 1e-12]) assert.equal(row(left + error, 0.25 + error), row(left, 0.25));
    });
  }
});
