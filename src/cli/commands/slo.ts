import { Command } from 'commander';
import { renderCommand } from '../slo/render.ts';
import { sloStatusCommand } from '../slo/status.ts';

export function sloCommand(): Command {
  return new Command('slo')
    .description('make Prometheus rules of OpenSLO files, and show what is left of each error budget')
    .addCommand(renderCommand())
    .addCommand(sloStatusCommand())
    .addHelpText('after', '\nExamples:\n  modwarden slo render slos/\n  modwarden slo status');
}
