// Runs an exec plugin. The client library gives one no terminal and no KUBERNETES_EXEC_INFO, and hides its prompts.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { LoginError, loginFrom, type PluginCall } from './exec-credential.ts';
import type { Caller } from './files.ts';
import type { Login, LoginSource } from './kubeconfig.ts';

async function run(call: PluginCall, { variables, warn }: Caller): Promise<Login> {
  const { label, command, args, interactive, installHint } = call;
  let output: string, code: number | null, signal: string | null;
  try {
    const child = spawn(command, args, {
      env: { ...variables, ...call.variables },
      stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
    });
    [output, [code, signal]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  } catch (error) {
    // Node's message may quote an argument, and an argument may be a credential.
    const { code: cause } = error as NodeJS.ErrnoException;
    throw cause === 'ENOENT'
      ? new LoginError(
          `${label}: its plugin ${command} was not found.`,
          installHint?.trim() || 'Install it, or correct exec.command.',
        )
      : new LoginError(
          `${label}: its plugin ${command} cannot be started (${cause}).`,
          'Check that it is executable.',
        );
  }
  if (code === 0) return loginFrom(output, call, warn);
  throw new LoginError(
    `${label}: its plugin ${command} ended with ${signal ?? `exit code ${code}`}.`,
    'See what it wrote to standard error, and log in again.',
  );
}

/** Runs the plugin again only once its login has expired or was rejected, and never twice at the same time. */
export function pluginLogins(call: PluginCall, caller: Caller): LoginSource {
  let login: Login | undefined;
  let running: Promise<Login> | undefined;
  return async (rejected) => {
    if (login === rejected) login = undefined;
    if (login && Date.now() < (login.expiresAt ?? Infinity)) return login;
    running ??= run(call, caller)
      .then((renewed) => (login = renewed))
      .finally(() => (running = undefined));
    return running;
  };
}
