import assert from 'node:assert/strict';
import { X509Certificate } from 'node:crypto';
import { eventually } from '../support/eventually.ts';
import { HOME, object, releaseMeta, sampleModule } from '../support/objects.ts';
import { servedCertificate, startService } from '../support/replicas.ts';
import { useWorld } from '../support/world.ts';

const secret = object('v1', 'Secret', `${HOME}/modwarden-modules-tls`);
const lease = object('coordination.k8s.io/v1', 'Lease', `${HOME}/modwarden-modules`);

describe('two replicas', () => {
  const world = useWorld({ serve: false });
  let [service, pair] = [];
  beforeEach(async () => {
    await world.kill();
    service = await startService(world);
    pair = await Promise.all([service.add(), service.add()]);
  });
  afterEach(() => service.stop());

  /** Writes that fail unless a webhook answers. Gives the function that ends them, with their number and failures. */
  function steadyWrites(writers, between = async () => {}) {
    const outcome = { count: 0, failures: [], running: true };
    const loops = Array.from({ length: writers }, async (_, writer) => {
      while (outcome.running) {
        const meta = releaseMeta(`load${writer}`, { regular: `1.0.${outcome.count++}` });
        await world.apply(meta).catch((error) => outcome.failures.push(error.message));
        await between();
      }
    });
    return async () => {
      outcome.running = false;
      await Promise.all(loops);
      assert.deepEqual(outcome.failures, []);
      assert.ok(outcome.count > 20, `${outcome.count} writes`);
    };
  }
  const servingSecret = (other) =>
    eventually(async () => {
      const stored = new X509Certificate(Buffer.from((await world.get(secret)).data['tls.crt'], 'base64'));
      assert.notEqual(stored.issuer, other?.issuer);
      for (const { port } of pair)
        assert.equal((await servedCertificate(port)).fingerprint, stored.fingerprint);
      return stored;
    });

  it('that start together agree on one certificate, and rotate its CA under writes with forced reconnects and no failure', async () => {
    let certificate = await servingSecret();
    const end = steadyWrites(1, () => service.reconnect());
    for (const rotate of [
      () => world.delete(secret),
      () => world.patch(secret, { data: { 'ca.key': btoa('damaged') } }),
    ]) {
      await rotate();
      certificate = await servingSecret(certificate);
    }
    await end();
  });

  it('are replaced one after the other by SIGTERM under writes, with no failure and no wait for the Lease', async () => {
    const before = await world.get(secret);
    const end = steadyWrites(3);
    const successors = [];
    for (const old of pair) {
      successors.push(await service.add());
      assert.equal((await old.process.stop('SIGTERM')).code, 0);
    }
    await end();
    const leaders = await Promise.all(
      successors.map(({ healthPort }) => world.metric('modwarden_leader', {}, healthPort)),
    );
    assert.deepEqual([leaders.toSorted((a, b) => a - b), await world.get(secret)], [[0, 1], before]);
  });

  it('resume work once the Lease of a killed leader, of 14 s, has run out', async () => {
    const module = sampleModule();
    await world.install(module);
    await (await service.leader(pair)).process.stop('SIGKILL');
    await world.delete(module.role);
    assert.equal((await world.get(lease)).spec.leaseDurationSeconds, 14);
    await eventually(() => world.alive(module.role), 60_000);
  });

  it('stop writing at once on losing the Lease, also when frozen meanwhile', async () => {
    const module = sampleModule();
    await world.install(module);
    const leader = await service.leader(pair);
    leader.process.child.kill('SIGSTOP');
    await world.delete(module.role);
    await world.patch(lease, { spec: { holderIdentity: 'someone-else', leaseDurationSeconds: 3600 } });
    // A leader counts on its term for 10 s. Nothing but time passing ends that for one that is frozen.
    const frozenAt = Date.now();
    await eventually(() => assert.ok(Date.now() - frozenAt > 10_000));
    leader.process.child.kill('SIGCONT');
    await eventually(() => assert.match(leader.process.stdout, /no longer leading/));
    assert.equal(await world.get(module.role), undefined);

    await world.patch(lease, { spec: { holderIdentity: '' } });
    await world.exists(module.role);
    const next = await service.leader(pair);
    await world.patch(lease, { spec: { holderIdentity: 'someone-else', leaseDurationSeconds: 3600 } });
    await eventually(() => assert.match(next.process.stdout, /someone-else has the Lease/));
  });
});
