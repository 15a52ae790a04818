// Changed fields as text, for `diff` and `plan`.
import type { FieldChange } from '../../apply/decide/field-changes.ts';
import { toJson } from '../../base/json.ts';
import type { Paint } from '../../text/colour.ts';
import { inert } from '../../text/wording.ts';

const LINES_SHOWN = 40;
const LINE_LENGTH = 200;

function valueLines(value: unknown): string[] {
  if (value === undefined) return [];
  const lines = (typeof value === 'string' && value !== '' ? value : toJson(value)).split('\n');
  return lines.map((line) => inert(line.length > LINE_LENGTH ? `${line.slice(0, LINE_LENGTH)} ...` : line));
}

const DONE = { add: 'added', change: 'changed', remove: 'removed' } as const;

export function fieldLines(fields: readonly FieldChange[], paint: Paint): string[] {
  const lines = fields.flatMap(({ path, action, before, after }, index) => {
    const values = [
      ...valueLines(before).map((line) => paint('red', `  - ${line}`)),
      ...valueLines(after).map((line) => paint('green', `  + ${line}`)),
    ];
    if (values.length === 0) return [`${inert(path)}: ${DONE[action]}`];
    return fields[index - 1]?.path === path ? values : [inert(path), ...values];
  });
  const more = `and ${lines.length - LINES_SHOWN} more lines (-o json has them all)`;
  return [...lines.slice(0, LINES_SHOWN), ...(lines.length > LINES_SHOWN ? [paint('faint', more)] : [])].map(
    (line) => `          ${line}`,
  );
}
