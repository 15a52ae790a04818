// Assembles the component that guards other installers' operators, for `serve` and for `sandbox`.
import type { Registry } from 'prom-client';
import type { Change } from '../rules/contract.ts';
import { type Component, type ComponentOptions, startComponent } from './component.ts';
import { OperatorCache } from '../operators/cache.ts';
import type { OperatorMap } from '../protection/operators/discover.ts';
import { type RecordEvent, eventRecorder } from '../controller/events.ts';
import type { Verdict } from '../rules/judge.ts';
import { checkNamespace } from '../controller/prerequisites.ts';
import { guardedIn } from '../protection/operators/guarded.ts';
import { installedName } from '../api/names.ts';
import { memoize } from '../base/memoize.ts';
import { protectViews } from '../../webhooks/server/views.ts';
import { refKey } from '../api/object.ts';
import { scrapedGauge } from '../controller/gauge.ts';

// Argo CD and Flux try a refused deletion again and again.
const EVENT_PAUSE_MS = 300_000;

function registerMetrics(metrics: Registry, cache: OperatorCache): void {
  const gauge = (name: string, help: string, count: (map: OperatorMap) => number): void =>
    scrapedGauge(metrics, `modwarden_protect_${name}`, help, [], () =>
      cache.filled ? [[{}, count(cache.map)]] : [],
    );
  gauge('operators', 'Operators that were found.', ({ operators }) => operators.length);
  gauge('guarded_workloads', 'Workloads whose deletion is judged.', (map) => guardedIn(map).length);
  gauge(
    'unserved_crds',
    'CRDs for which no workload was found.',
    ({ facts, servers }) => facts.crds.length - servers.size,
  );
}

function denialRecorder(recordEvent: RecordEvent): (change: Change, denial: Verdict) => void {
  const record = memoize(
    async ({ oldObject, operation }: Change, { id, message, unnamed = message }: Verdict) => {
      const reason = operation === 'DELETE' ? 'DeletionDenied' : 'UpdateDenied';
      // Whoever may read the namespace's Events is not the asker.
      if (oldObject) await recordEvent(oldObject, { type: 'Warning', reason, message: `[${id}] ${unnamed}` });
    },
    { key: ({ ref }, { id }) => `${refKey(ref)} ${id}`, keepMs: { value: EVENT_PAUSE_MS, error: 0 } },
  );
  return (change, denial) => void record(change, denial);
}

export function startProtect(options: ComponentOptions): Promise<Component> {
  const identity = { component: 'protect', name: installedName('protect') } as const;
  return startComponent(identity, options, async ({ cluster, unfenced, metrics }) => {
    await checkNamespace(cluster.client, options.namespace);
    const operators = new OperatorCache(cluster.client);
    registerMetrics(metrics, operators);
    return {
      admission: {
        operators,
        views: (settings) => protectViews(cluster, operators, settings),
        allowHttp: false,
        warnsOfDenials: true,
        // Every replica judges, so every replica records.
        onDenial: denialRecorder(eventRecorder(unfenced, options.log)),
      },
      caches: [operators],
      lead: () => async () => {},
      stop: () => operators.stop(),
    };
  });
}
