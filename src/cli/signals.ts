import { once } from 'node:events';

/** Aborts on the first request to end this process. A second one ends it at once. */
export function interruption(): { signal: AbortSignal; interrupted: Promise<unknown> } {
  const controller = new AbortController();
  let first: number | undefined;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(name, () => {
      first ??= Date.now();
      // npx and make pass on the Ctrl-C that the terminal has already sent us, which is not a second one.
      if (Date.now() - first > 1000) process.exit(1);
      controller.abort();
    });
  }
  return { signal: controller.signal, interrupted: once(controller.signal, 'abort') };
}
