import { type ComponentName, LABEL } from '../../src/api/names.ts';
import { apiVersionOf, fieldAt, type KubeObject, listAt } from '../../src/api/object.ts';
import { MODULE_RELEASE_METAS, MONITOR_GIT_SOURCES, type Resource, SLIS } from '../../src/api/resources.ts';
import { sha256 } from '../../src/base/hash.ts';
import type { KubeClient } from '../../src/kube/client.ts';
import { messageOf } from '../../src/problems/errors.ts';
import { phasesOf, probeReply } from './phases.ts';

// The API server quotes the URL that it called.
const TOKEN = /\/[0-9a-f]{48}\//g;

export const PROBE_HOOK = 'probe';
const NAME = 'modwarden-probe';

/** A harmless object of each component's own. */
export const PROBES: Record<ComponentName, { resource: Resource; spec: object }> = {
  modules: { resource: MODULE_RELEASE_METAS, spec: { moduleName: NAME, channels: [] } },
  monitors: {
    resource: MONITOR_GIT_SOURCES,
    spec: { image: NAME, url: 'https://probe.invalid', suspend: true },
  },
  slo: { resource: SLIS, spec: {} },
};

/** Differs for each shard and each address, so that a registration that is being replaced cannot answer for the new one. */
export function probeLabel(name: string, url: URL | undefined, route: string): string {
  return sha256(`${name} ${url?.href} ${route}`).slice(0, 16);
}

/** The label that this stored configuration probes by. */
export function probeLabelIn(stored: KubeObject | undefined): string | undefined {
  const hook = listAt(stored, ['webhooks']).find(
    (item) => fieldAt(item, ['name']) === `${PROBE_HOOK}.modwarden.dev`,
  );
  const label = fieldAt(hook, ['objectSelector', 'matchLabels', LABEL.probe]);
  return typeof label === 'string' ? label : undefined;
}

/**
 * Has the API server call the webhooks, by a dry run that stores nothing. Gives the reason where it does
 * not: a configuration that is stored may not be in force yet, or may lead nowhere.
 */
export async function probeWebhooks(
  client: KubeClient,
  namespace: string,
  label: string,
  component: ComponentName = 'modules',
): Promise<string | undefined> {
  const { resource, spec } = PROBES[component];
  const probe = {
    apiVersion: apiVersionOf(resource),
    kind: resource.kind,
    metadata: { namespace, name: NAME, labels: { [LABEL.probe]: label } },
    spec,
  };
  const warnings: string[] = [];
  try {
    // An apply, because the API server holds back a create for 2 s while its CRD is new.
    await client.apply(resource, probe, {
      dryRun: true,
      onWarning: (text) => warnings.push(text),
    });
  } catch (error) {
    return `the API server cannot call the webhooks: ${messageOf(error).replaceAll(TOKEN, '/…/')}`;
  }
  const answered = phasesOf(component).every((phase) => warnings.join('\n').includes(probeReply(phase)));
  return answered ? undefined : 'the API server does not call the webhooks yet';
}
