import { describeRef } from '../api/describe.ts';
import type { CommandSession } from '../modules/reader.ts';
import { commandText } from '../problems/command.ts';
import { table } from '../text/table.ts';
import { inert } from '../text/wording.ts';
import type { BlockedRemoval, Blocker, ModuleReport, RemedyStep, StatusReport } from './report.ts';

const SHOWN = 10;
const SEE_JSON = '-o json has them all';

interface Node {
  label: string;
  children?: Node[];
}

export function moduleCells({
  version = '-',
  mandatory,
  channel = mandatory ? '(mandatory)' : '-',
  state,
  pinned,
}: ModuleReport): string[] {
  const pin = pinned === version ? 'pinned' : `pin: ${pinned}`;
  return [pinned === undefined ? version : `${version} (${pin})`, channel, state];
}

function draw(nodes: readonly Node[], indent: string = ''): string[] {
  return nodes.flatMap(({ label, children = [] }, index) => {
    const last = index === nodes.length - 1;
    return [`${indent}${last ? '└─' : '├─'} ${label}`, ...draw(children, indent + (last ? '   ' : '│  '))];
  });
}

function finalizerNode(name: string): Node {
  return { label: `finalizer ${name}` };
}

function blockerNode(blocker: Blocker): Node {
  if (!blocker.terminating) return { label: describeRef(blocker) };
  return { label: `${describeRef(blocker)} (terminating)`, children: blocker.finalizers.map(finalizerNode) };
}

function tree({ defaultCr, finalizer, blockers }: BlockedRemoval): Node[] {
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
  return [
    '',
    title,
    ...lines,
    ...(all.length > SHOWN ? [`  and ${all.length - SHOWN} more commands (${SEE_JSON})`] : []),
  ];
}

function details({ name, message, blocked }: ModuleReport): string[] {
  if (!blocked) return message ? ['', `${name}: ${message}`] : [];
  return [
    '',
    `${name}: its removal is blocked`,
    ...draw(tree(blocked)),
    ...blocked.causes.flatMap((cause) => ['', `Cause: ${cause}`]),
    ...steps('To finish the removal:', blocked.toRemove),
    ...steps('Or, to keep them and the module:', blocked.toKeep),
  ];
}

export function renderStatus(
  { kyma, runtime, modules, problems }: StatusReport,
  { namespace, choice }: Pick<CommandSession, 'namespace' | 'choice'>,
  module?: string,
): string {
  // A failure beside a blockage, such as an upgrade's, is shown only by the message.
  const failures = modules
    .filter(({ blocked, state }) => blocked && state === 'Error')
    .map(({ name, message }) => `${name}: ${message}`);
  const elsewhere =
    runtime && modules.some(({ blocked }) => blocked)
      ? [
          '',
          `The kubectl commands below are for the runtime, at ${runtime}. If they name no --context, switch to that cluster first.`,
        ]
      : [];
  const body =
    modules.length === 0
      ? [module === undefined ? 'No module is enabled.' : `Module "${module}" is not enabled.`]
      : [
          ...table([
            ['MODULE', 'VERSION', 'CHANNEL', 'STATE'],
            ...modules.map((known) => [known.name, ...moduleCells(known)]),
          ]),
          ...elsewhere,
          ...modules.flatMap(details),
        ];
  const lines = kyma
    ? [`Kyma ${kyma.namespace}/${kyma.name}: ${kyma.state || 'not reconciled yet'}`, '', ...body]
    : [
        `There is no Kyma in ${namespace}, so no module is enabled. To enable one: ${commandText(['modwarden', 'enable'], choice)} <module>`,
      ];
  const notices = [...failures, ...problems].flatMap((line) => ['', line]);
  return `${[...lines, ...notices].map(inert).join('\n')}\n`;
}
