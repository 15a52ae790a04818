import assert from 'node:assert/strict';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { KYMAS } from '../../src/api/resources.ts';
import { KubeClient } from '../../src/kube/client.ts';
import { eventually } from '../support/eventually.ts';
import { needsProgram } from '../support/optional.ts';
import { modwarden, ROOT, start } from '../support/process.ts';
import { binaries } from '../support/world.ts';

describe('the sandbox', () => {
  let temporary;
  before(function () {
    needsProgram(this, 'ps');
    return binaries();
  });
  beforeEach(() => (temporary = mkdtempSync(join(tmpdir(), 'modwarden-test-'))));
  afterEach(() => rmSync(temporary, { recursive: true }));

  async function assertNothingLeft() {
    assert.deepEqual(
      readdirSync(temporary).filter((name) => name.startsWith('modwarden')),
      [],
    );
    assert.ok(!(await start('ps', ['-axww', '-o', 'args']).ended).stdout.includes(temporary));
  }

  it('prints a kubeconfig that works, says that no pods run, and leaves nothing behind on Ctrl-C', async () => {
    const sandbox = modwarden(['sandbox'], { env: { TMPDIR: temporary }, detached: true });
    const kubeconfig = await eventually(() => /^export KUBECONFIG=(\S+)$/m.exec(sandbox.stdout)[1], 90_000);
    const client = await KubeClient.connect([kubeconfig]);
    assert.deepEqual((await client.list(KYMAS)).items, []);
    await client.close();

    // A terminal sends Ctrl-C to the whole process group.
    process.kill(-Number(sandbox.child.pid), 'SIGINT');
    const { code, stderr } = await sandbox.ended;
    assert.equal(code, 0, stderr);
    assert.match(stderr, /No pods run here/);
    await assertNothingLeft();
  });

  it('leaves nothing behind when it is stopped while starting', async () => {
    const sandbox = modwarden(['sandbox'], { env: { TMPDIR: temporary } });
    await eventually(() =>
      assert.ok(existsSync(join(temporary, readdirSync(temporary)[0], 'kube-apiserver.log'))),
    );
    assert.equal((await sandbox.stop('SIGTERM')).code, 0);
    await assertNothingLeft();
  });

  it('carries the demo from start to end', async () => {
    const demo = start(process.execPath, ['--import=tsx', 'scripts/demo.ts'], {
      cwd: ROOT,
      env: { TMPDIR: temporary },
    });
    const { code, stdout, stderr } = await demo.ended;
    assert.equal(code, 0, stdout + stderr);
    const denials = ['manager-in-use', 'removal-blocked'].map(
      (id) => new RegExp(String.raw`\[${id}\].*`).exec(stdout)[0],
    );
    const readme = readFileSync(join(ROOT, 'README.md'), 'utf8');
    assert.ok(
      denials.every((denial) => readme.replaceAll(/\s+/g, ' ').includes(denial)),
      'the README quotes the denials as they really are',
    );
    const [, sample] = /^## status\n[^]*?```text\n([^`]*)```/m.exec(
      readFileSync(join(ROOT, 'docs/commands.md'), 'utf8'),
    );
    const [, scan] = /\$ modwarden scan\n([^`]*)```/.exec(
      readFileSync(join(ROOT, 'docs/protect.md'), 'utf8'),
    );
    assert.ok(stdout.includes(scan), 'the docs show scan as it really is');
    assert.ok(stdout.includes(sample), 'the docs show status as it really is');
    await assertNothingLeft();
  });
});
