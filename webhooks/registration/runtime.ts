// Keeps the webhooks registered in one runtime, and finds out whether its API server really reaches them.
import { RUNTIME_KYMA, RUNTIME_WEBHOOKS } from '../../src/api/names.ts';
import type { Log } from '../../src/controller/log.ts';
import type { ConnectedRuntime } from '../../src/fleet/context.ts';
import { runtimeSettings } from '../../src/fleet/decide/runtime-view.ts';
import type { SyncState } from '../../src/fleet/sync/syncer.ts';
import { serviceAccountOf } from '../../src/kube/identity.ts';
import { footprintOf } from '../../src/modules/manifest/decide/footprint.ts';
import type { Contract } from '../../src/rules/contract.ts';
import { contractsFor } from '../contracts/modes.ts';
import { probeLabel, probeWebhooks } from './probe.ts';
import { Registrar } from './registrar.ts';

const PROBE_VALID_MS = 240_000;

interface RegistrationOptions {
  url: URL;
  failClosed: boolean;
  allowHttp: boolean;
  contracts: readonly Contract[];
  log: Log;
  routeOf(runtime: string): string | undefined;
  /** Undefined until the control plane's own webhooks are registered. */
  caBundle(): string | undefined;
}

export function runtimeRegistration(
  options: RegistrationOptions,
  runtime: ConnectedRuntime,
): () => Promise<SyncState> {
  const { url, failClosed } = options;
  const { cluster, kyma, manifests, wake } = runtime;
  const { namespace } = RUNTIME_KYMA;
  const endpoint = { component: 'modules', name: RUNTIME_WEBHOOKS, namespace, url, failClosed } as const;
  const contracts = contractsFor('runtime', options.contracts);
  let registrar: Registrar | undefined;
  let probed: { of: string; until: number } | undefined;

  return async () => {
    const [route, caBundle] = [options.routeOf(kyma.metadata.name), options.caBundle()];
    if (route === undefined || caBundle === undefined)
      return { state: 'Processing', message: "waiting for the control plane's certificate" };
    if (!registrar) {
      const serviceAccount = await serviceAccountOf(cluster.client);
      const settings = { ...runtimeSettings(options.allowHttp), serviceAccount };
      registrar = new Registrar({ cluster, contracts, endpoint, settings, log: options.log }, wake);
    }
    if (!(await registrar.register(cluster.client, manifests().map(footprintOf), { caBundle, route })))
      return {
        state: 'Warning',
        message: "some of the modules' kinds cannot be looked up in the runtime, and go unguarded meanwhile",
      };

    if (probed?.of !== route + caBundle || performance.now() > probed.until) {
      const found = await probeWebhooks(cluster.client, namespace, probeLabel(endpoint.name, url, route));
      if (found?.reason === 'WebhookDown') {
        const remedy = 'Until it can reach --runtime-webhook-url, its Kyma cannot be edited.';
        return { state: 'Warning', message: `in the runtime, ${found.message}. ${remedy}` };
      }
      if (found) return { state: 'Processing', message: `in the runtime, ${found.message}` };
      probed = { of: route + caBundle, until: performance.now() + PROBE_VALID_MS };
    }
    return { state: 'Ready', message: "the runtime's API server calls the webhooks" };
  };
}
