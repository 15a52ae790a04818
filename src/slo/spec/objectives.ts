import { FieldError } from '../../api/field-error.ts';
import type { FieldPath } from '../../api/object.ts';
import { toJson } from '../../base/json.ts';
import type { SloSpec } from './kinds.ts';
import {
  atMost,
  decimal,
  numberAt,
  type Operator,
  OPERATORS,
  quoted,
  required,
  type Window,
  windowAt,
} from './values.ts';

type ObjectiveSpec = NonNullable<SloSpec['objectives']>[number];

const MAX_OBJECTIVES = 20;
const DEFAULT_PERIOD = '28d';

export interface Objective {
  /** Undefined for an SLO's only objective, so that its series have the same labels as osko's. */
  name?: string;
  path: FieldPath;
  target: number;
  /** The share that may be bad. */
  budget: number;
  /** The comparison that a good value of a thresholdMetric passes. */
  threshold?: { operator: Operator; value: number };
  /** Without a target, a slice counts by its share of good events. */
  slices?: { window: Window; target?: number };
}

export function readPeriod({ timeWindow: [written] = [] }: SloSpec): Window {
  const path = ['spec', 'timeWindow', 0];
  const isCalendar = Object.keys(written?.calendar ?? {}).length > 0;
  if (isCalendar || written?.isRolling === false)
    throw new FieldError(
      [...path, isCalendar ? 'calendar' : 'isRolling'],
      'calendar windows are not supported.',
      'Use a rolling one, with isRolling: true.',
      'unsupported',
    );
  return windowAt(written?.duration || DEFAULT_PERIOD, [...path, 'duration'], 300);
}

function readTarget({ target, targetPercent }: ObjectiveSpec, path: FieldPath): number {
  if (target !== undefined && targetPercent !== undefined)
    throw new FieldError([...path, 'targetPercent'], 'target is set too.', 'Keep one of them.');
  const [field, written, whole, example] =
    targetPercent === undefined
      ? ['target', target, 1, '0.999']
      : ['targetPercent', targetPercent, 100, '99.9'];
  const at = [...path, field];
  const share = decimal(numberAt(written, at, example) / whole);
  if (whole === 100 && share > 0 && share < 0.01)
    throw new FieldError(
      at,
      `${quoted(written)} is less than one percent.`,
      'Write it like 99.9, or as target.',
    );
  if (share >= 0 && share < 1) return share;
  const cause = share === 1 ? 'leaves no error budget' : `is outside 0..${whole}`;
  const remedy = `Write it like ${example}${whole === 1 && share > 1 ? ', or as targetPercent' : ''}.`;
  throw new FieldError(at, `${quoted(written)} ${cause}.`, remedy);
}

function readSlices(written: ObjectiveSpec, path: FieldPath, spec: SloSpec): Objective['slices'] {
  const { timeSliceWindow: length, timeSliceTarget } = written;
  const method = spec.budgetingMethod ?? 'Occurrences';
  if (method === 'Occurrences') return undefined;
  // OpenSLO takes a bare number as minutes.
  const inMinutes = /^"?\d+"?$/.test(toJson(length ?? '')) ? `${Number(length)}m` : length;
  const window = windowAt(inMinutes, [...path, 'timeSliceWindow']);
  if (window.seconds > readPeriod(spec).seconds)
    throw new FieldError([...path, 'timeSliceWindow'], 'a slice is longer than the period.', 'Shorten it.');
  if (method === 'RatioTimeslices') return { window };
  const target = numberAt(timeSliceTarget, [...path, 'timeSliceTarget'], '0.95');
  if (target > 0 && target <= 1) return { window, target };
  throw new FieldError([...path, 'timeSliceTarget'], `${target} is outside 0..1.`, 'Write it like 0.95.');
}

export function readObjectives(spec: SloSpec): Objective[] {
  const all = atMost(spec.objectives, MAX_OBJECTIVES, ['spec', 'objectives']);
  required(all[0], ['spec', 'objectives'], 'Add one, such as { target: 0.999 }.');
  const names = all.map(({ displayName }) => displayName ?? '');
  const byName = !names.includes('') && new Set(names).size === names.length;
  return all.map((written, index) => {
    const path = ['spec', 'objectives', index];
    const composite = (['indicator', 'indicatorRef', 'compositeWeight'] as const).find(
      // osko writes a weight of 0 into every objective.
      (key) => written[key] !== undefined && written[key] !== '0' && written[key] !== 0,
    );
    if (composite) {
      const message = 'composite SLOs are not supported.';
      throw new FieldError([...path, composite], message, 'Write one SLO for each indicator.', 'unsupported');
    }
    const target = readTarget(written, path);
    const { op, value } = written;
    return {
      name: all.length === 1 ? undefined : byName ? names[index] : `${index + 1}`,
      path,
      target,
      budget: decimal(1 - target),
      threshold:
        op && value !== undefined
          ? { operator: OPERATORS[op], value: numberAt(value, [...path, 'value'], '0.5') }
          : undefined,
      slices: readSlices(written, path, spec),
    };
  });
}
