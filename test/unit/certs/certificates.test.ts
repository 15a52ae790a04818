import assert from 'node:assert/strict';
import { issueAuthority, issueServing, serialNumber } from '../../../certs/issue.ts';
import { dueForRenewal } from '../../../certs/renewal.ts';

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
