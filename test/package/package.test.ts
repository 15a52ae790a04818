// These install from the npm registry, so they are not part of CI.
import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { useFolder } from '../support/checking.ts';
import { eventually } from '../support/eventually.ts';
import { ROOT, start } from '../support/process.ts';
import { binaries } from '../support/world.ts';

const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const EXAMPLE = join(ROOT, 'manifests/examples/gitops/cluster');

async function shell(command, cwd, env = {}) {
  const { code, stdout, stderr } = await start('sh', ['-c', command], { cwd, env }).ended;
  assert.equal(code, 0, `${command}\n${stdout}${stderr}`);
  return stdout;
}

async function startsSandbox(program, ...args) {
  const sandbox = start(program, [...args, 'sandbox']);
  await eventually(() => assert.match(sandbox.stdout, /^export KUBECONFIG=/, sandbox.stderr), 120_000);
  assert.equal((await sandbox.stop('SIGINT')).code, 0);
}

describe('the package', () => {
  const folder = useFolder();

  /** The files that git would have, as a repository of their own. */
  async function checkout() {
    const path = join(folder.path, 'checkout');
    const files = (await shell('git ls-files --cached --others --exclude-standard', ROOT)).trim().split('\n');
    for (const file of files.filter((name) => existsSync(join(ROOT, name))))
      cpSync(join(ROOT, file), join(path, file));
    await shell(
      'git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm all',
      path,
    );
    return path;
  }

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
      const source = await sourceOf(await checkout());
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

  // There is no container engine here: each stage is a folder, and each step a plain command.
  it("works as the Dockerfile's steps leave it", async () => {
    const context = await checkout();
    const stages = new Map();
    let [root, cwd, entrypoint] = [];
    for (const line of readFileSync(join(context, 'Dockerfile'), 'utf8').split('\n')) {
      const [instruction, ...words] = line.split(' ');
      if (instruction === 'FROM') stages.set(words[2], (root = join(folder.path, `stage${stages.size}`)));
      if (instruction === 'WORKDIR') mkdirSync((cwd = join(root, words[0])), { recursive: true });
      if (instruction === 'RUN') await shell(words.join(' '), cwd);
      if (instruction === 'ENTRYPOINT') entrypoint = JSON.parse(words.join(' '));
      if (instruction !== 'COPY') continue;
      const from = words[0].startsWith('--from=')
        ? stages.get(words.shift().slice('--from='.length))
        : context;
      const target = words.pop();
      for (const name of words)
        cpSync(join(from, name), join(cwd, target, target.endsWith('/') ? basename(name) : ''), {
          recursive: true,
          verbatimSymlinks: true,
        });
    }
    assert.equal(existsSync(join(cwd, 'node_modules/typescript')), false);
    const main = join(root, entrypoint[1]);
    assert.match(await shell(`${entrypoint[0]} ${main} manifests --image a`, cwd), /kind: Deployment/);
    await startsSandbox(entrypoint[0], main);
  });
});
