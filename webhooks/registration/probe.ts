import { type ComponentName, LABEL } from '../../src/api/names.ts';
import { apiVersionOf, fieldAt, type KubeObject, listAt } from '../../src/api/object.ts';
import {
  MODULE_RELEASE_METAS,
  MONITOR_GIT_SOURCES,
  type Resource,
  SLIS,
  LEASES,
} from '../../src/api/resources.ts';
import { isWebhookDown } from '../../src/apply/failure.ts';
import { sha256 } from '../../src/base/hash.ts';
import type { Log } from '../../src/controller/log.ts';
import { DONE, type ReconcileResult, RETRY } from '../../src/controller/work-queue.ts';
import type { KubeClient } from '../../src/kube/client.ts';
import { messageOf } from '../../src/problems/errors.ts';
import type { Problem } from '../../src/problems/problem.ts';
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
  protect: { resource: LEASES, spec: {} },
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
 * Has the API server call the webhooks, by a dry run that stores nothing. Gives the problem where it does
 * not: a configuration that is stored may not be in force yet, or may lead nowhere.
 */
export async function probeWebhooks(
  client: KubeClient,
  namespace: string,
  label: string,
  component: ComponentName = 'modules',
): Promise<Problem<'WebhookDown' | 'ProbeFailed' | 'NotInForce'> | undefined> {
  const { resource, spec } = PROBES[component];
  const metadata = { namespace, name: NAME, labels: { [LABEL.probe]: label } };
  const probe = { apiVersion: apiVersionOf(resource), kind: resource.kind, metadata, spec };
  const warnings: string[] = [];
  try {
    // An apply, because the API server holds back a create for 2 s while its CRD is new.
    await client.apply(resource, probe, { dryRun: true, onWarning: (text) => warnings.push(text) });
  } catch (error) {
    const message = `the API server cannot call the webhooks: ${messageOf(error).replaceAll(TOKEN, '/…/')}`;
    return { reason: isWebhookDown(error) ? 'WebhookDown' : 'ProbeFailed', message };
  }
  const answered = phasesOf(component).every((phase) => warnings.join('\n').includes(probeReply(phase)));
  return answered
    ? undefined
    : { reason: 'NotInForce', message: 'the API server does not call the webhooks yet' };
}

interface ProberOptions {
  client: KubeClient;
  endpoint: { namespace: string; component: ComponentName };
  log: Log;
}

/** Probes until the API server is known to call the webhooks as they are registered now. */
export class Prober {
  problem: string | undefined = 'the webhooks are not registered yet';
  readonly #options: ProberOptions;
  #probed: string | undefined;

  constructor(options: ProberOptions) {
    this.#options = options;
  }

  /** Until a probe has passed, a failure elsewhere is the likely cause. */
  explainDelay(failure: string): void {
    this.problem &&= failure;
  }

  /** A probe holds only for the address that was registered then, which may have been an earlier leader's. */
  async reconcile(configuration: KubeObject | undefined): Promise<ReconcileResult> {
    const label = probeLabelIn(configuration);
    if (label === undefined || (this.problem === undefined && label === this.#probed)) return DONE;
    const { client, endpoint, log } = this.#options;
    const found = await probeWebhooks(client, endpoint.namespace, label, endpoint.component);
    this.#probed = label;
    if (found && found.reason !== 'NotInForce' && found.message !== this.problem) log.warn({}, found.message);
    this.problem = found?.message;
    return found ? RETRY : DONE;
  }
}
