import type { KubeObject } from '../api/object.ts';
import type { Machinery } from './add-on.ts';
import { scrapedGauge } from './gauge.ts';
import { readyOf } from './status.ts';

/** One series for each object that `counts`. Prometheus keeps the label `namespace` for that of the pod. */
export function registerReadiness(
  { metrics, caches }: Machinery,
  name: string,
  help: string,
  counts: (object: KubeObject) => boolean,
): void {
  scrapedGauge(metrics, name, help, ['kind', 'object_namespace', 'name'], () =>
    [...caches.values()]
      .flatMap((cache) => cache.list().filter(counts))
      .map((object) => [
        { kind: object.kind, object_namespace: object.metadata.namespace ?? '', name: object.metadata.name },
        Number(readyOf(object)?.status === 'True'),
      ]),
  );
}
