import assert from 'node:assert/strict';
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { ROOT, start } from '../../support/process.ts';

describe('the linter', () => {
  it('refuses imports that point up, across features, out of pure code or in a circle, and lazy ones', async () => {
    const root = mkdtempSync(join(tmpdir(), 'modwarden-test-'));
    const imports = {
      'src/kube/up.ts': '../modules/fine.ts',
      'src/modules/across.ts': '../slo/a.ts',
      'src/modules/client.ts': '@kubernetes/client-node',
      'src/modules/fine.ts': '../api/io.ts',
      'src/api/io.ts': 'node:fs',
      'webhooks/contracts/impure.ts': '../../src/kube/up.ts',
      'src/modules/decide/impure.ts': '../fine.ts',
      'src/slo/a.ts': './b.ts',
      'src/slo/b.ts': './a.ts',
    };
    try {
      for (const file of ['.oxlintrc.json', 'scripts/lint-layers.js', 'package.json'])
        cpSync(join(ROOT, file), join(root, file));
      for (const [file, specifier] of Object.entries(imports)) {
        mkdirSync(dirname(join(root, file)), { recursive: true });
        writeFileSync(
          join(root, file),
          `import * as other from '${specifier}';\nexport const value = other;\n`,
        );
      }
      writeFileSync(join(root, 'src/modules/lazy.ts'), "export const value = await import('./fine.ts');\n");
      const { stdout } = await start(join(ROOT, 'node_modules/.bin/oxlint'), ['-f', 'unix'], { cwd: root })
        .ended;
      const refused = (rule) =>
        stdout
          .split('\n')
          .filter((line) => line.includes(rule))
          .map((line) => line.split(':')[0])
          .toSorted();
      assert.deepEqual(refused('layers(direction)'), [
        'src/api/io.ts',
        'src/kube/up.ts',
        'src/modules/across.ts',
        'src/modules/client.ts',
        'src/modules/decide/impure.ts',
        'src/modules/lazy.ts',
        'webhooks/contracts/impure.ts',
      ]);
      assert.deepEqual(refused('no-cycle'), ['src/slo/a.ts', 'src/slo/b.ts']);
    } finally {
      rmSync(root, { recursive: true });
    }
  });
});
