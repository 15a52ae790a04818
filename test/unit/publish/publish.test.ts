import assert from 'node:assert/strict';
import { findManager } from '../../../src/catalogue/draft.ts';
import { useFolder } from '../../support/checking.ts';
import { configMap, deployment, template } from '../../support/objects.ts';
import { modwarden } from '../../support/process.ts';

describe('working out the manager', () => {
  it('takes the one workload that stands out, and otherwise none', () => {
    const manager = (...names) =>
      findManager(
        names.map((name) => deployment(name, 'x')),
        'shop',
      )?.name;
    assert.equal(manager('anything'), 'anything');
    assert.equal(manager('shop-webhook', 'shop', 'shop-manager'), 'shop');
    assert.equal(manager('grafana', 'prometheus-operator'), 'prometheus-operator');
    assert.equal(manager('a-operator', 'b-operator'), undefined);
  });
});

describe('modwarden publish, given unusable input,', () => {
  const folder = useFolder();
  const BARE = ['--name=a', '--version=1.0.0'];

  for (const [args, says] of [
    [['--name=a'], /either a ModuleTemplate file, or --name, --version and --manifest/],
    [['install.yaml'], /should hold one ModuleTemplate\. For an operator's install YAML, use --name/],
    [['misnamed.yaml'], /cannot be used: .* Name it a-1\.0\.0/],
    [[...BARE, '--manifest=broken.yaml'], /cannot read broken\.yaml: line 2, column 1: Tabs/],
    [[...BARE, '--manifest=install.yaml', '--default-cr=install.yaml'], /holds 2 objects/],
    [[...BARE, '--manifest=-', '--default-cr=-'], /only one input can come from standard input/],
    [['--name=a', '--version=latest', '--manifest=install.yaml'], /semantic version/],
  ]) {
    it(`exits 2 on ${args.join(' ')}`, async () => {
      const sound = template('a', '1.0.0', 'https://example.com/a.yaml');
      folder.write('misnamed.yaml', [{ ...sound, metadata: { name: 'a' } }]);
      folder.write('install.yaml', [configMap('a'), configMap('b')]);
      folder.write('broken.yaml', 'a:\n\tb: 1');
      const { code, stdout, stderr } = await modwarden(['publish', ...args, '-o', 'yaml'], {
        cwd: folder.path,
        env: { HOME: folder.path },
      }).ended;
      assert.match(stderr, says);
      assert.deepEqual([code, stdout], [2, '']);
    });
  }
});
