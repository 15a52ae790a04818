import { messageOf } from '../src/api/errors.ts';
import { API_VERSION, LABEL } from '../src/api/names.ts';
import { MODULE_RELEASE_METAS } from '../src/api/resources.ts';
import type { KubeClient } from '../src/kube/client.ts';
import { PHASES, probeReply } from './phases.ts';

/**
 * Has the API server call both webhooks, by a dry run that stores nothing. Gives the reason where it does
 * not: a configuration that is stored may not be in force yet, or may lead nowhere.
 */
export async function probeWebhooks(client: KubeClient, namespace: string): Promise<string | undefined> {
  const probe = {
    apiVersion: API_VERSION,
    kind: MODULE_RELEASE_METAS.kind,
    metadata: { namespace, name: 'modwarden-probe', labels: { [LABEL.probe]: 'true' } },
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
    return `the API server cannot call the webhooks: ${messageOf(error)}`;
  }
  const answered = PHASES.every((phase) => warnings.join('\n').includes(probeReply(phase)));
  return answered ? undefined : 'the API server does not call the webhooks yet';
}
