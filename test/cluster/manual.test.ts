// The commands in the manual, as they are written there. The guides have a test of their own.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CLI, ROOT, start } from '../support/process.ts';
import { useWorld } from '../support/world.ts';

function blockOf(page, opening) {
  const blocks = readFileSync(join(ROOT, page), 'utf8').matchAll(/^```sh\n([^]*?)^```/gm);
  return (
    Array.from(blocks, ([, block]) => block).find((block) => block.startsWith(opening)) ??
    assert.fail(opening)
  );
}

describe("the manual's commands", () => {
  const world = useWorld();

  async function run(script) {
    const env = {
      KUBECONFIG: world.plane.kubeconfig,
      KUBECACHEDIR: join(world.plane.directory, 'kubectl'),
      PATH: `${dirname(world.binaries.kubectl)}:${process.env.PATH}`,
    };
    const command = `modwarden() { "${process.execPath}" "${CLI}" "$@"; }`;
    const { code, stdout, stderr } = await start('sh', ['-ec', `${command}\n${script}`], { env, cwd: ROOT })
      .ended;
    assert.equal(code, 0, stdout + stderr);
    return stdout;
  }

  it('install the GitOps example, and wait for its version', async () => {
    await run(blockOf('docs/gitops.md', 'kubectl apply'));
    assert.match(await run(blockOf('docs/gitops.md', 'kubectl wait')), /condition met/);
  });

  it('publish, enable, pin and disable a module', async () => {
    await run('kubectl delete modulereleasemetas,moduletemplates,queues --all -A --wait=false');
    await run(blockOf('docs/commands.md', 'modwarden publish'));
    await world.module('broker', 'Ready', '1.0.0');
    await run(
      /`(modwarden publish [^`]* --channel fast)`/.exec(
        readFileSync(join(ROOT, 'docs/commands.md'), 'utf8'),
      )[1],
    );
    await run(blockOf('docs/commands.md', 'modwarden enable'));
    await world.removed('broker');
  });

  it('render the SLO example in both formats', async () => {
    assert.match(
      await run(blockOf('docs/slo.md', 'modwarden slo render')),
      /^kind: PrometheusRule$[^]*^groups:$/m,
    );
  });
});
