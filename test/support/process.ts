import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = `${ROOT}dist/src/cli/main.js`;

export function start(program, args, { input, env, ...options } = {}) {
  const child = spawn(program, args, { env: { ...process.env, KUBECONFIG: '', ...env }, ...options });
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  const running = {
    child,
    stdout: '',
    stderr: '',
    ended: new Promise((resolve, reject) => {
      child.once('error', reject).once('close', (code) => {
        process.off('exit', kill);
        resolve({ code, stdout: running.stdout, stderr: running.stderr });
      });
    }),
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      return running.ended;
    },
  };
  child.stdout.setEncoding('utf8').on('data', (text) => (running.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (running.stderr += text));
  child.stdin.on('error', () => {}).end(input);
  return running;
}

/** Starts the built command, as a user would. */
export function modwarden(args, options = {}) {
  // Tests reach only loopback, and parsing a machine's own CAs would take longer than the rest of Node's start.
  const env = { NODE_EXTRA_CA_CERTS: undefined, ...options.env };
  return start(process.execPath, [CLI, ...args], { ...options, env });
}
