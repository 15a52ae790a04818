import { setTimeout as sleep } from 'node:timers/promises';
import { Command, Option } from 'commander';
import { attempt, InputError } from '../api/errors.ts';
import { inert } from '../api/wording.ts';
import { pending, type Picture } from '../status/picture.ts';
import { addClusterOptions, type ClusterFlags, type Session, withCluster } from './connect.ts';
import { parseDuration } from './options.ts';
import { say } from './output.ts';

const POLL_MS = 250;

interface Flags extends ClusterFlags {
  output: 'text' | 'json';
  wait?: boolean;
  timeout: number;
}

/** A name that nothing knows would look like a module that is gone, and end a wait at once. */
async function checkName({ home }: Session, module: string, known: readonly string[]): Promise<void> {
  const offered = (await home.releaseMetas()).map(({ metadata }) => metadata.name);
  if ([...known, ...offered].includes(module)) return;
  const { didYouMean } = await import('../api/nearest.ts');
  throw new InputError(
    `neither the Kyma nor the catalogue has a module "${module}".${didYouMean(module, [...known, ...offered])}`,
  );
}

/** Gives whether it came about in time. A failed read is progress to report, not the end of the wait. */
async function wait(
  look: () => Promise<Picture>,
  module: string | undefined,
  timeoutMs: number,
): Promise<boolean> {
  const deadline = Date.now() + timeoutMs;
  for (let said: string[] = []; ; await sleep(POLL_MS)) {
    const picture = await attempt(look);
    const progress = picture.known ? pending(picture.value, module) : [picture.reason];
    if (progress.length === 0) return true;
    for (const line of progress.filter((news) => !said.includes(news))) say(inert(line));
    said = progress;
    if (Date.now() >= deadline) return false;
  }
}

async function problemsOf({ cluster, namespace }: Session, { kyma }: Picture): Promise<string[]> {
  const [{ probeWebhooks }, { isWebhookDown }] = await Promise.all([
    import('../../webhooks/probe.ts'),
    import('../apply/failure.ts'),
  ]);
  const probe = await probeWebhooks(cluster.client, namespace);
  if (isWebhookDown(probe))
    return [`Modwarden is down, so nothing moves on and the Kyma cannot be edited: ${probe}`];
  return kyma && !kyma.upToDate && !kyma.paused
    ? ['Modwarden has not yet seen the last change of the Kyma. If that lasts, see whether it runs.']
    : [];
}

async function status(session: Session, module: string | undefined, flags: Flags): Promise<void> {
  const [{ glance, inDepth }, { renderStatus }, { printableJson }] = await Promise.all([
    import('../status/observe.ts'),
    import('../status/render.ts'),
    import('../api/json.ts'),
  ]);
  const { home, cluster, namespace } = session;
  if (module !== undefined)
    await checkName(
      session,
      module,
      (await glance(home, undefined)).modules.map(({ name }) => name),
    );
  const inTime = !flags.wait || (await wait(() => glance(home, module), module, flags.timeout));

  const seen = await inDepth(await glance(home, module), home, cluster);
  const picture = { ...seen, problems: [...seen.problems, ...(await problemsOf(session, seen))] };
  process.stdout.write(
    flags.output === 'json' ? printableJson(picture) : renderStatus(picture, namespace, module),
  );
  if (inTime) return;
  say(`modwarden: gave up waiting after ${flags.timeout / 1000} s.`);
  process.exitCode = 1;
}

export function statusCommand(): Command {
  const command = new Command('status')
    .description('show the modules, and what blocks a removal and how to clear it')
    .argument('[module]', 'only this one')
    .addOption(new Option('-o, --output <format>', 'the format').choices(['text', 'json']).default('text'))
    .option('--wait', 'first wait until every module is Ready or gone, with progress on standard error')
    .addOption(
      new Option('--timeout <duration>', 'how long to wait before exiting 1')
        .default(300_000, '5m')
        .argParser(parseDuration),
    );
  return addClusterOptions(command)
    .addHelpText(
      'after',
      '\nExample:\n  modwarden disable keda && modwarden status keda --wait --timeout 10m',
    )
    .action((module: string | undefined, flags: Flags) =>
      withCluster(flags, (session) => status(session, module, flags)),
    );
}
