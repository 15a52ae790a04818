// A real API server with the built `modwarden serve` on it, and the things that a user would do to it.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { objectKey, refOf } from '../../src/api/object.ts';
import { KYMAS, LEASES, MANIFESTS, SECRETS } from '../../src/api/resources.ts';
import { binarySearch } from '../../src/cli/environment.ts';
import { unless } from '../../src/kube/api-error.ts';
import { Cluster } from '../../src/kube/cluster.ts';
import { findBinaries } from '../../src/sandbox/binaries.ts';
import { startSandbox } from '../../src/sandbox/sandbox.ts';
import { writeYaml } from '../../src/yaml/write.ts';
import { eventually } from './eventually.ts';
import { fileServer } from './file-server.ts';
import { ALLOW_DELETION, HOME, kyma, namespace, releaseMeta, template } from './objects.ts';
import { skipWithout } from './optional.ts';
import { reservePorts } from './ports.ts';
import { CLI, modwarden, start } from './process.ts';
import { startProxy } from './proxy.ts';
import { borrowSandbox } from './shared-cluster.ts';

export function binaries() {
  return findBinaries({ ...binarySearch(), say: console.log });
}

const TLS_SECRET = {
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { namespace: HOME, name: 'modwarden-modules-tls' },
};
// RSA keys are slow to make, so the servers on a worker's shared cluster start with those that the first one made.
let firstTlsSecret;

export class World {
  /** The environment of the next server. */
  env = {};
  /** The flags that are given the server's own address. */
  urlFlags = ['--webhook-url'];
  /** Where the Kyma that users edit is. */
  kymaNamespace = HOME;
  #processes = [];
  #channels = new Map();

  async start({ shared = false, ...options } = {}) {
    this.isShared = shared;
    this.binaries = await binaries();
    this.sandbox = await (shared ? borrowSandbox : startSandbox)({
      binaries: this.binaries,
      namespace: HOME,
      ports: await reservePorts(3),
      ...options,
    });
    this.plane = this.sandbox.plane;
    this.client = this.sandbox.client;
    this.cluster = new Cluster(this.client).followCrds();
    this.web = await fileServer();
    this.proxy = await startProxy(this.plane);
  }

  async stop() {
    await Promise.all(this.#processes.splice(0).map((running) => running.stop('SIGKILL')));
    this.cluster?.watches.stop();
    await Promise.all([this.web?.stop(), this.proxy?.stop()]);
    await this.sandbox?.stop();
    this.sandbox = undefined;
  }

  needsControllerManager(context) {
    if (!this.binaries.controllerManager) skipWithout(context, 'kube-controller-manager');
  }

  /** Starts a `modwarden` command that ends with this world, and whose log a failed test prints. */
  run(args, options = {}) {
    const running = modwarden(args, {
      ...options,
      env: { KUBECONFIG: this.plane.kubeconfig, ...options.env },
    });
    this.#processes.push(running);
    return running;
  }

  /** kill -9. Its Lease is deleted, so that the next server need not wait for that to expire. */
  async kill() {
    await this.server?.stop('SIGKILL');
    await this.client.delete(LEASES, { namespace: HOME, name: 'modwarden-modules' });
  }

  /** Replaces the running server. It reaches the API server through the proxy. */
  async serve(...flags) {
    await this.kill();
    const reusesKeys = this.isShared && !flags.includes('--no-webhooks');
    if (reusesKeys && firstTlsSecret) await unless([409], this.client.create(SECRETS, firstTlsSecret));
    [this.port, this.healthPort] = await reservePorts(2);
    const where = ['--bind', '127.0.0.1', '--port', `${this.port}`, '--metrics-port', `${this.healthPort}`];
    const url = this.urlFlags.flatMap((flag) => [flag, `https://127.0.0.1:${this.port}`]);
    this.server = this.run(['serve', '--kubeconfig', this.proxy.kubeconfig, ...where, ...url, ...flags], {
      env: this.env,
    });
    await eventually(() => assert.match(this.server.stdout + this.server.stderr, /"started"|modwarden: /));
    assert.match(this.server.stdout, /"started"/, this.server.stderr);
    await eventually(async () => assert.equal(await this.readiness(), 'ok\n'));
    if (reusesKeys) firstTlsSecret ??= await this.#copyOf(TLS_SECRET);
  }

  async #copyOf(stored) {
    const { metadata, ...fields } = await this.get(stored);
    return { ...fields, metadata: { ...stored.metadata, labels: metadata.labels } };
  }

  async readiness(query = '') {
    return (await fetch(`http://127.0.0.1:${this.healthPort}/readyz${query}`)).text();
  }

  async metric(name, labels = {}, port = this.healthPort) {
    const text = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
    const wanted = Object.entries(labels).map(([key, value]) => `${key}="${value}"`);
    const line = text
      .split('\n')
      .find((l) => l.split(/[{ ]/)[0] === name && wanted.every((label) => l.includes(label)));
    return line && Number(line.split(' ').at(-1));
  }

  logs() {
    const isOfInterest = ({ child }, at) =>
      child.spawnargs.includes('serve') || at >= this.#processes.length - 1;
    return this.#processes
      .filter(isOfInterest)
      .map(({ stdout, stderr }) => (stdout + stderr).split('\n').slice(-25).join('\n'))
      .join('\n');
  }

  /** The error is printed too, since mocha's own report of it comes only when the whole run has ended. */
  reportFailure({ state, title, err }) {
    if (state === 'failed') console.log(`--- "${title}" failed: ${err?.message}\n${this.logs()}`);
  }

  /** Runs a command that Modwarden printed, as a user's shell would. It must succeed. */
  async shell(command) {
    const env = {
      KUBECONFIG: this.plane.kubeconfig,
      KUBECACHEDIR: join(this.plane.directory, 'kubectl'),
      PATH: `${dirname(this.binaries.kubectl)}:${process.env.PATH}`,
    };
    const result = await start('sh', ['-c', `modwarden() { node "${CLI}" "$@"; }; ${command}`], { env })
      .ended;
    assert.equal(result.code, 0, `${command}\n${result.stderr}`);
    return result;
  }

  /** The JSON that a command prints, with its exit code. */
  async json(...args) {
    const { code, stdout, stderr } = await this.run([...args, '-o', 'json']).ended;
    assert.ok(stdout, stderr);
    return { code, ...JSON.parse(stdout) };
  }

  /** What `status` says of a blocked removal. */
  async blocked(name) {
    return (await this.json('status', name)).modules[0]?.blocked;
  }

  kubectl(args, input) {
    const options = {
      input,
      env: { KUBECONFIG: this.plane.kubeconfig, KUBECACHEDIR: join(this.plane.directory, 'kubectl') },
    };
    return start(this.binaries.kubectl, args, options).ended;
  }

  async kubeconfigOf(account) {
    const { stdout, stderr } = await this.kubectl(['create', 'token', account.name, '-n', account.namespace]);
    assert.equal(stderr, '');
    const config = JSON.parse(readFileSync(this.plane.kubeconfig, 'utf8'));
    config.users[0].user = { token: stdout.trim() };
    const file = join(this.plane.directory, `${account.name}.kubeconfig`);
    writeFileSync(file, JSON.stringify(config));
    return file;
  }

  resourceOf(object) {
    return eventually(
      async () =>
        (await this.cluster.discovery.served(object)) ?? assert.fail(`${object.kind} is not served`),
    );
  }

  /** Applies in order, as a user, and gives the last as stored. */
  async apply(...objects) {
    let stored;
    for (const object of objects) {
      const { namespace: name } = object.metadata;
      if (name && !(await this.get(namespace(name)))) await this.apply(namespace(name));
      stored = await this.client.apply(await this.resourceOf(object), object, { fieldManager: 'user' });
    }
    return stored;
  }

  get(object) {
    return this.cluster.read(refOf(object));
  }

  async patch(object, patch) {
    return this.client.patch(await this.resourceOf(object), object.metadata, patch, { fieldManager: 'user' });
  }

  async delete(object) {
    await this.client.delete(await this.resourceOf(object), object.metadata);
  }

  /** Past the deletion guards. */
  async deleteAnyway(object) {
    await unless([404], this.patch(object, ALLOW_DELETION));
    await this.delete(object);
  }

  dropFinalizers(object) {
    return this.patch(object, { metadata: { finalizers: null } });
  }

  exists(object) {
    return eventually(
      async () => (await this.get(object)) ?? assert.fail(`${objectKey(object)} does not exist`),
    );
  }

  terminating(object) {
    return eventually(async () =>
      assert.ok((await this.get(object))?.metadata.deletionTimestamp, objectKey(object)),
    );
  }

  async gone(...objects) {
    for (const object of objects) {
      await eventually(async () =>
        assert.ok(!(await this.get(object)), `${objectKey(object)} is still there`),
      );
    }
  }

  /** The UIDs of objects that must all exist, with none terminating. */
  async alive(...objects) {
    const uids = [];
    for (const object of objects) {
      const live = await this.get(object);
      assert.ok(live && !live.metadata.deletionTimestamp, `${objectKey(object)} was deleted`);
      uids.push(live.metadata.uid);
    }
    return uids;
  }

  /** Serves a manifest, adds its template, and moves a channel to it. */
  async publish(name, version, manifest, { channel = 'regular', ...spec } = {}) {
    const content = Array.isArray(manifest) ? writeYaml(manifest) : manifest;
    const link = this.web.serve(`/${name}-${version}.yaml`, content);
    this.#channels.set(name, { ...this.#channels.get(name), [channel]: version });
    await this.apply(template(name, version, link, spec), releaseMeta(name, this.#channels.get(name)));
  }

  release(module, version = '1.0.0', { add = [], ...spec } = {}) {
    return this.publish(module.name, version, [...module.objects(version), ...add], {
      ...module.spec(),
      ...spec,
    });
  }

  kymaWith(modules) {
    return kyma(modules, { namespace: this.kymaNamespace });
  }

  /** Makes these the enabled modules. */
  list(...modules) {
    return this.apply(this.kymaWith(modules));
  }

  async install(module, { entry, ...options } = {}) {
    await this.release(module, '1.0.0', options);
    await this.list({ name: module.name, ...entry });
    return this.module(module.name, 'Ready');
  }

  /** Waits for a status of the Kyma's current generation that passes the check. */
  kyma(check = (_status): unknown => undefined) {
    return eventually(async () => {
      const { metadata, status } = await this.get(this.kymaWith([]));
      assert.equal(status?.observedGeneration, metadata.generation);
      await check(status);
      return status;
    });
  }

  /**
   * Waits for a module's state, and for what else is expected: a version, a pattern for its message, or
   * `because(reason, ...facts)`. Gives its status, with the Kyma's state as `overall`.
   */
  async module(name, state, expected = {}) {
    const { version, message, reasons } =
      typeof expected === 'string'
        ? { version: expected }
        : expected instanceof RegExp
          ? { message: expected }
          : expected;
    const find = ({ modules }) => modules?.find((module) => module.name === name);
    const status = await this.kyma(async (current) => {
      const found = find(current);
      assert.equal(found?.state, state, `expected ${state}: ${JSON.stringify(found)}`);
      if (version) assert.equal(found.version, version);
      if (message) assert.match(found.message ?? '', message);
      if (!reasons) return;
      const ready = (await this.manifest(name)).status.conditions.find(({ type }) => type === 'Ready');
      assert.ok(reasons.includes(ready.reason), `expected ${reasons.join(' or ')}: ${JSON.stringify(ready)}`);
    });
    return { ...find(status), overall: status.state };
  }

  removed(name) {
    return this.kyma(({ modules = [] }) =>
      assert.deepEqual(
        modules.filter((module) => module.name === name),
        [],
      ),
    );
  }

  async manifest(name) {
    const labelSelector = `operator.kyma-project.io/module-name=${name}`;
    return (await this.client.list(MANIFESTS, { namespace: HOME, labelSelector })).items[0];
  }

  async image(deployment) {
    return (await this.get(deployment))?.spec.template.spec.containers[0].image;
  }

  async events(reason, module = '') {
    const { items } = await this.client.getPath(`/api/v1/namespaces/${HOME}/events`);
    return items
      .filter((event) => event.reason === reason)
      .map(({ message }) => message)
      .filter((message) => !module || message.includes(`"${module}"`));
  }

  event(reason, pattern) {
    return eventually(async () => assert.match((await this.events(reason)).join('\n'), pattern));
  }

  /** What tells whether any of these objects was written, its status aside. */
  revisions(objects) {
    return Promise.all(
      objects.map(async (wanted) => {
        const { uid, generation, resourceVersion, labels } = (await this.get(wanted))?.metadata ?? {};
        return [objectKey(wanted), uid, generation ?? resourceVersion, labels];
      }),
    );
  }

  /**
   * Resolves once Modwarden has been through a whole pass that began after this call, so that a test can
   * say "and it did not do X" without sleeping. Each pass starts by reading the Manifest.
   */
  async pass(name, { orGone = false } = {}) {
    const manifest = await this.manifest(name);
    const isOver = async () => orGone && !(await this.manifest(name));
    if (await isOver()) return;
    const read = `GET /apis/${manifest.apiVersion}/namespaces/${HOME}/manifests/${manifest.metadata.name}`;
    for (let round = 0; round < 2; round++) {
      const from = this.proxy.requests.length;
      await unless(
        orGone ? [404] : [],
        this.patch(manifest, { metadata: { annotations: { poke: `${from}` } } }),
      );
      await eventually(async () => assert.ok(this.proxy.requests.includes(read, from) || (await isOver())));
    }
  }

  /** Drops every Kyma and Manifest without removing anything. Each test has a module of its own. */
  async reset() {
    this.proxy.intercept = () => undefined;
    for (const resource of [KYMAS, MANIFESTS]) {
      await eventually(async () => {
        const { items = [] } = (await unless([404], this.client.list(resource, { namespace: HOME }))) ?? {};
        for (const item of items) {
          await this.deleteAnyway(item);
          await unless([404], this.dropFinalizers(item));
        }
        assert.deepEqual(items, []);
      });
    }
  }
}

/**
 * An empty cluster for the suite, or with `fresh` for each test. `serve: false` leaves starting Modwarden to the test.
 * Only a suite that gives the API server flags starts one of its own.
 */
export function useWorld({ fresh = false, serve = [], when = (_context): unknown => undefined, plane } = {}) {
  const world = new World();
  (fresh ? beforeEach : before)(async function () {
    when(this);
    await world.start({ shared: !plane?.extraApiServerArguments, ...plane });
    if (serve) await world.serve(...serve);
  });
  afterEach(async function () {
    world.reportFailure(this.currentTest);
    if (!fresh && world.sandbox) await world.reset();
  });
  (fresh ? afterEach : after)(() => world.stop());
  return world;
}
