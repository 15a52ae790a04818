import { groupBy } from '../base/collections.ts';
import type { CommandSession } from '../modules/reader.ts';
import { commandText } from '../problems/command.ts';
import { table } from '../text/table.ts';
import { counted, firstFew, inert } from '../text/wording.ts';
import { moduleCells } from './render.ts';
import type { FleetReport, StatusReport } from './report.ts';

function nameOf({ kyma }: StatusReport): string {
  return kyma?.name ?? '';
}

function stateOf({ kyma }: StatusReport): string {
  return kyma?.state || 'not reconciled yet';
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
function notices(runtimes: readonly StatusReport[]): string[] {
  const all = runtimes.flatMap((runtime) => {
    const ofModules = runtime.modules.flatMap(({ name, message }) =>
      message && !runtime.kyma?.outOfReach ? [`${name}: ${message}`] : [],
    );
    return [...runtime.problems, ...ofModules].map((text) => ({ text, kyma: nameOf(runtime) }));
  });
  return [...groupBy(all, ({ text }) => text)].map(
    ([text, where]) => `${firstFew(where.map(({ kyma }) => kyma))}: ${text}`,
  );
}

export function renderFleet(
  { runtimes, problems }: FleetReport,
  { namespace, choice }: Pick<CommandSession, 'namespace' | 'choice'>,
  module?: string,
): string {
  const states = [...groupBy(runtimes, stateOf)].map(([state, all]) => `${all.length} ${state}`).toSorted();
  const shown = notices(runtimes);
  const lines = [
    `${counted(runtimes.length, 'runtime')} in ${namespace}: ${states.join(', ')}`,
    '',
    ...(module === undefined ? overview(runtimes) : ofModule(runtimes, module)),
    ...[...shown, ...problems].flatMap((line) => ['', line]),
    ...(shown.length === 0
      ? []
      : ['', `To look into one: ${commandText(['modwarden', 'status'], choice)} --kyma <name>`]),
  ];
  return `${lines.map(inert).join('\n')}\n`;
}
