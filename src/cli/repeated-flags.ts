import type { Command } from 'commander';
import { InputError } from '../problems/errors.ts';
import { say } from './output.ts';

/**
 * commander keeps only the last value of a flag that is given twice. Here that is an error, unless the flag collects
 * its values. A server only warns: its arguments may be a default with an override after it, and it must still start.
 */
export function refuseRepeatedFlags(command: Command): Command {
  for (const option of command.options.filter(({ required }) => required)) {
    let first: string | undefined;
    command.on(`option:${option.name()}`, (text: string) => {
      first ??= text;
      if (first === text || Array.isArray(command.getOptionValue(option.attributeName()))) return;
      if (command.name() !== 'serve')
        throw new InputError(`${option.long} is given twice, and takes one value. Keep one.`);
      say(`Warning: ${option.long} is given twice, and the last counts.`);
    });
  }
  for (const inner of command.commands) refuseRepeatedFlags(inner.copyInheritedSettings(command));
  return command;
}
