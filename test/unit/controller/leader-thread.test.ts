import assert from 'node:assert/strict';
import { NOT_LEADER, SharedDeadline } from '../../../src/controller/deadline.ts';
import { LeaderThread } from '../../../src/controller/leader-thread.ts';
import { eventually } from '../../support/eventually.ts';

// A thread does not inherit the loader for TypeScript.
const SCRIPT = `
  import { tsImport } from '${import.meta.resolve('tsx/esm/api')}';
  const { runAsLeader } = await tsImport('../../../src/controller/leader-thread.ts', '${import.meta.url}');
  runAsLeader(({ permit, log }) => {
    const write = permit();
    write.addEventListener('abort', () => {
      log.info({}, 'aborted: ' + write.reason.message);
      try { permit(); } catch (error) { log.info({}, 'refused: ' + error.message); }
    });
    log.info({}, 'writing');
  });`;

describe("the leader's thread, which nobody ends,", () => {
  it('aborts its writes at the deadline, and is permitted no more', async () => {
    const [deadline, said] = [new SharedDeadline(), []];
    deadline.set(performance.now() + 600_000);
    const script = new URL(`data:text/javascript,${encodeURIComponent(SCRIPT)}`);
    const thread = new LeaderThread({ script, deadline, log: { info: (_fields, text) => said.push(text) } });
    try {
      await eventually(() => assert.deepEqual(said, ['writing']));
      deadline.set(0);
      await eventually(() =>
        assert.deepEqual(said, ['writing', `aborted: ${NOT_LEADER}`, `refused: ${NOT_LEADER}`]),
      );
    } finally {
      await thread.stop();
    }
  });
});
