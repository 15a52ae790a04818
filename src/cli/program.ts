// What all commands have in common: the help, the errors and the exit codes.
import { createRequire } from 'node:module';
import { basename } from 'node:path';
import { Command, CommanderError } from 'commander';
import { errorText, InputError } from '../problems/errors.ts';
import { clusterChoice } from './options.ts';
import { printable } from './output.ts';
import { refuseRepeatedFlags } from './repeated-flags.ts';

// A reader that has seen enough, such as head, is no error.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

const { version } = createRequire(import.meta.url)('modwarden/package.json') as { version: string };
const isPlugin = basename(process.argv[1] ?? '').startsWith('kubectl-');

export async function runProgram(commands: readonly Command[]): Promise<void> {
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

  for (const command of commands)
    program.addCommand(refuseRepeatedFlags(command.copyInheritedSettings(program)));

  try {
    await program.parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : 2);
    // Exits outright, since a start that failed half-way may have left a socket open.
    process.stderr.write(`modwarden: ${printable(errorText(error, clusterChoice(running.opts())))}\n`, () =>
      process.exit(error instanceof InputError ? 2 : 1),
    );
  }
}
