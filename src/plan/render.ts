import { describeRef } from '../api/describe.ts';
import { kindKey, type ObjectRef } from '../api/object.ts';
import { groupBy } from '../base/collections.ts';
import { fieldLines } from '../check/reports/fields.ts';
import { type Colour, painter } from '../text/colour.ts';
import { counted, firstFew, inert } from '../text/wording.ts';
import type { PlanReport } from './report.ts';

const SHOWN = 10;
const INDENT = ' '.repeat(10);

function title({ module, action, from, to }: PlanReport): string {
  if (action === 'disable') return `Disabling module "${module}"${from === undefined ? '' : ` ${from}`}`;
  return `${action === 'install' ? `Installing module "${module}":` : `Upgrading module "${module}" from ${from} to`} version ${to}`;
}

/** Many objects of one kind, such as pods, are cut short. */
function fewOfEachKind<T extends ObjectRef>(items: readonly T[], lines: (item: T) => string[]): string[] {
  return [...groupBy(items, kindKey).values()].flatMap((group) => [
    ...group.slice(0, SHOWN).flatMap(lines),
    ...(group.length > SHOWN ? [`${INDENT}and ${group.length - SHOWN} more (-o json has them all)`] : []),
  ]);
}

function verdictLine({ verdict, action, blockers }: PlanReport): string {
  if (verdict === 'go') return 'It would go ahead.';
  if (verdict === 'held') return 'It would be held, and none of this would be done.';
  const until = `until the ${blockers.length === 1 ? 'blocker is' : 'blockers are'} gone`;
  return action === 'disable'
    ? `It would be blocked ${until}.`
    : `It would be applied, and the rest of its pruning blocked ${until}.`;
}

export function renderPlan(report: PlanReport, inColour: boolean): string {
  const { add, change, retain, blockers, holds, notes, verdict } = report;
  const paint = painter(inColour);
  const head = (colour: Colour, word: string, ref: ObjectRef, rest: string = ''): string =>
    `${paint(colour, word.padEnd(8))}${inert(describeRef(ref) + rest)}`;
  const [collected, deleted] = [true, false].map((wanted) =>
    report.delete.filter((item) => Boolean(item.collectedAfter) === wanted),
  );
  const tally = [
    `${add.length} to add`,
    `${change.length} to change`,
    `${report.delete.length} to delete`,
    `${retain.length} retained`,
  ];
  const sections = [
    [inert(title(report))],
    change.flatMap((item) => [
      head('yellow', item.replace ? 'replace' : 'change', item),
      ...fieldLines(item.fields ?? [], paint),
    ]),
    add.flatMap((item) => [head('green', 'add', item), ...fieldLines(item.fields ?? [], paint)]),
    [
      ...(deleted ?? []).map((item) =>
        head('red', 'delete', item, item.replace ? ', to create it again' : ''),
      ),
      ...fewOfEachKind(collected ?? [], (item) => [
        head(
          'red',
          'delete',
          item,
          `, collected after ${firstFew((item.collectedAfter ?? []).map(describeRef))}`,
        ),
      ]),
    ],
    retain.flatMap((item) => [
      head('cyan', 'retain', item, `, because ${item.reason}`),
      inert(`${INDENT}To delete it, with all that it holds: ${item.command}`),
    ]),
    fewOfEachKind(blockers, (item) => [head('yellow', 'blocker', item, `: ${item.reason}`)]),
    [
      ...holds.map((hold) => `${paint('red', 'held:')} ${inert(hold)}`),
      ...notes.map((note) => paint('faint', `note: ${inert(note)}`)),
    ],
    [
      `${tally.join(', ')}, ${counted(blockers.length, 'blocker')}. ${paint(verdict === 'go' ? 'green' : 'red', verdictLine(report))}`,
    ],
  ];
  return `${sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}
