#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { InputError, messageOf } from '../api/errors.ts';
import { checkCommand } from './check.ts';
import { disableCommand } from './disable.ts';
import { enableCommand } from './enable.ts';
import { guardCommand } from './guard.ts';
import { printable } from './output.ts';
import { publishCommand } from './publish.ts';
import { sandboxCommand } from './sandbox.ts';
import { serveCommand } from './serve.ts';
import { statusCommand } from './status.ts';

const COMMANDS = [
  serveCommand,
  sandboxCommand,
  checkCommand,
  statusCommand,
  publishCommand,
  enableCommand,
  disableCommand,
  guardCommand,
];

// A reader that has seen enough, such as head, is no error.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

const program = new Command('modwarden')
  .description("Install, upgrade and remove Kubernetes operators without stranding anyone's data.")
  .showHelpAfterError('Add --help for usage.')
  .exitOverride();

// Each command imports what it runs only when it runs, so that none pays for another's dependencies.
for (const command of COMMANDS.map((make) => make())) {
  program.addCommand(command.copyInheritedSettings(program));
}

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : 2);
  // Exits outright, since a start that failed half-way may have left a socket open.
  process.stderr.write(`modwarden: ${printable(messageOf(error))}\n`, () =>
    process.exit(error instanceof InputError ? 2 : 1),
  );
}
