import assert from 'node:assert/strict';
import { writeYaml } from '../../../src/yaml/write.ts';
import { useFolder } from '../../support/checking.ts';
import { configMap, crd, deployment, edited, object, reselected } from '../../support/objects.ts';
import { modwarden } from '../../support/process.ts';

const manager = deployment('manager', 'example.com/a:1');
const things = crd('example.com', 'Thing');
const role = object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'role');

describe('diff', () => {
  const folder = useFolder();
  function diff(before, after, ...flags) {
    folder.write('old.yaml', before);
    folder.write('new.yaml', after);
    return modwarden(['diff', 'old.yaml', 'new.yaml', ...flags], { cwd: folder.path }).ended;
  }

  it('lists what is added, changed and pruned, and exits 0 where the upgrade would go ahead', async () => {
    const before = [things, manager, role, configMap('old')];
    // Neither a default that is spelled out nor a namespace that has no meaning makes another object.
    const after = [
      deployment('kyma-system/manager', 'example.com/a:2'),
      edited(role, { 'metadata.namespace': 'x' }),
      configMap('new'),
    ];
    const { code, stdout } = await diff(before, after);
    assert.deepEqual(
      stdout.split('\n').filter((line) => !line.startsWith(' ')),
      [
        'add     ConfigMap kyma-system/new',
        'change  Deployment kyma-system/manager',
        'prune   CustomResourceDefinition things.example.com',
        'prune   ConfigMap kyma-system/old',
        'old.yaml:1:1: warn [crd-dropped] CustomResourceDefinition things.example.com is no longer shipped.',
        '1 added, 1 changed, 0 replaced, 2 pruned: 0 denials, 1 warning. The upgrade would go ahead.',
        '',
      ],
    );
    assert.deepEqual([code, (await diff(before, after, '--fail-on', 'warn')).code], [0, 1]);
  });

  it('exits 1 with the line of the field that would hold it, unless that may be replaced', async () => {
    const after = [configMap('a'), reselected(manager)];
    const { code, stdout } = await diff([manager], after, '-o', 'json');
    const [{ id, file, line }, ...others] = JSON.parse(stdout).findings;
    assert.deepEqual(
      [code, id, file, writeYaml(after).split('\n')[line - 1], others],
      [1, 'immutable-field', 'new.yaml', '  selector:', []],
    );
    const allowed = await diff([manager], after, '--allow-replace');
    assert.deepEqual(
      [allowed.code, allowed.stdout.includes('replace Deployment kyma-system/manager')],
      [0, true],
    );
  });

  it('holds for a CRD whatever is allowed, and for an object that does not fit its own CRD', async () => {
    const [v1] = things.spec.versions;
    const closed = crd('example.com', 'Thing', { schema: { type: 'object' } });
    const CASES = {
      'crd-scope': [edited(things, { 'spec.scope': 'Cluster' })],
      'stored-version': [edited(things, { 'spec.versions': [{ ...v1, name: 'v2' }] })],
      'invalid-object': [closed, object('example.com/v1', 'Thing', 'a', { spec: {} })],
    };
    for (const [id, after] of Object.entries(CASES)) {
      const { code, stdout } = await diff([things], after, '--allow-replace', '-o', 'json');
      const denials = JSON.parse(stdout).findings.filter(({ severity }) => severity === 'deny');
      assert.deepEqual([code, denials.map((finding) => finding.id)], [1, [id]]);
    }
  });

  it("gives each of check's reports, in which a name stays text", async () => {
    const hostile = edited(manager, { 'metadata.name': '\u001B[2J<b>\n::error::x' });
    for (const format of ['text', 'json', 'sarif', 'junit', 'github']) {
      const { code, stdout } = await diff([hostile], [reselected(hostile)], '-o', format);
      assert.deepEqual(
        [code, stdout.includes('immutable-field'), stdout.includes('\u001B'), /^::error::x/m.test(stdout)],
        [1, true, false, false],
      );
    }
  });

  it('exits 2 for input that cannot be read, with its line', async () => {
    const broken = await diff([manager], 'kind: A\n\tb: 1\n');
    assert.deepEqual(
      [broken.code, broken.stdout, /^new.yaml:2:1: .*tab/i.test(broken.stderr)],
      [2, '', true],
    );
    assert.equal((await diff('', [manager])).code, 2);
  });
});
