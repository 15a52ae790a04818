import assert from 'node:assert/strict';
import { dueForRenewal } from '../../../certs/issuing.ts';
import { CertificateHandover } from '../../../certs/serving.ts';
import { CaOverlap, whyUnusable } from '../../../certs/trust.ts';
import { issueAuthority, issueServing, serialNumber } from '../../../certs/x509.ts';

describe('certificates', () => {
  const now = new Date('2030-01-01');
  const hosts = ['modwarden.kcp-system.svc', '127.0.0.1', '::1'];
  let bundle;
  before(async () => {
    const authority = await issueAuthority(now);
    bundle = { authority, serving: await issueServing(authority, hosts, now) };
  });

  it('have a serial number that is positive and not padded, whatever the random bytes', () => {
    for (let byte = 0; byte < 256; byte++)
      assert.match(serialNumber(Buffer.alloc(16, byte)), /^[4-7][0-9a-f]{31}$/);
  });

  it('are renewed a month before they expire', () => {
    const due = (date) => dueForRenewal(bundle, hosts, new Date(date));
    assert.deepEqual(['2030-11-30', '2030-12-03', '2039-12-15'].map(due), [
      'nothing',
      'serving',
      'authority',
    ]);
  });

  it('of an old CA stay in the bundle for ten minutes, and garbage does not', async () => {
    const [old, current] = [bundle.authority.cert, (await issueAuthority(now)).cert];
    const overlap = new CaOverlap();
    assert.deepEqual(overlap.bundle(current, `garbage${old}${old}`, 0), {
      bundle: current + old,
      overlapping: true,
    });
    assert.equal(overlap.bundle(current, current + old, 599_000).bundle, current + old);
    assert.deepEqual(overlap.bundle(current, current + old, 600_000), {
      bundle: current,
      overlapping: false,
    });
  });

  it('of a new CA are served only once both configurations have trusted that for a while', async () => {
    const authority = await issueAuthority(now);
    const [serving, next] = [
      { ...bundle.serving, ca: bundle.authority.cert },
      { ...(await issueServing(authority, hosts, now)), ca: authority.cert },
    ];
    const [handover, both] = [new CertificateHandover(), serving.ca + next.ca];
    const steps = [
      [[serving.ca, both], 9000],
      [[both, both], 10_000],
      [[both, both], 12_999],
      [[both, both], 13_000],
    ];
    assert.deepEqual(
      steps.map(([published, time]) => handover.isDue(serving, next, published, time)),
      [false, false, false, true],
    );
    assert.equal(new CertificateHandover().isDue(serving, next, [next.ca, next.ca], 0), true);
  });

  it('are not served where the API server would refuse them', async () => {
    const serving = { ...bundle.serving, ca: bundle.authority.cert };
    assert.equal(whyUnusable(serving, hosts[0], now), undefined);
    assert.match(whyUnusable(serving, 'modwarden', now), /no subject alternative name/);
    assert.match(whyUnusable(serving, hosts[0], new Date('2029-01-01')), /not valid before/);
    assert.match(whyUnusable(serving, hosts[0], new Date('2032-01-01')), /expired/);
    const late = new Date('2041-01-01');
    assert.match(
      whyUnusable({ ...serving, ...(await issueServing(bundle.authority, hosts, late)) }, hosts[0], late),
      /still valid/,
    );
  });

  it('are renewed where they lack a host, or do not belong together', async () => {
    assert.equal(dueForRenewal(bundle, ['127.0.0.2'], now), 'serving');
    assert.equal(dueForRenewal({ ...bundle, authority: await issueAuthority(now) }, hosts, now), 'serving');
    assert.equal(
      dueForRenewal({ ...bundle, serving: { ...bundle.serving, key: bundle.authority.key } }, hosts, now),
      'serving',
    );
    assert.equal(dueForRenewal({ ...bundle, authority: bundle.serving }, hosts, now), 'authority');
  });
});
