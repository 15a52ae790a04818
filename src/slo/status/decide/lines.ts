// `slo status` as a table.
import type { Colour, Paint } from '../../../text/colour.ts';
import { table } from '../../../text/table.ts';
import { oneLine } from '../../../text/wording.ts';
import { decimal } from '../../spec/values.ts';
import type { ObjectiveStatus } from './report.ts';

const BAR_LENGTH = 10;
const LOW_BUDGET = 0.25;
const NO_DATA = 'no data';

/** Prometheus gives 0.75 as a little more or less from one moment to the next, which must not change what is shown. */
function settled(value: number, digits: number = 5): number {
  return Number(value.toFixed(digits));
}

/** Rounded down, so that a missed target never looks met. */
function percent(share: number, digits: number): string {
  return `${Math.floor(settled(share * 100 * 10 ** digits, 3)) / 10 ** digits}%`;
}

function sliText({ sli, hasTraffic, target = 0 }: ObjectiveStatus): string {
  if (sli === undefined) return NO_DATA;
  const digitsOfTarget = `${decimal(target * 100)}`.split('.')[1]?.length ?? 0;
  return hasTraffic === false ? 'no traffic' : percent(sli, digitsOfTarget + 2);
}

function budgetText(left: number | undefined): string {
  if (left === undefined) return NO_DATA;
  const share = settled(left);
  const filled = Math.min(BAR_LENGTH, Math.max(share > 0 ? 1 : 0, Math.round(share * BAR_LENGTH)));
  return `${'█'.repeat(filled)}${'░'.repeat(BAR_LENGTH - filled)} ${percent(left, 0)}`;
}

function cellsOf(status: ObjectiveStatus): string[] {
  const { namespace, slo, objective, group, target, period, budgetRemaining, burnRate, alerts } = status;
  const parts = [objective ?? [], Object.entries(group).map(([key, value]) => `${key}=${value}`)].flat();
  const firing = alerts.map(({ name }) => name.replace(`${slo}_alert_`, ''));
  return [
    `${namespace}/${slo}`,
    oneLine(parts.join(' '), 80) || '-',
    target === undefined ? '-' : `${decimal(target * 100)}%`,
    period ?? '-',
    sliText(status),
    budgetText(budgetRemaining),
    ...[burnRate['5m'], burnRate['1h']].map((rate) =>
      rate === undefined ? NO_DATA : settled(rate).toFixed(1),
    ),
    firing.join(', ') || '-',
  ];
}

function colourOf({ budgetRemaining, burnRate, alerts }: ObjectiveStatus): Colour | undefined {
  const left = budgetRemaining && settled(budgetRemaining);
  if (alerts.length > 0 || (left ?? 1) <= 0) return 'red';
  return (left ?? 0) < LOW_BUDGET || burnRate['5m'] === undefined ? 'yellow' : undefined;
}

export function statusLines(objectives: readonly ObjectiveStatus[], paint: Paint): string[] {
  const heading = [
    'SLO',
    'OBJECTIVE',
    'TARGET',
    'PERIOD',
    'SLI',
    'BUDGET LEFT',
    'BURN 5M',
    'BURN 1H',
    'FIRING',
  ];
  const colours = [undefined, ...objectives.map(colourOf)];
  return table([heading, ...objectives.map(cellsOf)]).map((line, index) =>
    colours[index] ? paint(colours[index], line) : line,
  );
}
