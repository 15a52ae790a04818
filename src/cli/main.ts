#!/usr/bin/env node
import { createRequire } from 'node:module';
import { basename } from 'node:path';
import { Command, CommanderError } from 'commander';
import { errorText, InputError } from '../problems/errors.ts';
import { clusterChoice } from './options.ts';
import { printable } from './output.ts';
import { refuseRepeatedFlags } from './repeated-flags.ts';

const COMMANDS: Record<string, () => Promise<Command>> = {
  scan: async () => (await import('./commands/scan.ts')).scanCommand(),
  serve: async () => (await import('./commands/serve.ts')).serveCommand(),
  manifests: async () => (await import('./commands/manifests.ts')).manifestsCommand(),
  uninstall: async () => (await import('./commands/uninstall.ts')).uninstallCommand(),
  sandbox: async () => (await import('./commands/sandbox.ts')).sandboxCommand(),
  check: async () => (await import('./commands/check.ts')).checkCommand(),
  diff: async () => (await import('./commands/diff.ts')).diffCommand(),
  status: async () => (await import('./commands/status.ts')).statusCommand(),
  list: async () => (await import('./commands/list.ts')).listCommand(),
  history: async () => (await import('./commands/history.ts')).historyCommand(),
  plan: async () => (await import('./commands/plan.ts')).planCommand(),
  publish: async () => (await import('./commands/publish.ts')).publishCommand(),
  adopt: async () => (await import('./commands/adopt.ts')).adoptCommand(),
  enable: async () => (await import('./commands/enable.ts')).enableCommand(),
  disable: async () => (await import('./commands/disable.ts')).disableCommand(),
  rollout: async () => (await import('./commands/rollout.ts')).rolloutCommand(),
  migrate: async () => (await import('./commands/migrate.ts')).migrateCommand(),
  'keep-crds': async () => (await import('./commands/keep-crds.ts')).keepCrdsCommand(),
  slo: async () => (await import('./commands/slo.ts')).sloCommand(),
  guard: async () => (await import('./commands/guard.ts')).guardCommand(),
};

// A reader that has seen enough, such as head, is no error.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

const { version } = createRequire(import.meta.url)('modwarden/package.json') as { version: string };
const isPlugin = basename(process.argv[1] ?? '').startsWith('kubectl-');

const program = new Command(isPlugin ? 'kubectl modwarden' : 'modwarden')
  .description("Install, upgrade and remove Kubernetes operators without stranding anyone's data.")
  .version(version)
  // After a command's name, --version is a module's.
  .enablePositionalOptions()
  .addHelpText(
    'after',
    '\nExamples:\n  modwarden scan              # the operators of your cluster, and what puts their data at risk\n  modwarden sandbox           # a throwaway cluster to try things on\n  modwarden status --help',
  )
  .showHelpAfterError('Add --help for usage.')
  .exitOverride();
let running = program;
program.hook('preAction', (_program, command) => void (running = command));

// Only the command that was named is loaded, because `check` must start quickly.
const named = Object.entries(COMMANDS).filter(([name]) => name === process.argv[2]);
for (const [, load] of named.length > 0 ? named : Object.entries(COMMANDS)) {
  program.addCommand(refuseRepeatedFlags((await load()).copyInheritedSettings(program)));
}

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : 2);
  // Exits outright, since a start that failed half-way may have left a socket open.
  process.stderr.write(`modwarden: ${printable(errorText(error, clusterChoice(running.opts())))}\n`, () =>
    process.exit(error instanceof InputError ? 2 : 1),
  );
}
