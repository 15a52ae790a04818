import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../support/eventually.ts';
import { configMap, HOME, mandatoryMeta, object, reselected, sampleModule } from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

function auditing(directory) {
  const rules = [
    {
      level: 'Metadata',
      users: [`system:serviceaccount:${HOME}:modwarden`],
      omitStages: ['RequestReceived'],
    },
  ];
  writeFileSync(
    join(directory, 'audit-policy.json'),
    JSON.stringify({ apiVersion: 'audit.k8s.io/v1', kind: 'Policy', rules }),
  );
  return [
    `--audit-policy-file=${join(directory, 'audit-policy.json')}`,
    `--audit-log-path=${join(directory, 'audit.log')}`,
  ];
}

describe('a settled cluster', () => {
  const world = useWorld({ serve: false, plane: { extraApiServerArguments: auditing } });

  function writes() {
    const entries = readFileSync(join(world.plane.directory, 'audit.log'), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    return entries
      .filter(
        ({ verb, requestURI }) =>
          !['get', 'list', 'watch'].includes(verb) && !requestURI.includes('dryRun=All'),
      )
      .filter(({ objectRef }) => objectRef?.resource !== 'leases')
      .map(({ verb, requestURI }) => `${verb} ${requestURI}`);
  }

  it('has no write from Modwarden in its audit log for a minute, whatever its modules wait for', async () => {
    const account = object('v1', 'ServiceAccount', `${HOME}/modwarden`);
    const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' };
    const subjects = [{ kind: 'ServiceAccount', ...account.metadata }];
    await world.apply(
      account,
      object('rbac.authorization.k8s.io/v1', 'ClusterRoleBinding', 'modwarden', { roleRef, subjects }),
    );
    await world.serve('--kubeconfig', await world.kubeconfigOf(account.metadata));

    const [ready, held, blocked, mandatory] = [
      sampleModule(),
      sampleModule(),
      sampleModule(),
      sampleModule(),
    ];
    const common = configMap('kyma-system/common');
    for (const module of [ready, held, blocked, mandatory])
      await world.release(module, '1.0.0', { add: [common] });
    await world.apply(mandatoryMeta(mandatory.name, '1.0.0'));
    await world.list(ready.name, held.name, blocked.name);
    await world.kyma(({ conditions }) =>
      assert.deepEqual(
        conditions.map(({ status }) => status),
        ['True', 'True', 'True'],
      ),
    );
    await world.apply(blocked.thing('shop/a'));
    await world.release(held, '2.0.0', { add: [common, reselected(held.manager())] });
    await world.list(ready.name, held.name);
    await world.event('ModuleHeld', /spec.selector/);
    await world.event('RemovalBlocked', /shop\/a/);

    const settled = await eventually(async () => {
      const before = writes();
      await sleep(2000);
      assert.deepEqual(writes(), before);
      return before;
    });
    assert.ok(
      settled.some((line) => line.includes('/deployments/')),
      'the log shows what Modwarden writes',
    );
    const revisions = await world.revisions(ready.objects());
    // The minute is what is being measured, and no condition could stand for it.
    await sleep(60_000);
    assert.deepEqual(writes().slice(settled.length), []);
    assert.deepEqual(await world.revisions(ready.objects()), revisions);
  });
});
