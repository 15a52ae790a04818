// Follows each guide as it is written, and compares what the commands print with what the guide shows.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { useFolder } from '../support/checking.ts';
import { eventually } from '../support/eventually.ts';
import { needsProgram } from '../support/optional.ts';
import { CLI, modwarden, ROOT, start } from '../support/process.ts';
import { binaries } from '../support/world.ts';

const GUIDES = join(ROOT, 'docs/guides');
const STORIES = [['protect.md'], ['install-and-upgrade.md', 'remove.md'], ['pull-requests.md'], ['fleet.md']];
// A reader is slower than a watch. These change nothing, so they are repeated until the cluster has caught up.
const READS = /^modwarden (rollout )?(status|history)|--dry-run/;
const EXITS_1 = /denied the request|It would be blocked|[1-9] denials/;

function stepsOf(page) {
  const blocks = readFileSync(join(GUIDES, page), 'utf8').matchAll(/^```(sh|console)\n([^]*?)\n```/gm);
  return [...blocks].flatMap(([, language, block]) => {
    if (language === 'sh') return [{ command: block, shown: [] }];
    const steps = block.split(/^\$ /m).slice(1);
    return steps.map((step) => step.split('\n')).map(([command, ...shown]) => ({ command, shown }));
  });
}

function assertShows(output, shown) {
  let at = 0;
  for (const part of shown.flatMap((line) => line.split('...'))) {
    at = output.indexOf(part, at);
    assert.notEqual(at, -1, `"${part}" is not in:\n${output}`);
  }
}

describe('the guides', () => {
  const folder = useFolder();
  let sandbox;
  afterEach(() => sandbox?.stop());

  it('are all followed here', () => assert.deepEqual(readdirSync(GUIDES), STORIES.flat().toSorted()));

  for (const pages of STORIES) {
    it(`work as written: ${pages.join(', ')}`, async function () {
      needsProgram(this, 'git');
      folder.write('gitconfig', '[user]\nname = Test\nemail = test@example.com\n');
      const env = {
        TMPDIR: folder.path,
        KUBECONFIG: join(folder.path, 'none'),
        KUBECACHEDIR: join(folder.path, 'kubectl'),
        GIT_CONFIG_GLOBAL: join(folder.path, 'gitconfig'),
        PATH: `${dirname((await binaries()).kubectl)}:${process.env.PATH}`,
      };
      let cwd = ROOT;
      const run = async ({ command, shown }) => {
        const script = `modwarden() { "${process.execPath}" "${CLI}" "$@"; }\nexec 3>&2 2>&1\n${command}\npwd >&3`;
        const { code, stdout, stderr } = await start('sh', ['-ec', script], { env, cwd }).ended;
        assertShows(stdout, shown);
        assert.equal(code, shown.length > 0 && EXITS_1.test(stdout) ? 1 : 0, `${command}\n${stdout}`);
        cwd = stderr.trim() || cwd;
      };
      for (const step of pages.flatMap(stepsOf)) {
        if (step.command.startsWith('modwarden sandbox')) {
          sandbox = modwarden(step.command.split(' ').slice(1), { env: { TMPDIR: folder.path } });
          env.KUBECONFIG = await eventually(
            () => /^export KUBECONFIG=(\S+)$/m.exec(sandbox.stdout)[1],
            240_000,
          );
        } else await (READS.test(step.command) ? eventually(() => run(step)) : run(step));
      }
    });
  }
});
