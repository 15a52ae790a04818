// Tells the main story in a sandbox, with real kubectl. Every line of output is the command's own.
import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import express from 'express';
import { interruption } from '../src/cli/signals.ts';
import { close, listen } from '../src/controller/listen.ts';
import { messageOf } from '../src/problems/errors.ts';

const root = fileURLToPath(new URL('..', import.meta.url));
const cli = join(root, 'dist/src/cli/main.js');
const folder = mkdtempSync(join(tmpdir(), 'modwarden-demo-'));
const children: { child: ChildProcessByStdio<null, Readable, null>; ended: Promise<unknown> }[] = [];
const { signal } = interruption();
let exports = '';

function print(line: string, style?: number): void {
  console.log(style !== undefined && process.stdout.isTTY ? `\u001B[${style}m${line}\u001B[0m` : line);
}

function tell(narration: string): void {
  print(`\n# ${narration}`, 1);
}

function start(script: string): (typeof children)[number] {
  const child = spawn('sh', ['-c', exports + script], {
    cwd: folder,
    stdio: ['ignore', 'pipe', 'inherit'],
    signal,
  });
  const started = {
    child,
    ended: new Promise((resolve) => child.on('error', () => {}).on('close', resolve)),
  };
  children.push(started);
  return started;
}

/** Stops the demo where a command does not end as the story says. */
async function run(command: string, expected: 'succeeds' | 'fails' = 'succeeds'): Promise<void> {
  print(`$ ${command}`, 36);
  const { child, ended } = start(`exec 2>&1\nmodwarden() { node "${cli}" "$@"; }\n${command}`);
  const output = (await text(child.stdout)).trimEnd();
  if (output !== '') print(output);
  if (((await ended) === 0) !== (expected === 'succeeds'))
    throw new Error(`the story says that this command ${expected}`);
}

async function startSandbox(): Promise<void> {
  print('$ modwarden sandbox --protect', 36);
  const { child, ended } = start(`exec node "${cli}" sandbox --protect`);
  const lines = createInterface({ input: child.stdout }).on('line', (line) => {
    print(line);
    exports += `${line}\n`;
  });
  await Promise.race([once(lines, 'line'), ended]);
  if (exports === '') throw new Error('the sandbox did not start');
}

function startManager(): void {
  const args =
    'guard --cr Broker.example.modwarden.dev/default --finalizer example.modwarden.dev/broker --watch Queue.example.modwarden.dev';
  print(`$ modwarden ${args} &`, 36);
  start(`exec node "${cli}" ${args}`).child.stdout.resume();
}

const DISABLE = `kubectl patch kyma default --type=merge -p '{"spec":{"modules":[]}}'`;
const AWAIT_READY = 'kubectl wait kyma default --for=condition=Ready';

async function plainOperator(): Promise<void> {
  tell('Someone installs an operator with kubectl, and a team makes a Ledger.');
  await run('kubectl apply -f ledger-operator.yaml');
  await run('kubectl wait crd ledgers.books.example.com --for=condition=Established');
  await run('kubectl apply -f ledger.yaml');

  tell('Modwarden works out which workload serves which objects. That takes no label and no settings.');
  await run('modwarden scan');
  // The API server takes up a changed webhook configuration a moment later. The Deployment is found last.
  await start(
    'for try in $(seq 100); do kubectl delete deployment ledger-operator -n default --dry-run=server >/dev/null 2>&1 || break; sleep 0.1; done',
  ).ended;

  tell('Deleting the operator would take the Ledger with it, so that is refused.');
  await run('kubectl delete -f ledger-operator.yaml', 'fails');

  tell('Once the Ledger is gone, the same command passes.');
  await run('kubectl delete -f ledger.yaml');
  await run('kubectl delete -f ledger-operator.yaml');
}

async function story(): Promise<void> {
  tell('A throwaway cluster with Modwarden on it.');
  await startSandbox();
  await plainOperator();

  tell(
    'Modwarden can also install operators itself. The catalogue offers the module "broker". Listing it in the Kyma enables it.',
  );
  await run('kubectl apply -f catalogue.yaml -f kyma.yaml');
  await run(AWAIT_READY);
  await run('kubectl get manifests');

  tell("No pods run here, so we run the module's manager ourselves. Its default CR has its finalizer.");
  startManager();
  await run(`kubectl get broker default -n kyma-system -o jsonpath='{.metadata.finalizers}'`);

  tell('A team makes a Queue. Later, an admin who knows nothing of it disables the module.');
  await run('kubectl apply -f queue.yaml');
  await run(DISABLE);
  await run(`kubectl wait kyma default --for=jsonpath='{.status.state}'=Warning`);

  tell('The Queue is safe, and status says what the removal waits for.');
  await run('modwarden status');

  tell('Kubernetes cannot undo the deletion of the default CR, so enabling the module again is denied.');
  await run('kubectl apply -f kyma.yaml', 'fails');

  tell('A patch release comes out. The manager gets it, blocked or not.');
  await run(
    `kubectl patch mrm broker --type=merge -p '{"spec":{"channels":[{"channel":"regular","version":"1.0.1"}]}}'`,
  );
  await run(
    `kubectl wait deployment broker-manager -n kyma-system --for=jsonpath='{.spec.template.spec.containers[0].image}'=example.com/broker-manager:1.0.1`,
  );
  await run('kubectl get manifests');

  tell('The team deletes its Queue. The manager releases its finalizer, and the removal finishes.');
  await run('kubectl delete queue orders -n shop');
  await run(AWAIT_READY);
  await run('kubectl get manifests,deployments -A');
  await run('kubectl get crd brokers.example.modwarden.dev queues.example.modwarden.dev', 'fails');

  tell('Enabling works again.');
  await run('kubectl apply -f kyma.yaml');
  await run(AWAIT_READY);
  await run('modwarden status');
  tell('That is all. For a sandbox of your own: make sandbox');
}

for (const example of ['ledger', 'broker'])
  cpSync(join(root, 'manifests/examples', example), folder, { recursive: true });
const files = createServer(express().use(express.static(folder)));
try {
  const port = await listen(files, { host: '127.0.0.1', port: 0 });
  const catalogue = join(folder, 'catalogue.yaml');
  writeFileSync(catalogue, readFileSync(catalogue, 'utf8').replaceAll(':8000', `:${port}`));
  await story();
} catch (error) {
  if (!signal.aborted) console.error(`The demo stopped: ${messageOf(error)}`);
  process.exitCode = 1;
} finally {
  for (const { child } of children) child.kill();
  await Promise.all([...children.map(({ ended }) => ended), close(files)]);
  rmSync(folder, { recursive: true });
}
