import { messageOf } from '../src/api/errors.ts';
import { API_VERSION, LABEL } from '../src/api/names.ts';
import { MODULE_RELEASE_METAS } from '../src/api/resources.ts';
import { componentName } from '../src/controller/shard.ts';
import type { KubeClient } from '../src/kube/client.ts';
import { PHASES, probeReply } from './phases.ts';

// The API server quotes the URL that it called.
const TOKEN = /\/[0-9a-f]{48}\//g;

/** Each shard has a probe of its own. */
export function probeLabel(kymaSelector: string | undefined): string {
  return kymaSelector === undefined ? 'true' : componentName(kymaSelector);
}

/**
 * Has the API server call both webhooks, by a dry run that stores nothing. Gives the reason where it does
 * not: a configuration that is stored may not be in force yet, or may lead nowhere.
 */
export async function probeWebhooks(
  client: KubeClient,
  namespace: string,
  kymaSelector?: string,
): Promise<string | undefined> {
  const probe = {
    apiVersion: API_VERSION,
    kind: MODULE_RELEASE_METAS.kind,
    metadata: { namespace, name: 'modwarden-probe', labels: { [LABEL.probe]: probeLabel(kymaSelector) } },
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
