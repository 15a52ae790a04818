import { describeRef } from '../api/describe.ts';
import { groupBy } from '../base/collections.ts';
import type { CommandSession } from '../modules/reader.ts';
import { type ClusterChoice, commandText, forCluster } from '../problems/command.ts';
import { table } from '../text/table.ts';
import { drawTree, type TreeNode } from '../text/tree.ts';
import { counted, firstFew, inert } from '../text/wording.ts';
import type {
  BlockedRemoval,
  Blocker,
  FleetReport,
  ModuleReport,
  RemedyStep,
  StatusReport,
} from './report.ts';

const SHOWN = 10;
const SEE_JSON = '-o json has them all';

/** Where the report was read. */
type ChosenCluster = Pick<CommandSession, 'namespace' | 'choice'>;

function moduleCells(module: ModuleReport): string[] {
  const { version = '-', mandatory, channel = mandatory ? '(mandatory)' : '-', state, pinned } = module;
  const pin = pinned === version ? 'pinned' : `pin: ${pinned}`;
  return [pinned === undefined ? version : `${version} (${pin})`, channel, state];
}

function finalizerNode(name: string): TreeNode {
  return { label: `finalizer ${name}` };
}

function blockerNode(blocker: Blocker): TreeNode {
  if (!blocker.terminating) return { label: describeRef(blocker) };
  return { label: `${describeRef(blocker)} (terminating)`, children: blocker.finalizers.map(finalizerNode) };
}

function tree({ defaultCr, finalizer, blockers }: BlockedRemoval): TreeNode[] {
  const leaves = [...new Set(blockers.map(({ kind }) => kind))].flatMap((kind) => {
    const ofKind = blockers.filter((blocker) => blocker.kind === kind);
    const more = ofKind.length > SHOWN ? [{ label: `and ${ofKind.length - SHOWN} more (${SEE_JSON})` }] : [];
    return [...ofKind.slice(0, SHOWN).map(blockerNode), ...more];
  });
  if (!defaultCr) return leaves;
  if (!defaultCr.terminating)
    return [{ label: `default CR ${describeRef(defaultCr)} (kept until these are gone)`, children: leaves }];
  const held = defaultCr.finalizers.map((name) => ({
    ...finalizerNode(name),
    children: name === finalizer ? leaves : [],
  }));
  return [
    { label: `default CR ${describeRef(defaultCr)} (terminating)`, children: held },
    ...(finalizer === undefined ? leaves : []),
  ];
}

function steps(title: string, all: readonly RemedyStep[]): string[] {
  if (all.length === 0) return [];
  const lines = all
    .slice(0, SHOWN)
    .flatMap(({ command, loses }, index) => [`  ${index + 1}. ${command}`, `     loses ${loses}`]);
  const more = all.length > SHOWN ? [`  and ${all.length - SHOWN} more commands (${SEE_JSON})`] : [];
  return ['', title, ...lines, ...more];
}

function details({ name, message, blocked }: ModuleReport): string[] {
  if (!blocked) return message ? ['', `${name}: ${message}`] : [];
  return [
    '',
    `${name}: its removal is blocked`,
    ...drawTree(tree(blocked)),
    ...blocked.causes.flatMap((cause) => ['', `Cause: ${cause}`]),
    ...steps('To finish the removal:', blocked.toRemove),
    ...steps('Or, to finish it and keep the claims:', blocked.toKeepVolumes),
    ...steps('Or, to keep them and the module:', blocked.toKeep),
  ];
}

function stateOf({ kyma }: StatusReport): string {
  return kyma?.state || 'not reconciled yet';
}

/** Each notice is a paragraph of its own. */
function page(lines: readonly string[], notices: readonly string[]): string {
  return `${[...lines, ...notices.flatMap((notice) => ['', notice])].map(inert).join('\n')}\n`;
}

function moduleLines({ runtime, modules }: StatusReport, module?: string): string[] {
  if (modules.length === 0)
    return [module === undefined ? 'No module is enabled.' : `Module "${module}" is not enabled.`];
  const rows = modules.map((known) => [known.name, ...moduleCells(known)]);
  const elsewhere = `The kubectl commands below are for the runtime, at ${runtime}. If they name no --context, switch to that cluster first.`;
  return [
    ...table([['MODULE', 'VERSION', 'CHANNEL', 'STATE'], ...rows]),
    ...(runtime && modules.some(({ blocked }) => blocked) ? ['', elsewhere] : []),
    ...modules.flatMap(details),
  ];
}

export function renderStatus(
  report: StatusReport,
  { namespace, choice }: ChosenCluster,
  module?: string,
): string {
  const { kyma, modules, problems, warnings = [] } = report;
  // A failure beside a blockage, such as an upgrade's, is shown only by the message.
  const failures = modules
    .filter(({ blocked, state }) => blocked && state === 'Error')
    .map(({ name, message }) => `${name}: ${message}`);
  const enable = commandText(['modwarden', 'enable'], choice);
  const lines = kyma
    ? [`Kyma ${kyma.namespace}/${kyma.name}: ${stateOf(report)}`, '', ...moduleLines(report, module)]
    : [`There is no Kyma in ${namespace}, so no module is enabled. To enable one: ${enable} <module>`];
  return page(lines, [...failures, ...problems, ...warnings.map((text) => `Warning: ${text}`)]);
}

function nameOf({ kyma }: StatusReport): string {
  return kyma?.name ?? '';
}

function overview(runtimes: readonly StatusReport[]): string[] {
  const rows = runtimes.map((runtime) => {
    const ready = runtime.modules.filter(({ state }) => state === 'Ready' || state === 'Unmanaged').length;
    return [nameOf(runtime), stateOf(runtime), `${ready}/${runtime.modules.length}`];
  });
  return table([['KYMA', 'STATE', 'MODULES READY'], ...rows]);
}

function ofModule(runtimes: readonly StatusReport[], module: string): string[] {
  const rows = runtimes.flatMap((runtime) =>
    runtime.modules.map((found) => [nameOf(runtime), ...moduleCells(found)]),
  );
  return rows.length === 0
    ? [`Module "${module}" is enabled in no runtime.`]
    : table([['KYMA', 'VERSION', 'CHANNEL', 'STATE'], ...rows]);
}

// One bad release says the same thing in every runtime, and is shown once.
function fleetNotices(runtimes: readonly StatusReport[], choice: ClusterChoice): string[] {
  const all = runtimes.flatMap((runtime) => {
    const ofModules = runtime.modules.flatMap(({ name, message }) =>
      message && !runtime.kyma?.outOfReach ? [`${name}: ${message}`] : [],
    );
    return [...runtime.problems, ...ofModules].map((text) => ({ text, kyma: nameOf(runtime) }));
  });
  return [...groupBy(all, ({ text }) => text)].map(([text, where]) => {
    // A command needs one runtime, so it is written for the first of them.
    const notice = forCluster(text, { ...choice, kyma: where[0].kyma });
    return `${firstFew(where.map(({ kyma }) => kyma))}: ${notice}`;
  });
}

export function renderFleet(
  report: FleetReport,
  { namespace, choice }: ChosenCluster,
  module?: string,
): string {
  const { runtimes, problems } = report;
  const states = [...groupBy(runtimes, stateOf)].map(([state, all]) => `${all.length} ${state}`).toSorted();
  const shown = fleetNotices(runtimes, choice);
  const lines = [
    `${counted(runtimes.length, 'runtime')} in ${namespace}: ${states.join(', ')}`,
    '',
    ...(module === undefined ? overview(runtimes) : ofModule(runtimes, module)),
  ];
  const hint = `To look into one: ${commandText(['modwarden', 'status'], choice)} --kyma <name>`;
  return page(lines, [...shown, ...problems, ...(shown.length === 0 ? [] : [hint])]);
}
