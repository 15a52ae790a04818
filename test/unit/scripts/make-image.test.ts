import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { useFolder } from '../../support/checking.ts';
import { naming } from '../../support/messages.ts';
import { ROOT, start } from '../../support/process.ts';

describe('make image', () => {
  const folder = useFolder();

  /** Each builder is a script that fails, or prints how it was called. */
  function make(working, ...variables) {
    for (const name of ['docker', 'podman', 'buildah']) {
      folder.write(name, `#!/bin/sh\n${working.includes(name) ? `echo ${name} "$@"` : 'exit 1'}\n`);
      chmodSync(join(folder.path, name), 0o755);
    }
    const env = { PATH: `${folder.path}:${process.env.PATH}`, MAKEFLAGS: undefined, BUILDER: undefined };
    return start('make', ['--silent', 'image', 'IMAGE=a:1', ...variables], { cwd: ROOT, env }).ended;
  }

  it('builds with the first of docker, podman and buildah that works, or with the one that is named', async () => {
    const all = ['docker', 'podman', 'buildah'];
    for (const [at, first] of all.entries())
      assert.equal((await make(all.slice(at))).stdout, `${first} build --tag a:1 .\n`);
    assert.equal((await make(all, 'BUILDER=buildah')).stdout, 'buildah build --tag a:1 .\n');
  });

  it('says so where none works', async () => {
    const { code, stderr } = await make([]);
    assert.equal(code, 2);
    assert.match(stderr, naming('docker', 'podman', 'buildah'));
  });
});
