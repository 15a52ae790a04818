import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { create } from 'tar';
import { findBinaries } from '../../../src/sandbox/binaries.ts';
import { envtestArchive } from '../../../src/sandbox/envtest.ts';
import { fileServer } from '../../support/file-server.ts';

describe('finding the binaries of the control plane', () => {
  let root, web, search;

  function programs(folder, names, script = '') {
    mkdirSync(join(root, folder), { recursive: true });
    for (const name of names)
      writeFileSync(join(root, folder, name), `#!/bin/sh\n${script}`, { mode: 0o755 });
    return join(root, folder);
  }

  beforeEach(async () => {
    root = mkdtempSync(join(tmpdir(), 'modwarden-test-'));
    web = await fileServer();
    programs('controller-tools/envtest', ['etcd', 'kube-apiserver', 'kubectl']);
    await create({ gzip: true, cwd: root, file: join(root, 'archive') }, ['controller-tools']);
    const bytes = readFileSync(join(root, 'archive'));
    web.serve('/asset', bytes);
    const url = web.serve('/release', (_request, response) =>
      response.writeHead(302, { location: '/asset' }).end(),
    );
    const archive = { url, sha512: createHash('sha512').update(bytes).digest('hex') };
    search = { path: [], cacheDirectory: join(root, 'cache'), say() {}, archive };
  });
  afterEach(async () => {
    await web.stop();
    rmSync(root, { recursive: true });
  });

  it('takes KUBEBUILDER_ASSETS before PATH, and says so where that lacks them', async () => {
    const [assets, bin] = ['assets', 'bin'].map((folder) => programs(folder, ['etcd', 'kube-apiserver']));
    assert.equal(dirname((await findBinaries({ ...search, assets, path: [bin] })).etcd), assets);
    assert.equal(dirname((await findBinaries({ ...search, path: [bin] })).etcd), bin);
    await assert.rejects(findBinaries({ ...search, assets: root }), /KUBEBUILDER_ASSETS .* lacks etcd/);
  });

  it('downloads the envtest archive where there is no conda, and only once', async () => {
    const found = await findBinaries(search);
    assert.deepEqual(readdirSync(dirname(found.etcd)), ['etcd', 'kube-apiserver', 'kubectl']);
    assert.equal(found.controllerManager, undefined);
    web.files.clear();
    assert.deepEqual(await findBinaries(search), found);
  });

  it('keeps nothing of an archive whose checksum differs', async () => {
    web.serve('/asset', 'something else');
    await assert.rejects(
      findBinaries(search),
      /does not have the published SHA-512[^]*Put etcd and kube-apiserver on PATH/,
    );
    assert.deepEqual(readdirSync(search.cacheDirectory), []);
  });

  it('asks conda for conda-forge alone, and falls back to the archive where that fails', async () => {
    const bin = programs('bin', ['mamba'], `echo "$@" > ${root}/arguments; exit 1`);
    assert.match((await findBinaries({ ...search, path: [bin] })).etcd, /envtest/);
    assert.match(
      readFileSync(join(root, 'arguments'), 'utf8'),
      /--override-channels --channel conda-forge kubernetes-server=/,
    );
  });

  it('knows an archive for Linux and macOS on both processors', () => {
    assert.match(envtestArchive('linux', 'x64').url, /linux-amd64\.tar\.gz$/);
    assert.match(envtestArchive('darwin', 'arm64').sha512, /^[0-9a-f]{128}$/);
    assert.equal(envtestArchive('win32', 'x64'), undefined);
  });
});
