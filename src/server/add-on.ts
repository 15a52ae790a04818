// Assembles an add-on for `serve`.
import { addOnViews } from '../../webhooks/server/views.ts';
import { type ComponentName, FIELD_MANAGER, installedName } from '../api/names.ts';
import { kindsOf } from '../api/own-kinds.ts';
import type { AddOn } from '../controller/add-on.ts';
import { eventRecorder } from '../controller/events.ts';
import { checkCrds } from '../controller/prerequisites.ts';
import type { EgressOptions } from '../http/egress.ts';
import { WatchCache } from '../kube/watch-cache.ts';
import { type Component, type ComponentOptions, startComponent } from './component.ts';

// Admission and the Lease do not queue behind a thousand objects' passes.
const PARALLEL_REQUESTS = 16;

export type AddOnName = Exclude<ComponentName, 'modules' | 'protect'>;

const ADD_ONS: Record<AddOnName, () => Promise<AddOn<EgressOptions>>> = {
  monitors: async () => (await import('../monitors/controller.ts')).monitors,
  slo: async () => (await import('../slo/controller.ts')).slo,
};

export function startAddOn(
  component: AddOnName,
  options: ComponentOptions,
  outside: EgressOptions,
): Promise<Component> {
  const { namespace, log } = options;
  const identity = { component, name: installedName(component) };
  return startComponent(identity, options, async ({ cluster, metrics, queues }) => {
    await checkCrds(cluster.client, component);
    const addOn = await ADD_ONS[component]();
    const caches = new Map(
      kindsOf(component).map(({ resource }) => [
        resource,
        new WatchCache(cluster.client, { resource, groupBy: addOn.groupBy }),
      ]),
    );
    const client = cluster.client.throttled(PARALLEL_REQUESTS);
    const recordEvent = eventRecorder(client, log);
    const lead = addOn.prepare(
      {
        metrics,
        queues,
        client,
        namespace,
        fieldManager: FIELD_MANAGER[component],
        caches,
        recordEvent,
        log,
      },
      outside,
    );
    return {
      admission: { ...outside, views: (settings) => addOnViews(cluster, caches, settings) },
      caches: [...caches.values()],
      lead: ({ permit }) => lead(permit),
      stop: () => caches.forEach((cache) => cache.stop()),
    };
  });
}
