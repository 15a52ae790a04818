// These install from the npm registry, so they are not part of CI.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { useFolder } from '../support/checking.ts';
import { checkout, shell } from '../support/checkout.ts';
import { eventually } from '../support/eventually.ts';
import { ROOT, start } from '../support/process.ts';
import { binaries } from '../support/world.ts';

const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const EXAMPLE = join(ROOT, 'manifests/examples/gitops/cluster');

async function startsSandbox(program) {
  const sandbox = start(program, ['sandbox']);
  await eventually(() => assert.match(sandbox.stdout, /^export KUBECONFIG=/, sandbox.stderr), 120_000);
  assert.equal((await sandbox.stop('SIGINT')).code, 0);
}

describe('the package', () => {
  const folder = useFolder();

  const SOURCES = {
    'npm pack': async (path) =>
      join(
        path,
        (await shell('npm ci --ignore-scripts >&2 && npm pack --silent', path)).trim().split('\n').at(-1),
      ),
    'a git URL': async (path) => `git+file://${path}`,
  };
  for (const [title, sourceOf] of Object.entries(SOURCES)) {
    it(`from ${title} works in an empty folder, as a command, a kubectl plugin and a typed library`, async () => {
      const source = await sourceOf(await checkout(folder));
      folder.write('user/package.json', '{ "type": "module" }');
      const [user, bin] = [join(folder.path, 'user'), join(folder.path, 'user/node_modules/.bin')];
      await shell(`npm install ${source}`, user);
      const shipped = readdirSync(join(user, 'node_modules/modwarden')).filter(
        (name) => name !== 'node_modules',
      );
      assert.deepEqual(shipped.toSorted(), ['LICENSE', 'README.md', 'dist', 'manifests', 'package.json']);

      const env = { PATH: `${bin}:${process.env.PATH}` };
      assert.equal(
        await shell(`${(await binaries()).kubectl} modwarden --version`, user, env),
        `${version}\n`,
      );
      assert.match(await shell(`modwarden check ${EXAMPLE} --fetch`, user, env), /0 denials/);
      assert.match(await shell('modwarden manifests --image a', user, env), /kind: Deployment/);
      await startsSandbox(join(bin, 'modwarden'));

      const wrong = '// @ts-expect-error: it is typed, and not any.\nconst count: number = manager;\n';
      folder.write(
        'user/use.ts',
        `import * as manager from 'modwarden/manager';\n${wrong}console.log(Object.keys(count).length > 0);\n`,
      );
      await shell(
        `${join(ROOT, 'node_modules/.bin/tsc')} --strict --module nodenext --types node use.ts`,
        user,
      );
      assert.equal(await shell('node use.js', user), 'true\n');
    });
  }
});
