// A verdict names only the objects that the asker could list.
import assert from 'node:assert/strict';
import { eventsAbout } from '../support/add-on.ts';
import { eventually } from '../support/eventually.ts';
import { claim, edited, HOME, object, ownedBy, sampleModule, specWith } from '../support/objects.ts';
import { clusterRole, guarded, plainOperator, startProtect } from '../support/operators.ts';
import { useWorld } from '../support/world.ts';

const RBAC = 'rbac.authorization.k8s.io';

describe('a verdict', () => {
  const world = useWorld();

  /** In that namespace, or with none everywhere. The right is a group's, as it usually is. */
  async function grant(group, verbs, scope) {
    const name = `${group}-${verbs.join('-')}`;
    await world.apply(
      clusterRole(name, [{ apiGroups: ['*'], resources: ['*'], verbs }]),
      object(`${RBAC}/v1`, scope ? 'RoleBinding' : 'ClusterRoleBinding', scope ? `${scope}/${name}` : name, {
        roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name },
        subjects: [{ apiGroup: RBAC, kind: 'Group', name: group }],
      }),
    );
  }

  const ask = (group, args) =>
    eventually(async () => {
      const { stderr } = await world.kubectl([
        ...args.split(' '),
        '--as=someone',
        `--as-group=${group}`,
        '--dry-run=server',
      ]);
      return /\[[a-z-]+\] /.test(stderr) ? stderr : assert.fail(stderr);
    });

  before(async () => {
    for (const group of ['blind', 'team', 'auditor']) await grant(group, ['get', 'delete', 'patch']);
    await grant('team', ['list'], 'ours');
    await grant('auditor', ['list']);
  });

  it('of the core names what the asker may list, and counts the rest', async () => {
    const module = sampleModule({ guarded: true });
    await world.install(module);
    const thing = await world.apply(module.thing('ours/mine'), module.thing('theirs/hidden-thing'));
    await world.apply(claim('theirs/hidden-claim', ownedBy(thing)));
    for (const args of [
      `delete deployment ${module.name} -n kyma-system`,
      'delete namespace kyma-system',
      `delete crd things.${module.group}`,
      `delete operator.${module.group} default -n kyma-system`,
      `patch operator.${module.group} default -n kyma-system --type=merge -p {"metadata":{"finalizers":null}}`,
      `patch kyma default -n ${HOME} --type=merge -p {"spec":{"modules":[]}}`,
    ]) {
      const [blind, team, auditor] = await Promise.all(
        ['blind', 'team', 'auditor'].map((group) => ask(group, args)),
      );
      assert.doesNotMatch(blind, /ours|theirs|hidden/);
      assert.match(blind, /2 Things/);
      assert.doesNotMatch(team, /theirs|hidden/);
      assert.match(team, /2 Things \(ours\/mine and 1 more\)/);
      assert.match(auditor, /2 Things \(ours\/mine, theirs\/hidden-thing\)/);
    }
    world.proxy.intercept = (line) => (line.includes('/things/hidden-thing') ? 500 : undefined);
    assert.match(
      await ask('blind', `delete crd things.${module.group}`),
      /^(?!.*hidden).*could not be judged/,
    );
    world.proxy.intercept = (line) => (line.includes('subjectaccessreviews') ? 403 : undefined);
    assert.match(await ask('auditor', `delete crd things.${module.group}`), /\[crd-in-use\].* 2 Things with/);
  });

  it('of protect does so too, and its Event names no other object', async () => {
    await startProtect(world);
    const op = plainOperator();
    const withSchema = (...fields) =>
      edited(op.crd, { 'spec.versions.0.schema.openAPIV3Schema': specWith(fields) });
    await world.apply(
      ...op.objects({ crd: withSchema('size') }),
      op.ledger('theirs/hidden', {}, { size: 'L' }),
    );
    await guarded(world, op.manager, op.role);
    const dropSize = JSON.stringify({ spec: withSchema('other').spec });
    for (const args of [
      `delete deployment manager -n ${op.name}`,
      `delete clusterrole ${op.name}`,
      `delete crd ${op.crd.metadata.name}`,
      `patch crd ${op.crd.metadata.name} --type=merge -p ${dropSize}`,
    ]) {
      assert.doesNotMatch(await ask('team', args), /theirs|hidden/);
      assert.match(await ask('auditor', args), /theirs\/hidden/);
    }
    assert.match(
      await ask('team', `delete clusterrole ${op.name}`),
      /for a Deployment, which serves 1 Ledger\./,
    );
    await assert.rejects(world.delete(op.manager), /theirs\/hidden/);
    await eventually(async () =>
      assert.match((await eventsAbout(world, op.manager)).join(), /serves 1 Ledger\.$/),
    );
  });
});
