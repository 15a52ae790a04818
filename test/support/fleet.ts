// A control plane and its runtimes, each a real API server.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { LABEL } from '../../src/api/names.ts';
import { KYMAS, MANIFESTS, MODULE_CONFIGS, SECRETS } from '../../src/api/resources.ts';
import { unless } from '../../src/kube/api-error.ts';
import { inlineKubeconfig, runtimeSecret } from '../../src/sandbox/runtimes.ts';
import { eventually } from './eventually.ts';
import { edited, HOME, kyma, object } from './objects.ts';
import { World } from './world.ts';

export const WEBHOOKS = ['Validating', 'Mutating'].map((phase) =>
  object('admissionregistration.k8s.io/v1', `${phase}WebhookConfiguration`, 'modwarden-runtime'),
);

let count = 0;

/** What a World does to a cluster and its Kyma, it does to a runtime and the Kyma there. */
export class RuntimeWorld extends World {
  kymaNamespace = 'kyma-system';

  constructor(controlPlane) {
    super();
    this.controlPlane = controlPlane;
  }

  get kubeconfig() {
    return inlineKubeconfig(this.plane);
  }

  /** Leads through the proxy that records requests and injects failures. */
  get proxiedKubeconfig() {
    return readFileSync(this.proxy.kubeconfig, 'utf8');
  }

  secret(kubeconfig = this.kubeconfig) {
    return runtimeSecret(HOME, this.name, kubeconfig);
  }

  /** Its Kyma in the control plane. */
  record(modules = [], labels = {}) {
    return edited(kyma(modules, { name: this.name }), { 'metadata.labels': labels });
  }

  /** Makes its Secret and its Kyma, under a name that no earlier test has had. */
  async register({ modules = [], labels = {}, kubeconfig = this.kubeconfig } = {}) {
    this.name = `skr${++count}`;
    await this.controlPlane.apply(this.secret(kubeconfig), this.record(modules, labels));
  }

  async join(options) {
    await this.register(options);
    await this.recorded('Ready');
    await this.kyma(({ state }) => assert.equal(state, 'Ready'));
  }

  /** Waits for the state of its Kyma in the control plane, and gives that status. */
  recorded(state, message = /./, timeoutMs = 90_000) {
    return eventually(async () => {
      const { status } = await this.controlPlane.get(this.record());
      assert.equal(status?.state, state, JSON.stringify(status));
      assert.match(status.lastOperation.operation, message);
      return status;
    }, timeoutMs);
  }

  async owned(resource) {
    const labelSelector = `operator.kyma-project.io/kyma-name=${this.name}`;
    return (await this.controlPlane.client.list(resource, { namespace: HOME, labelSelector })).items;
  }

  manifests() {
    return this.owned(MANIFESTS);
  }

  async manifest(name) {
    return (await this.manifests()).find(({ metadata }) => metadata.labels[LABEL.moduleName] === name);
  }

  configs() {
    return this.owned(MODULE_CONFIGS);
  }

  async webhookUrl() {
    return (await this.get(WEBHOOKS[0])).webhooks[0].clientConfig.url;
  }
}

/** `runtimes` are there from the first test on. Between tests they are unregistered, and their modules stay. */
export function useFleet(size, { serve = [] } = {}) {
  const world = new World();
  world.urlFlags = ['--webhook-url', '--runtime-webhook-url'];
  const runtimes = Array.from({ length: size }, () => new RuntimeWorld(world));
  const restart = (...flags) => world.serve('--mode', 'control-plane', ...flags);
  before(async () => {
    await world.start({ shared: true });
    for (const runtime of runtimes) await runtime.start({ bare: true });
    if (serve) await restart(...serve);
  });
  afterEach(async function () {
    world.reportFailure(this.currentTest);
    world.proxy.intercept = () => undefined;
    const labelSelector = 'operator.kyma-project.io/kyma-name';
    for (const secret of (await world.client.list(SECRETS, { namespace: HOME, labelSelector })).items)
      await world.delete(secret);
    await world.reset();
    for (const runtime of runtimes) {
      runtime.plane.freeze(false);
      runtime.proxy.intercept = () => undefined;
      await eventually(async () => {
        for (const hook of WEBHOOKS) await runtime.delete(hook);
        await unless([404], runtime.client.delete(KYMAS, runtime.kymaWith([]).metadata));
        assert.equal(await runtime.get(runtime.kymaWith([])), undefined);
      });
    }
  });
  after(() => Promise.all([world, ...runtimes].map((cluster) => cluster.stop())));
  return { world, runtimes, restart };
}
