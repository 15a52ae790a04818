import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { writeYaml } from '../../../src/yaml/write.ts';
import { useFolder } from '../../support/checking.ts';
import { kyma, releaseMeta, template } from '../../support/objects.ts';
import { needsProgram } from '../../support/optional.ts';
import { modwarden } from '../../support/process.ts';

const catalogue = [
  template('keda', '1.0.0', 'https://example.com/keda.yaml'),
  releaseMeta('keda', { regular: '1.0.0' }),
];

describe('modwarden check', () => {
  const folder = useFolder();
  const check = (args, options = {}) => modwarden(['check', ...args], { cwd: folder.path, ...options }).ended;
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
      cwd: folder.path,
      stdio: 'pipe',
    });

  it('reads folders in depth, but not hidden ones, other files or a link twice', async () => {
    folder.write('a/b/catalogue.yml', catalogue);
    folder.write('kyma.JSON', JSON.stringify(kyma(['keda'])));
    for (const name of ['.git/a.yaml', 'node_modules/a.json', 'notes.md']) folder.write(name, '{{');
    symlinkSync('..', join(folder.path, 'a/loop'));
    const { code, stdout } = await check(['.']);
    assert.match(stdout, /\n3 objects: 0 denials, 0 warnings/);
    assert.equal(code, 0);
  });

  it('exits 1 on a warning, unless --fail-on deny, with no colour in a pipe', async () => {
    const input = writeYaml([...catalogue, kyma(['kedda'])]);
    const [warned, lenient] = await Promise.all([
      check(['-'], { input }),
      check(['-', '--fail-on=deny'], { input }),
    ]);
    assert.deepEqual([warned.code, lenient.code], [1, 0]);
    assert.match(warned.stdout, /^<stdin>:32:7: warn \[unknown-module\]/);
  });

  it('exits 2 on unreadable input, naming every such file, and still writes a report that was asked for', async () => {
    folder.write('a.yaml', 'a: 1\na: 2\nkind: Kyma');
    folder.write('b.yaml', 'a:\n\tb: 1\napiVersion: v1\nkind: Secret');
    const { code, stdout, stderr } = await check(['.', '-o', 'json']);
    assert.equal(code, 2);
    const { findings } = JSON.parse(stdout);
    assert.deepEqual(
      findings.map(({ id, file, line, column }) => [id, file, line, column]),
      [
        ['unreadable-input', 'a.yaml', 2, 1],
        ['unreadable-input', 'b.yaml', 2, 1],
      ],
    );
    assert.match(stderr, /^a\.yaml:2:1: duplicate key.*\nb\.yaml:2:1: Tabs/);
  });

  it('exits 2 on nothing to check, a missing path, and input over the limit', async () => {
    folder.write('values.yaml', 'replicas: 3');
    folder.write('huge.txt', '');
    truncateSync(join(folder.path, 'huge.txt'), 2 ** 30);
    for (const [args, says, input] of [
      [['.'], /nothing to check/],
      [['-'], /nothing to check/],
      [['absent'], /cannot read absent: no such file or directory\. Check the path/],
      [['huge.txt'], /huge\.txt is larger than the limit of 32 MiB/],
      [['-'], /<stdin> is larger than the limit/, Buffer.alloc(33 * 2 ** 20, '#')],
    ]) {
      const { code, stderr } = await check(args, { input });
      assert.match(stderr, says);
      assert.equal(code, 2);
    }
  });

  it('takes its base from a git ref: edits, moves and deletions, from any folder', async function () {
    needsProgram(this, 'git');
    folder.write('prod/catalogue.yaml', catalogue);
    folder.write('prod/kyma.yaml', [kyma(['keda'])]);
    folder.write('dev/kyma.yaml', [kyma(['other'], { name: 'dev' })]);
    git('init');
    git('add', '.');
    git('commit', '-m', 'base');
    git('mv', 'prod/kyma.yaml', 'prod/moved.yaml');
    assert.equal((await check(['prod', '--base=HEAD'])).code, 0);

    rmSync(join(folder.path, 'prod/moved.yaml'));
    for (const [args, cwd, file] of [
      [['prod'], '.', 'prod/kyma.yaml'],
      [['.'], 'prod', 'kyma.yaml'],
      [['../prod/kyma.yaml'], 'dev', '../prod/kyma.yaml'],
    ]) {
      const { code, stdout } = await check([...args, '--base=HEAD'], { cwd: join(folder.path, cwd) });
      assert.ok(stdout.startsWith(`${file}:8:3: deny [kyma-in-use]`), stdout);
      assert.equal(code, 1);
    }
    for (const [args, says] of [
      [['prod', '--base=origin/main'], /no path, and no git ref.*fetch-depth/],
      [['prod', '--base=--output=x'], /no git ref/],
      [['prod', '--base=prod'], /also a path to check/],
      [['-', '--base=HEAD'], /Render HEAD into a file/],
    ]) {
      const { code, stderr } = await check(args);
      assert.match(stderr, says);
      assert.equal(code, 2);
    }
  });

  it('follows links at a git ref as it does in the working tree', async function () {
    needsProgram(this, 'git');
    folder.write('common/kyma.yaml', [kyma(['keda'])]);
    folder.write('catalogue/keda.yaml', catalogue);
    folder.write('prod/notes.md', '');
    for (const [target, link] of [
      ['../common/kyma.yaml', 'prod/kyma.yaml'],
      ['../catalogue', 'prod/catalogue'],
      ['.', 'prod/loop'],
      ['prod', 'alias'],
    ]) {
      symlinkSync(target, join(folder.path, link));
    }
    git('init');
    git('add', '.');
    git('commit', '-m', 'base');
    assert.match(
      (await check(['prod', '--base=HEAD'])).stdout,
      /^3 objects: 0 denials, 0 warnings, 0 contracts skipped/,
    );
    assert.equal((await check(['.', '--base=HEAD'])).code, 0);
    rmSync(join(folder.path, 'prod/kyma.yaml'));
    assert.match(
      (await check(['alias', '--base=HEAD'])).stdout,
      /^alias\/kyma\.yaml:8:3: deny \[kyma-in-use\]/,
    );
    rmSync(join(folder.path, 'common/kyma.yaml'));
    assert.match((await check(['.', '--base=HEAD'])).stdout, /^\S+kyma\.yaml:8:3: deny \[kyma-in-use\]/);
  });

  it('loads neither the Kubernetes client nor any HTTP library', async () => {
    folder.write('kyma.yaml', [kyma([])]);
    folder.write(
      'hooks.mjs',
      'export const load = (url, context, next) => (process._rawDebug(url), next(url, context));',
    );
    folder.write(
      'trace.mjs',
      "import { register } from 'node:module'; register('./hooks.mjs', import.meta.url);",
    );
    const { code, stderr } = await check(['kyma.yaml'], { env: { NODE_OPTIONS: '--import=./trace.mjs' } });
    assert.equal(code, 0);
    // Packages are joined into the build's files, whose source maps name them.
    const loaded = stderr
      .match(/^file:.*/gm)
      .flatMap((url) =>
        existsSync(new URL(`${url}.map`))
          ? JSON.parse(readFileSync(new URL(`${url}.map`), 'utf8')).sources
          : [url],
      );
    assert.ok(loaded.some((path) => path.includes('node_modules/fastest-levenshtein/')));
    assert.deepEqual(
      loaded.filter((path) => /node_modules\/(@kubernetes|undici)/.test(path)),
      [],
    );
  });
});
