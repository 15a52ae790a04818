// A copy of this repository, for the tests that build and pack it.
import assert from 'node:assert/strict';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, start } from './process.ts';

/** It must succeed. Gives its output. */
export async function shell(command, cwd, env = {}) {
  const { code, stdout, stderr } = await start('sh', ['-c', command], { cwd, env }).ended;
  assert.equal(code, 0, `${command}\n${stdout}${stderr}`);
  return stdout;
}

/** The files that git would have, as a repository of their own. */
export async function checkout(folder) {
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
