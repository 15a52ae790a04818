import { Counter, Histogram, type Registry } from 'prom-client';
import { certificatesIn, type ServingCertificate } from '../../certs/trust.ts';
import { type Sample, scrapedGauge } from '../../src/controller/gauge.ts';
import type { Observer } from '../../src/rules/judge.ts';
import { type Phase, PHASES } from '../registration/phases.ts';

const BUCKETS = [0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10];
const OUTCOMES = ['allowed', 'denied', 'error'] as const;

export interface AdmissionMetrics {
  contract: Observer;
  review(phase: Phase, outcome: (typeof OUTCOMES)[number], seconds: number): void;
}

export function admissionMetrics(registry: Registry): AdmissionMetrics {
  const registers = [registry];
  const counter = (name: string, help: string, labelNames: string[]): Counter =>
    new Counter({ name: `modwarden_${name}`, help, labelNames, registers });
  const histogram = (name: string, help: string, label: string): Histogram =>
    new Histogram({ name: `modwarden_${name}`, help, labelNames: [label], buckets: BUCKETS, registers });
  const judgedHelp = 'Reviews that a contract judged, by its most severe verdict.';
  const judged = counter('contract_verdicts_total', judgedHelp, ['contract', 'verdict']);
  const latency = histogram('contract_duration_seconds', 'How long a contract took to judge.', 'contract');
  const reviews = counter('admission_reviews_total', 'Reviews that were answered.', ['phase', 'outcome']);
  const duration = histogram('admission_duration_seconds', 'How long a review took to judge.', 'phase');
  // A series that begins at its first error hides that error from rate().
  for (const phase of PHASES) for (const outcome of OUTCOMES) reviews.inc({ phase, outcome }, 0);
  for (const phase of PHASES) duration.zero({ phase });
  // Recording a dozen contracts takes about as long as judging, so it waits until the answer has been sent.
  const pending: (() => void)[] = [];
  const flush = (): void => pending.splice(0).forEach((record) => record());
  const later = (record: () => void): void => {
    if (pending.push(record) === 1) setImmediate(flush);
  };
  return {
    contract: (contract, verdicts, seconds) =>
      later(() => {
        const severest = ['deny', 'warn', 'mutate'].find((severity) =>
          verdicts.some((verdict) => verdict.severity === severity),
        );
        const failed = verdicts.some((verdict) => 'cause' in verdict);
        judged.inc({ contract, verdict: failed ? 'error' : (severest ?? 'allow') });
        latency.observe({ contract }, seconds);
      }),
    review: (phase, outcome, seconds) =>
      later(() => {
        reviews.inc({ phase, outcome });
        duration.observe({ phase }, seconds);
      }),
  };
}

export function registerExpiry(registry: Registry, serving: () => ServingCertificate | undefined): void {
  const help = 'When the certificate that this replica serves, and its CA, expire.';
  scrapedGauge(registry, 'modwarden_certificate_expiry_timestamp_seconds', help, ['certificate'], () =>
    Object.entries({ serving: serving()?.cert, ca: serving()?.ca }).flatMap(
      ([certificate, pem = '']): Sample[] => {
        const [first] = certificatesIn(pem);
        return first ? [[{ certificate }, Date.parse(first.validTo) / 1000]] : [];
      },
    ),
  );
}
