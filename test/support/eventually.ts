import { setTimeout as sleep } from 'node:timers/promises';

/** Repeats a check until it stops throwing, and gives its last error if it never does. */
export async function eventually(check, timeoutMs = 45_000) {
  const deadline = Date.now() + timeoutMs;
  // Each try costs the API server time that the code under test is waiting for.
  for (let pauseMs = 20; ; pauseMs = Math.min(pauseMs * 1.4, 300)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(pauseMs);
  }
}
