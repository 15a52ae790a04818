import { createHash } from 'node:crypto';
import { messageOf } from '../src/api/errors.ts';
import { API_VERSION, LABEL } from '../src/api/names.ts';
import { fieldAt, type KubeObject, listAt } from '../src/api/object.ts';
import { MODULE_RELEASE_METAS } from '../src/api/resources.ts';
import type { KubeClient } from '../src/kube/client.ts';
import { PHASES, probeReply } from './phases.ts';

// The API server quotes the URL that it called.
const TOKEN = /\/[0-9a-f]{48}\//g;

export const PROBE_HOOK = 'probe';

/** Differs for each shard and each address, so that a registration that is being replaced cannot answer for the new one. */
export function probeLabel(name: string, url: URL | undefined, route: string): string {
  return createHash('sha256').update(`${name} ${url?.href} ${route}`).digest('hex').slice(0, 16);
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
 * Has the API server call both webhooks, by a dry run that stores nothing. Gives the reason where it does
 * not: a configuration that is stored may not be in force yet, or may lead nowhere.
 */
export async function probeWebhooks(
  client: KubeClient,
  namespace: string,
  label: string,
): Promise<string | undefined> {
  const probe = {
    apiVersion: API_VERSION,
    kind: MODULE_RELEASE_METAS.kind,
    metadata: { namespace, name: 'modwarden-probe', labels: { [LABEL.probe]: label } },
    spec: { moduleName: 'modwarden-probe', channels: [] },
  };
  const warnings: string[] = [];
  try {
    // An apply, because the API server holds back a create for 2 s while its CRD is new.
    await client.apply(MODULE_RELEASE_METAS, probe, {
      dryRun: true,
      onWarning: (text) => warnings.push(text),
    });
  } catch (error) {
    return `the API server cannot call the webhooks: ${messageOf(error).replaceAll(TOKEN, '/…/')}`;
  }
  const answered = PHASES.every((phase) => warnings.join('\n').includes(probeReply(phase)));
  return answered ? undefined : 'the API server does not call the webhooks yet';
}
