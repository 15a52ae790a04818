import { setTimeout as sleep } from 'node:timers/promises';
import { Command, Option } from 'commander';
import { printableJson } from '../../base/json.ts';
import { findTarget } from '../../fleet/kyma-target.ts';
import type { CommandSession } from '../../modules/reader.ts';
import { attempt, InputError } from '../../problems/errors.ts';
import { type StatusView, viewOf } from '../../status/views.ts';
import { didYouMean } from '../../text/nearest.ts';
import { inert } from '../../text/wording.ts';
import { withCluster } from '../connect.ts';
import { userKubeconfigs } from '../environment.ts';
import { addClusterOptions, type ClusterFlags, formatOption, kymaOption, parseDuration } from '../options.ts';
import { say } from '../output.ts';

interface Flags extends ClusterFlags {
  output: 'text' | 'json';
  wait?: boolean;
  timeout: number;
}

/** A name that nothing knows would look like a module that is gone, and end a wait at once. */
async function checkName({ lifecycle }: CommandSession, view: StatusView, module: string): Promise<void> {
  const enabled = await view.modules();
  const known = [...enabled, ...(await lifecycle.releaseMetas()).map(({ metadata }) => metadata.name)];
  if (known.includes(module)) return;
  const hint = didYouMean(module, known);
  throw new InputError(`neither the Kyma nor the catalogue has a module "${module}".${hint}`);
}

/** Gives whether everything settled in time. A failed read is reported, and the wait goes on. */
export async function waitFor(
  view: Pick<StatusView, 'pollMs' | 'pending'>,
  timeoutMs: number,
): Promise<boolean> {
  const deadline = Date.now() + timeoutMs;
  for (let said: string[] = []; ; await sleep(view.pollMs)) {
    const pending = await attempt(() => view.pending());
    const progress = pending.known ? pending.value : [pending.reason];
    if (progress.length === 0) return true;
    for (const line of progress.filter((news) => !said.includes(news))) say(inert(line));
    said = progress;
    if (Date.now() >= deadline) return false;
  }
}

async function status(session: CommandSession, module: string | undefined, flags: Flags): Promise<void> {
  const target = await findTarget(session);
  const view = viewOf(session, target, module, userKubeconfigs(flags) ?? []);
  if (module !== undefined) await checkName(target.is === 'here' ? target.session : session, view, module);
  const inTime = !flags.wait || (await waitFor(view, flags.timeout));

  const { json, text } = await view.report();
  process.stdout.write(flags.output === 'json' ? printableJson(json) : text);
  if (inTime) return;
  say(`modwarden: gave up waiting after ${flags.timeout / 1000} s.`);
  process.exitCode = 1;
}

export function statusCommand(): Command {
  const timeout = new Option('--timeout <duration>', 'how long to wait before exiting 1');
  const command = new Command('status')
    .description('show the modules, and what blocks a removal and how to clear it')
    .argument('[module]', 'only this one')
    .addOption(formatOption())
    .addOption(kymaOption())
    .option('--wait', 'first wait until every module is Ready or gone, with progress on standard error')
    .addOption(timeout.default(300_000, '5m').argParser(parseDuration));
  return addClusterOptions(command)
    .addHelpText(
      'after',
      '\nOn a control plane it shows the whole fleet.\n\nExamples:\n  modwarden disable keda && modwarden status keda --wait --timeout 10m\n  modwarden status --kyma eu-1',
    )
    .action((module: string | undefined, flags: Flags) =>
      withCluster(flags, (session) => status(session, module, flags)),
    );
}
