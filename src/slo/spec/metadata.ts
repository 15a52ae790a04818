// What an SLO's labels and annotations ask for.
import { distance } from 'fastest-levenshtein';
import { FieldError } from '../../api/field-error.ts';
import type { KubeObject } from '../../api/object.ts';
import { KEY } from './kinds.ts';
import { quoted, type Window, windowAt } from './values.ts';

// For each alerting tool, the severities of the four burn-rate alerts, most urgent first.
const SEVERITIES = new Map([
  ['', ['page', 'page', 'ticket', 'ticket']],
  ['opsgenie', ['P1', 'P2', 'P3', 'P4']],
  ['pagerduty', ['SEV_1', 'SEV_2', 'SEV_3', 'SEV_4']],
  ['custom', ['critical', 'high', 'medium', 'low']],
]);

// The rules select each other's series by these labels. `service` is not listed, because osko lets users replace it.
const RESERVED = /^(__.*|namespace|slo_name|sli_name|window|objective|alertname|alert_policy)$/;

const ANNOTATIONS = [KEY.datasource, KEY.magicAlerting, KEY.alertingTool, KEY.baseWindow];

export interface SloOptions {
  labels: Record<string, string>;
  baseWindow: Window;
  /** Undefined if the burn-rate alerts are not turned on. */
  severities?: string[];
}

function readLabelName(key: string): string {
  const [name, path] = [key.slice(KEY.labelPrefix.length), ['metadata', 'labels', key]];
  if (!/^[a-zA-Z_]\w*$/.test(name)) {
    const message = `${quoted(name)} is not a valid Prometheus label name.`;
    throw new FieldError(path, message, 'Use letters, digits and underscores.');
  }
  if (!RESERVED.test(name)) return name;
  throw new FieldError(path, `the rules set the label ${name} themselves.`, 'Choose another name.');
}

function readLabels(labels: Record<string, string>): Record<string, string> {
  const chosen = Object.entries(labels).filter(([key]) => key.startsWith(KEY.labelPrefix));
  const sorted = chosen.toSorted(([a], [b]) => a.localeCompare(b, 'en'));
  return Object.fromEntries(sorted.map(([key, value]) => [readLabelName(key), value]));
}

export function readOptions({ metadata: { labels = {}, annotations = {} } }: KubeObject): SloOptions {
  const at = (key: string): string[] => ['metadata', 'annotations', key];
  for (const key of Object.keys(annotations)) {
    const meant = ANNOTATIONS.find(
      (known) => known !== key && distance(known.toLowerCase(), key.toLowerCase()) <= 2,
    );
    if (meant) throw new FieldError(at(key), 'this annotation would be ignored.', `Name it ${meant}.`);
  }
  const { [KEY.magicAlerting]: magic = 'false', [KEY.alertingTool]: tool = '' } = annotations;
  // If a typo were read as false, the service would have no alerts and nobody would notice.
  if (magic !== 'true' && magic !== 'false') {
    const message = `${quoted(magic)} is neither "true" nor "false".`;
    throw new FieldError(at(KEY.magicAlerting), message, 'Write one of those.');
  }
  const severities = SEVERITIES.get(tool);
  if (!severities) {
    const remedy = 'Use opsgenie, pagerduty or custom, or leave it out.';
    throw new FieldError(at(KEY.alertingTool), `${quoted(tool)} is not a known tool.`, remedy);
  }
  return {
    labels: readLabels(labels),
    baseWindow: windowAt(annotations[KEY.baseWindow] || '5m', at(KEY.baseWindow)),
    severities: magic === 'true' ? severities : undefined,
  };
}
