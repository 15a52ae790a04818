// What an SLO's labels and annotations ask for.
import { distance } from 'fastest-levenshtein';
import { FieldError } from '../../api/field-error.ts';
import { SLO_ANNOTATION, SERIES_LABEL_PREFIX } from '../../api/names.ts';
import type { KubeObject } from '../../api/object.ts';
import { atMost, quoted, type Window, windowAt } from './values.ts';

// For each alerting tool, the severities of the four burn-rate alerts, most urgent first.
const SEVERITIES = new Map([
  ['', ['page', 'page', 'ticket', 'ticket']],
  ['opsgenie', ['P1', 'P2', 'P3', 'P4']],
  ['pagerduty', ['SEV_1', 'SEV_2', 'SEV_3', 'SEV_4']],
  ['custom', ['critical', 'high', 'medium', 'low']],
]);

// The rules select each other's series by these labels. `service` is not listed, because osko lets users replace it.
const RESERVED = /^(__.*|namespace|slo_name|sli_name|window|objective|alertname|alert_policy)$/;

// A label to group by gets the prefix exported_ where the series or the alerts have one of that name already.
const SET_BY_RULES = /^(service|severity|(long|short)_window|notification_targets|group_by|alertstate)$/;
const MAX_GROUP_LABELS = 5;

// A slip in the name of one of these is refused, since it would turn alerts off or send the rules elsewhere.
const ANNOTATIONS = [
  SLO_ANNOTATION.datasource,
  SLO_ANNOTATION.magicAlerting,
  SLO_ANNOTATION.alertingTool,
  SLO_ANNOTATION.baseWindow,
];

export interface GroupLabel {
  /** On the user's series. */
  source: string;
  /** On the recorded ones. */
  name: string;
}

export interface SloOptions {
  labels: Record<string, string>;
  baseWindow: Window;
  /** Undefined if the burn-rate alerts are not turned on. */
  severities?: string[];
  /** Undefined if that alert is turned off. */
  noDataSeverity?: string;
  /** The fewest events in its window for an alert to fire. */
  minEvents?: number;
  groupBy: GroupLabel[];
}

export const annotationPath = (key: string): string[] => ['metadata', 'annotations', key];

function readLabelName(key: string): string {
  const [name, path] = [key.slice(SERIES_LABEL_PREFIX.length), ['metadata', 'labels', key]];
  if (!/^[a-zA-Z_]\w*$/.test(name)) {
    const message = `${quoted(name)} is not a valid Prometheus label name.`;
    throw new FieldError(path, message, 'Use letters, digits and underscores.');
  }
  if (!RESERVED.test(name)) return name;
  throw new FieldError(path, `the rules set the label ${name} themselves.`, 'Choose another name.');
}

function readLabels(labels: Record<string, string>): Record<string, string> {
  const chosen = Object.entries(labels).filter(([key]) => key.startsWith(SERIES_LABEL_PREFIX));
  const sorted = chosen.toSorted(([a], [b]) => a.localeCompare(b, 'en'));
  return Object.fromEntries(sorted.map(([key, value]) => [readLabelName(key), value]));
}

function readGroupBy(text: string | undefined, labels: Record<string, string>): GroupLabel[] {
  const path = annotationPath(SLO_ANNOTATION.groupBy);
  const written = text?.split(',').map((name) => name.trim().replace(/^"(.*)"$/, '$1'));
  const groupBy = atMost(written, MAX_GROUP_LABELS, path).map((source) => {
    if (!/^(?!__)[a-zA-Z_][\w./-]{0,127}$/.test(source) || source === 'le')
      throw new FieldError(
        path,
        `${quoted(source)} is not a label to group by.`,
        'Write it like route,region.',
      );
    const isTaken = RESERVED.test(source) || SET_BY_RULES.test(source) || Object.hasOwn(labels, source);
    return { source, name: isTaken ? `exported_${source}` : source };
  });
  const names = [...groupBy.map(({ name }) => name), ...Object.keys(labels)];
  const twice = names.find((name, index) => names.indexOf(name) < index);
  if (twice === undefined) return groupBy;
  throw new FieldError(path, `the series would have the label ${twice} twice.`, 'Take one out.');
}

function readMinEvents(text: string | undefined): number | undefined {
  if (text === undefined || /^[1-9]\d{0,8}$/.test(text)) return text === undefined ? text : Number(text);
  const message = `${quoted(text)} is not a whole number above 0.`;
  throw new FieldError(annotationPath(SLO_ANNOTATION.minEvents), message, 'Write it like "100".');
}

/** A service that is completely down reports nothing, so by default this is as severe as a fast burn. */
function readNoDataSeverity(
  text: string = 'page',
  [page, , ticket]: readonly string[] = [],
): string | undefined {
  if (text === 'page' || text === 'ticket') return { page, ticket }[text];
  if (text === 'none') return undefined;
  const message = `${quoted(text)} is not a known choice.`;
  throw new FieldError(annotationPath(SLO_ANNOTATION.noDataAlert), message, 'Use page, ticket or none.');
}

export function readOptions({ metadata: { labels = {}, annotations = {} } }: KubeObject): SloOptions {
  for (const key of Object.keys(annotations)) {
    const meant = ANNOTATIONS.find(
      (known) => known !== key && distance(known.toLowerCase(), key.toLowerCase()) <= 2,
    );
    if (meant)
      throw new FieldError(annotationPath(key), 'this annotation would be ignored.', `Name it ${meant}.`);
  }
  const { [SLO_ANNOTATION.magicAlerting]: magic = 'false', [SLO_ANNOTATION.alertingTool]: tool = '' } =
    annotations;
  // If a typo were read as false, the service would have no alerts and nobody would notice.
  if (magic !== 'true' && magic !== 'false') {
    const message = `${quoted(magic)} is neither "true" nor "false".`;
    throw new FieldError(annotationPath(SLO_ANNOTATION.magicAlerting), message, 'Write one of those.');
  }
  const severities = SEVERITIES.get(tool);
  if (!severities) {
    const remedy = 'Use opsgenie, pagerduty or custom, or leave it out.';
    throw new FieldError(
      annotationPath(SLO_ANNOTATION.alertingTool),
      `${quoted(tool)} is not a known tool.`,
      remedy,
    );
  }
  const seriesLabels = readLabels(labels);
  return {
    labels: seriesLabels,
    baseWindow: windowAt(
      annotations[SLO_ANNOTATION.baseWindow] || '5m',
      annotationPath(SLO_ANNOTATION.baseWindow),
    ),
    severities: magic === 'true' ? severities : undefined,
    noDataSeverity: readNoDataSeverity(annotations[SLO_ANNOTATION.noDataAlert], severities),
    minEvents: readMinEvents(annotations[SLO_ANNOTATION.minEvents]),
    groupBy: readGroupBy(annotations[SLO_ANNOTATION.groupBy], seriesLabels),
  };
}
