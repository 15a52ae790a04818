// `check` alone. The build joins it into a few files of its own, which load faster than the many that commands share.
import { checkCommand } from './commands/check.ts';
import { runProgram } from './program.ts';

await runProgram([checkCommand()]);
