import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readYaml } from '../../src/yaml/read.ts';
import { needsProgram } from '../support/optional.ts';
import { ROOT, start } from '../support/process.ts';

const FOLDERS = ['.github/workflows', 'manifests/examples/gitops/.github/workflows'];

describe('the GitHub workflows', () => {
  it('pass actionlint', async function () {
    needsProgram(this, 'actionlint');
    const files = FOLDERS.flatMap((folder) =>
      readdirSync(join(ROOT, folder)).map((name) => join(folder, name)),
    );
    assert.deepEqual(await start('actionlint', files, { cwd: ROOT }).ended, {
      code: 0,
      stdout: '',
      stderr: '',
    });
  });

  it('give a job of the release at most one right to write, and only after the tests and the check of the tag', () => {
    const { permissions, jobs } = readYaml(readFileSync(join(ROOT, FOLDERS[0], 'release.yaml'), 'utf8'))[0]
      .value;
    const ranBefore = ({ needs = [] }) =>
      [needs]
        .flat()
        .flatMap((name) => [
          ...jobs[name].steps.map(({ run }) => run?.split(' ')[0]),
          ...ranBefore(jobs[name]),
        ]);
    const writes = (job) =>
      Object.keys(job.permissions).filter((right) => job.permissions[right] === 'write');
    const publishers = Object.values(jobs).filter((job) => writes(job).length > 0);
    assert.deepEqual([permissions, publishers.map(writes)], [{}, [['packages'], ['contents'], ['id-token']]]);
    for (const job of publishers)
      for (const script of ['.ci/run', 'scripts/release-files.sh'])
        assert.ok(ranBefore(job).includes(script), script);
  });
});
