import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { readPolicy, windowAt } from '../../../src/modules/kyma/decide/maintenance.ts';

const POLICY = {
  rules: [
    {
      match: { Region: '(?i)^EU-', plan: 'trial' },
      windows: [
        { days: ['Tue'], begin: '22:00:00+01:00', end: '02:00:00+01:00' },
        { begin: '2027-03-01T08:00:00Z', end: '2027-03-01T12:00:00Z' },
      ],
    },
    { match: { region: 'eu' }, windows: [{ days: ['Mon'], begin: '00:00:00Z', end: '00:00:00Z' }] },
    { match: { region: '^us-' }, windows: [{ begin: '2020-01-01T00:00:00Z', end: '2020-01-02T00:00:00Z' }] },
    { match: { plan: '' }, windows: [{ days: ['Fri'], begin: '00:00:00Z', end: '00:00:00Z' }] },
  ],
  default: { days: ['Sun'], begin: '03:00:00Z', end: '06:00:00Z' },
};
const EU = { 'kyma-project.io/region': 'eu-west' };

function at(time, labels = EU, policy = POLICY) {
  const { open, until } = windowAt(
    { policy: readPolicy(policy), minimumMs: 20 * 60_000 },
    labels,
    new Date(time),
  );
  return `${open ? 'open' : 'closed'} until ${until?.toISOString().slice(0, 16)}`;
}

describe('a maintenance window', () => {
  // 2027-03-02 is a Tuesday.
  it('opens on its day in its own time zone, and stays open past midnight until 20 minutes are left', () => {
    assert.equal(at('2027-03-02T20:59:59Z'), 'closed until 2027-03-02T21:00');
    assert.equal(at('2027-03-02T21:00:00Z'), 'open until 2027-03-03T00:40');
    assert.equal(at('2027-03-03T00:30:00Z'), 'open until 2027-03-03T00:40');
    assert.equal(at('2027-03-03T00:40:00Z'), 'closed until 2027-03-09T21:00');
  });

  it('is any of those of the first rule that matches, on any one of its keys', () => {
    assert.equal(at('2027-03-01T09:00:00Z'), 'open until 2027-03-01T11:40');
    assert.equal(at('2027-03-08T09:00:00Z'), 'closed until 2027-03-09T21:00');
    assert.equal(
      at('2027-03-08T09:00:00Z', { 'kyma-project.io/broker-plan-name': 'a-trial' }),
      'closed until 2027-03-09T21:00',
    );
  });

  it("is the default where no rule matches, or the rule's windows are over, and never opens without one", () => {
    for (const labels of [{}, { 'kyma-project.io/region': 'us-east' }]) {
      assert.equal(at('2027-03-05T09:00:00Z', labels), 'closed until 2027-03-07T03:00');
      assert.equal(at('2027-03-05T09:00:00Z', labels, { rules: POLICY.rules }), 'closed until undefined');
    }
  });

  it('agrees with the wall clock of its time zone', () => {
    const DAYS = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];
    const two = (number) => String(Math.abs(number)).padStart(2, '0');
    const hour = fc.integer({ min: 0, max: 23 });
    const property = fc.property(
      fc.nat(6),
      hour,
      hour,
      fc.integer({ min: -12, max: 14 }),
      fc.nat(24 * 14),
      (day, begin, end, offset, hours) => {
        const zone = `${offset < 0 ? '-' : '+'}${two(offset)}:00`;
        const policy = {
          default: {
            days: [DAYS[day]],
            begin: `${two(begin)}:00:00${zone}`,
            end: `${two(end)}:00:00${zone}`,
          },
        };
        const now = Date.UTC(2027, 0, 1, hours, 30);
        const wall = new Date(now + offset * 3_600_000);
        const since = (wall.getUTCDay() * 24 + wall.getUTCHours() - (day * 24 + begin) + 168) % 168;
        assert.equal(at(now, {}, policy).startsWith('open'), since < ((end - begin + 23) % 24) + 1);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });

  const sunday = POLICY.default;
  const FAULTS = [
    [{}, /has no window/],
    [[], /must be object/],
    [{ defaults: sunday }, /defaults is an unknown field/],
    [{ default: { ...sunday, days: ['Sunday'] } }, /default.days\[0\] must be one of Sun, Mon/],
    [{ default: { ...sunday, begin: '03:00' } }, /default.begin is "03:00"; write it like 22:00:00\+01:00/],
    [{ default: { ...sunday, days: [] } }, /default.begin .* or add days/],
    [{ default: { begin: '2027-02-30T00:00:00Z', end: '2027-03-09T00:00:00Z' } }, /default.begin is/],
    [{ default: { begin: '2027-03-02T00:00:00Z', end: '2027-03-01T00:00:00Z' } }, /ends before it begins/],
    [{ rules: [{ match: { region: '(' }, windows: [sunday] }] }, /rules.0.match.region: .*missing closing/],
  ];
  it('is refused with the field and the cause where the policy cannot be meant', () => {
    for (const [policy, message] of FAULTS)
      assert.throws(() => readPolicy(policy), { name: 'InputError', message });
  });
});
