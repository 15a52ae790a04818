import { Gauge, type Registry } from 'prom-client';

export type Labels = Record<string, string>;
export type Sample = [Labels, number];

/** A gauge that is worked out when it is scraped, so that no series outlives its object. */
export function scrapedGauge(
  registry: Registry,
  name: string,
  help: string,
  labelNames: string[],
  samples: () => Sample[],
): void {
  const collect = (): void => {
    gauge.reset();
    for (const [labels, value] of samples()) gauge.set(labels, value);
  };
  const gauge = new Gauge({ name, help, labelNames, registers: [registry], collect });
}
