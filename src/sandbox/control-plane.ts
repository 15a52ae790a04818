import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { KubeClient } from '../kube/client.ts';
import {
  apiServerArguments,
  controllerManagerArguments,
  etcdArguments,
  FILES,
  kubeconfigOf,
  type Layout,
} from './arguments.ts';
import type { Binaries } from './binaries.ts';
import { Child, freePorts } from './child.ts';

const START_TIMEOUT_MS = 90_000;

export interface ControlPlaneOptions {
  binaries: Binaries;
  /** The kubeconfig's default namespace. */
  namespace: string;
  extraApiServerArguments?: (directory: string) => string[];
  /** Two for etcd, and one for the API server. By default the system picks them. */
  ports?: number[];
  signal?: AbortSignal;
}

/** A real etcd and kube-apiserver on loopback, with all their state in one temporary directory. */
export class ControlPlane {
  readonly directory: string;
  readonly kubeconfig: string;
  readonly server: string;
  readonly etcd: string;
  /** The admin's bearer token. */
  readonly token: string = randomBytes(24).toString('hex');
  /** Resolves with the end of its log when a process exits that nobody stopped. */
  readonly crashed: Promise<Error>;
  readonly #options: ControlPlaneOptions;
  readonly #layout: Layout;
  readonly #children = new Set<Child>();
  #apiServer: Child | undefined;
  #controllerManager: Child | undefined;
  #onCrash: (error: Error) => void = () => {};

  static async start(options: ControlPlaneOptions): Promise<ControlPlane> {
    const plane = new ControlPlane(options, options.ports ?? (await freePorts(3)));
    try {
      plane.#spawn(options.binaries.etcd, etcdArguments(plane.#layout));
      await plane.startApiServer();
      plane.startControllerManager();
      return plane;
    } catch (error) {
      await plane.stop();
      throw error;
    }
  }

  private constructor(options: ControlPlaneOptions, [etcdPort = 0, peerPort = 0, apiPort = 0]: number[]) {
    this.#options = options;
    this.crashed = new Promise((resolve) => (this.#onCrash = resolve));
    this.directory = mkdtempSync(join(tmpdir(), 'modwarden-sandbox-'));
    process.once('exit', this.#discard);
    this.#layout = { directory: this.directory, etcdPort, peerPort, apiPort };
    this.kubeconfig = join(this.directory, FILES.kubeconfig);
    this.server = `https://127.0.0.1:${apiPort}`;
    this.etcd = `http://127.0.0.1:${etcdPort}`;

    const write = (name: string, content: string): void =>
      writeFileSync(join(this.directory, name), content, { mode: 0o600 });
    const { token, server } = this;
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    write(FILES.signingKey, privateKey.export({ type: 'sec1', format: 'pem' }).toString());
    write(FILES.tokens, `${token},admin,admin,system:masters\n`);
    const cluster = { server, 'certificate-authority': join(this.directory, FILES.caBundle) };
    write(
      FILES.kubeconfig,
      kubeconfigOf({ name: 'modwarden-sandbox', cluster, token, namespace: options.namespace }),
    );
  }

  /** Starts it on the same port and data as before, and resolves when it is ready. */
  async startApiServer(): Promise<void> {
    const { binaries, extraApiServerArguments, signal } = this.#options;
    const extra = extraApiServerArguments?.(this.directory) ?? [];
    const child = this.#spawn(binaries.apiServer, [...apiServerArguments(this.#layout), ...extra]);
    this.#apiServer = child;
    const deadline = Date.now() + START_TIMEOUT_MS;
    while (!(await this.#isReady())) {
      await sleep(100, undefined, { signal });
      const dead = [...this.#children].find(({ running }) => !running);
      if (dead) throw dead.failure('did not start');
      if (Date.now() > deadline) throw child.failure(`was not ready within ${START_TIMEOUT_MS / 1000} s`);
    }
  }

  stopApiServer(): Promise<void> {
    return this.#kill(this.#apiServer);
  }

  startControllerManager(): void {
    const program = this.#options.binaries.controllerManager;
    if (program) this.#controllerManager = this.#spawn(program, controllerManagerArguments(this.#layout));
  }

  stopControllerManager(): Promise<void> {
    return this.#kill(this.#controllerManager);
  }

  /** Simulates a machine that hangs: connections stay open, and no request is answered. */
  freeze(frozen: boolean): void {
    this.#apiServer?.signal(frozen ? 'SIGSTOP' : 'SIGCONT');
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#children].map((child) => this.#kill(child)));
    process.off('exit', this.#discard);
    this.#discard();
  }

  // Synchronous, so that it also works while this process is exiting on an uncaught error.
  readonly #discard = (): void => {
    for (const child of this.#children) void child.kill();
    rmSync(this.directory, { recursive: true, force: true, maxRetries: 3 });
  };

  #spawn(program: string, args: readonly string[]): Child {
    const child = new Child(program, args, join(this.directory, `${basename(program)}.log`));
    this.#children.add(child);
    void child.ended.then(() => this.#children.has(child) && this.#onCrash(child.failure('ended')));
    return child;
  }

  async #kill(child: Child | undefined): Promise<void> {
    if (child) this.#children.delete(child);
    await child?.kill();
  }

  // A new client each time, because the certificate that the kubeconfig names does not exist at first.
  async #isReady(): Promise<boolean> {
    const client = await KubeClient.connect([this.kubeconfig]).catch(() => undefined);
    const ready = await client?.getText('/readyz').catch(() => undefined);
    await client?.close();
    return ready !== undefined;
  }
}
