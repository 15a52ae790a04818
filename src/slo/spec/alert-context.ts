// What an SLO's alerts tell the person who is woken: who owns it, what it promises, and where the runbook is.
import type { Slo } from './kinds.ts';

// Other labels often select the rule, as `prometheus: k8s` does, and on an alert would replace the server's own.
const OWNER_LABELS = ['team', 'owner'];
// Each alert has a copy.
export const LONGEST_ANNOTATION = 2048;

export interface AlertContext {
  owners: Record<string, string>;
  annotations: Record<string, string>;
}

/** Those with a prefix are for programs. */
export function annotationsForPeople({ metadata: { annotations = {} } }: Slo): [string, string][] {
  return Object.entries(annotations).filter(([key, value]) => !key.includes('/') && value !== '');
}

export function readAlertContext(slo: Slo): AlertContext {
  const { metadata, spec } = slo;
  const copied = annotationsForPeople(slo)
    .filter(([, value]) => value.length <= LONGEST_ANNOTATION)
    // Prometheus 2 takes only such names.
    .map(([key, value]) => [key.replaceAll(/\W|^(?=\d)/g, '_'), value] as const)
    .toSorted(([a], [b]) => a.localeCompare(b, 'en'));
  const owners = OWNER_LABELS.flatMap((key) => (metadata.labels?.[key] ? [[key, metadata.labels[key]]] : []));
  return {
    owners: Object.fromEntries(owners),
    annotations: {
      ...(spec?.description && { description: spec.description }),
      ...Object.fromEntries(copied),
    },
  };
}

/** Those of its labels that are for people, and that reach only the PrometheusRule. */
export function labelsOfTheObject({ metadata: { labels = {} } }: Slo): string[] {
  return Object.keys(labels).filter((key) => /^[a-zA-Z_]\w*$/.test(key) && !OWNER_LABELS.includes(key));
}
