import { Command, Option } from 'commander';
import { decodeModuleReleaseMeta, type Kyma, type ModuleReleaseMeta } from '../../api/kinds.ts';
import { templateName } from '../../api/names.ts';
import { printableJson } from '../../base/json.ts';
import { mapParallel } from '../../base/map-parallel.ts';
import { isWithdrawn } from '../../catalogue/rollout.ts';
import { isStepDown } from '../../catalogue/versions.ts';
import { findTarget } from '../../fleet/kyma-target.ts';
import type { CommandSession } from '../../modules/reader.ts';
import type { RolloutState } from '../../modules/rollout/decide/progress.ts';
import { commandText } from '../../problems/command.ts';
import { InputError } from '../../problems/errors.ts';
import {
  chooseStage,
  chooseVersion,
  leftBehind,
  type VersionChoice,
  wayBack,
  withApprovals,
  withPause,
  withVersionUndone,
} from '../../publish/decide/rollout-edits.ts';
import { ClusterEditor } from '../../publish/editor.ts';
import {
  hasStopped,
  pendingStages,
  renderRollouts,
  type RolloutReport,
  rolloutReport,
} from '../../status/rollout.ts';
import { didYouMean } from '../../text/nearest.ts';
import { withCluster } from '../connect.ts';
import {
  addClusterOptions,
  type ClusterFlags,
  formatOption,
  parseChannel,
  parseDuration,
  parseModuleName,
  parseVersion,
} from '../options.ts';
import { print, say } from '../output.ts';
import { waitFor } from './status.ts';

interface Flags extends ClusterFlags, VersionChoice {
  output: 'text' | 'json';
  wait?: boolean;
  timeout: number;
  stage?: string;
  to?: string;
}

interface Subject {
  session: CommandSession;
  module: string;
  isFleet: boolean;
  flags: Flags;
}

async function readMeta({ session: { lifecycle }, module }: Subject): Promise<ModuleReleaseMeta> {
  const meta = await lifecycle.releaseMeta(module);
  if (meta) return decodeModuleReleaseMeta(meta);
  const known = (await lifecycle.releaseMetas()).map(({ metadata }) => metadata.name);
  throw new InputError(`the catalogue has no module "${module}".${didYouMean(module, known)}`);
}

function reportOf(
  { session, isFleet }: Subject,
  meta: ModuleReleaseMeta,
  kymas: readonly Kyma[],
): RolloutReport {
  // A single cluster has no stages.
  const staged = isFleet ? meta : { ...meta, spec: meta.spec && { ...meta.spec, rollout: undefined } };
  return rolloutReport(staged, kymas, Date.now(), session.choice);
}

async function showStatus(subject: Subject): Promise<void> {
  const { session, module, isFleet, flags } = subject;
  const { mandatory, rollout } = (await readMeta(subject)).spec ?? {};
  if (mandatory && !(rollout && isFleet)) {
    const command = ['modwarden', 'status'] as const;
    throw new InputError(
      `module "${module}" is mandatory and has no stages, so no Kyma reports its version.`,
      { remedy: 'See', command },
    );
  }
  const look = async (): Promise<RolloutReport> => {
    const report = reportOf(subject, await readMeta(subject), await session.lifecycle.kymas());
    if (flags.version === undefined && flags.channel === undefined) return report;
    const only = chooseVersion(await readMeta(subject), flags, []);
    return { ...report, rollouts: report.rollouts.filter(({ version }) => version === only) };
  };
  let report = await look();
  const pending = async (): Promise<string[]> =>
    hasStopped((report = await look())) ? [] : pendingStages(report);
  const inTime = !flags.wait || (await waitFor({ pollMs: 1000, pending }, flags.timeout));
  process.stdout.write(flags.output === 'json' ? printableJson(report) : renderRollouts(report));
  if (!inTime) say(`modwarden: gave up waiting after ${flags.timeout / 1000} s.`);
  if (!inTime || hasStopped(report)) process.exitCode = 1;
}

async function edit(
  { session, module }: Subject,
  change: (meta: ModuleReleaseMeta) => ModuleReleaseMeta,
): Promise<boolean> {
  const editor = new ClusterEditor(session.cluster.client, session.lifecycle, (warning) =>
    say(`Warning: ${warning}`),
  );
  return editor.editReleaseMeta(module, (meta) => meta && change(meta));
}

async function versionMeant(
  subject: Subject,
  meta: ModuleReleaseMeta,
  isLikely: (state: RolloutState) => boolean,
): Promise<string> {
  const { rollouts } = reportOf(subject, meta, await subject.session.lifecycle.kymas());
  const likely = rollouts.filter(({ state }) => isLikely(state)).map(({ version }) => version);
  return chooseVersion(meta, subject.flags, likely);
}

function needsFleet({ isFleet }: Subject): void {
  if (!isFleet)
    throw new InputError(
      'stages are for a control plane, and this cluster has no runtimes. To keep a module at its version, pin it.',
    );
}

function toFollow({ session, module }: Subject): string {
  return `To follow it: ${commandText(['modwarden', 'rollout', 'status', module, '--wait'], session.choice)}`;
}

async function approve(subject: Subject): Promise<void> {
  needsFleet(subject);
  const meta = await readMeta(subject);
  const version = await versionMeant(subject, meta, (state) => state !== 'Complete');
  const stage = chooseStage(meta, version, subject.flags.stage);
  if (stage === undefined) return print(`${subject.module} ${version} is approved already.`);
  await edit(subject, (now) => {
    // The channel may have moved meanwhile, and what was approved is this version.
    chooseVersion(now, { version }, []);
    return chooseStage(now, version, stage) ? withApprovals(now, [{ stage, version }]) : now;
  });
  return print(`${subject.module} ${version} is approved for stage ${stage}. ${toFollow(subject)}`);
}

async function setPaused(subject: Subject, paused: boolean): Promise<void> {
  if (paused) needsFleet(subject);
  await readMeta(subject);
  const changed = await edit(subject, (meta) => withPause(meta, paused));
  const rollout = `the rollout of ${subject.module}`;
  if (!changed) return print(`${rollout} is ${paused ? 'paused already' : 'not paused'}.`);
  return print(
    paused
      ? `${rollout} is paused. Runtimes that have begun go on, and no other begins.`
      : `${rollout} is resumed. ${toFollow(subject)}`,
  );
}

/** For a version that the channels have left already. */
async function withdraw(subject: Subject, version: string): Promise<void> {
  if (subject.flags.to !== undefined)
    throw new InputError(`no channel offers ${version}, so none can be moved. Leave --to out.`);
  await edit(subject, (now) => withVersionUndone(now, version, new Map()));
  return print(`${subject.module} ${version} is withdrawn. ${toFollow(subject)}`);
}

async function undo(subject: Subject): Promise<void> {
  const { session, module, flags } = subject;
  const meta = await readMeta(subject);
  if (isWithdrawn(meta, flags.version) && flags.to === undefined)
    return print(`${module} ${flags.version} is withdrawn already.`);
  const manifests = await session.lifecycle.manifests();
  const left = leftBehind(meta, manifests);
  if (flags.version !== undefined && left.includes(flags.version)) return withdraw(subject, flags.version);
  if (left.length > 0 && (flags.version ?? flags.channel) === undefined)
    throw new InputError(
      `some clusters still have ${module} ${left.join(' or ')}, which no channel offers any more. Say which version to take back, such as --version ${left[0]}.`,
    );
  // A good version is not Complete either while one runtime installs it, or is in trouble.
  const version = await versionMeant(subject, meta, (state) => state === 'Halted');
  // Run twice, it would otherwise take back the good version too.
  const undone = meta.spec?.withdrawn?.at(-1);
  if (flags.version === undefined && isStepDown(undone, version))
    throw new InputError(
      `${module} has gone back from ${undone} to ${version} already. To withdraw that too, give --version ${version}.`,
    );
  const back = wayBack(meta, version, manifests, flags.to);
  const earlier = new Set(back.values());
  await mapParallel([...earlier], async (to) => {
    if (!(await session.lifecycle.template(templateName(module, to))))
      throw new InputError(
        `the catalogue has no ModuleTemplate ${templateName(module, to)}. Publish it again, or give another version as --to.`,
      );
  });
  await edit(subject, (now) => withVersionUndone(now, version, back));
  const offers = earlier.size === 1 ? [...earlier] : [...back].map(([channel, to]) => `${to} on ${channel}`);
  const follow = meta.spec?.mandatory && !meta.spec.rollout ? '' : ` ${toFollow(subject)}`;
  return print(`${module} ${version} is withdrawn. Offered again: ${offers.join(', ')}.${follow}`);
}

function verb(
  name: string,
  description: string,
  act: (subject: Subject) => Promise<void>,
  ...options: Option[]
): Command {
  const command = new Command(name)
    .description(description)
    .argument('<module>', 'its name in the catalogue', parseModuleName);
  for (const option of options) command.addOption(option);
  return addClusterOptions(command).action((module: string, flags: Flags) =>
    withCluster(flags, async (session) => {
      const target = await findTarget(session);
      if (target.is === 'here' && target.session !== session)
        throw new InputError(
          "this cluster is a runtime, and its catalogue is a copy. Run this with the control plane's kubeconfig.",
        );
      return act({ session, module, flags, isFleet: target.is === 'fleet' });
    }),
  );
}

function whichVersion(): Option[] {
  return [
    new Option('--version <version>', 'which version, where the channels offer several').argParser(
      parseVersion,
    ),
    new Option('--channel <name>', 'the version that this channel offers').argParser(parseChannel),
  ];
}

const HELP = `
Examples:
  modwarden rollout status keda --wait
  modwarden rollout approve keda --stage prod
  modwarden rollout undo keda`;

export function rolloutCommand(): Command {
  const ofStatus = [
    formatOption(),
    new Option('--wait', 'first wait until it is complete or halted, with progress on standard error'),
    new Option('--timeout <duration>', 'how long to wait before exiting 1')
      .default(3_600_000, '1h')
      .argParser(parseDuration),
  ];
  const stage = new Option('--stage <name>', 'the stage (default: the first that has no approval yet)');
  const to = new Option(
    '--to <version>',
    'the version to go back to (default: the last that was Ready)',
  ).argParser(parseVersion);
  return new Command('rollout')
    .description('follow and steer a release through the stages of a fleet, or take it back')
    .addCommand(
      verb(
        'status',
        'show each stage, and who has failed; exits 1 where it is halted',
        showStatus,
        ...whichVersion(),
        ...ofStatus,
      ),
    )
    .addCommand(verb('approve', 'let one stage have one version', approve, ...whichVersion(), stage))
    .addCommand(verb('pause', 'keep runtimes from beginning', (subject) => setPaused(subject, true)))
    .addCommand(verb('resume', 'end a pause', (subject) => setPaused(subject, false)))
    .addCommand(verb('undo', 'withdraw a version, and move its channels back', undo, ...whichVersion(), to))
    .addHelpText('after', HELP);
}
