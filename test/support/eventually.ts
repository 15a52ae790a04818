import { setTimeout as sleep } from 'node:timers/promises';

/** Repeats a check until it stops throwing, and gives its last error if it never does. */
export async function eventually(check, timeoutMs = 90_000) {
  const deadline = Date.now() + timeoutMs;
  // Each try costs the API server time that the code under test is waiting for.
  for (let pauseMs = 50; ; pauseMs = Math.min(pauseMs * 1.6, 400)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(pauseMs);
  }
}
