import { LABEL } from '../api/names.ts';
import type { KubeObject } from '../api/object.ts';
import { SECRETS } from '../api/resources.ts';
import { kymaOfSecret } from '../api/secret.ts';
import { sameJson } from '../base/json.ts';
import { KubeClient } from '../kube/client.ts';
import { Cluster } from '../kube/cluster.ts';
import type { Credentials } from '../kube/config/kubeconfig.ts';
import { WatchCache } from '../kube/watch-cache.ts';
import type { LifecycleCache } from '../modules/cache.ts';
import { accessOf, type RuntimeAccess } from './access.ts';

// Bounds the sockets that one runtime's reviews can hold open.
const PARALLEL_READS = 8;

/** The runtimes' Secrets, and a way to read each runtime for admission. Every replica has one. */
export class RuntimeDirectory {
  readonly secrets: WatchCache;
  readonly #namespace: string;
  readonly #kymaBySecret = new Map<string, string>();
  readonly #listeners = new Set<(kyma: string) => void>();
  readonly #readers = new Map<string, { credentials: Credentials; cluster: Cluster }>();

  constructor(lifecycle: LifecycleCache) {
    const { client, namespace } = lifecycle;
    this.#namespace = namespace;
    this.secrets = new WatchCache(client, {
      resource: SECRETS,
      namespace,
      labelSelector: LABEL.kymaName,
      groupBy: kymaOfSecret,
    });
    const check = (name: string): void => {
      const access = this.accessOf(name);
      const same =
        access.secret === 'usable' && sameJson(access.credentials, this.#readers.get(name)?.credentials);
      if (!same || !lifecycle.kyma(name)) this.#close(name);
    };
    this.secrets.subscribe((secret) => this.#announce(secret));
    this.subscribe(check);
    lifecycle.kymas.subscribe((kyma) =>
      (kyma ? [kyma.metadata.name] : [...this.#readers.keys()]).forEach(check),
    );
  }

  /** Hears the name of each Kyma whose Secret may have changed. Returns the function that unsubscribes. */
  subscribe(listener: (kyma: string) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  accessOf(kyma: string): RuntimeAccess {
    return accessOf(kyma, this.secrets.group(kyma));
  }

  /** Undefined where it has no Secret. It watches nothing, so it holds no socket while nobody asks. */
  readerOf(kyma: string): Cluster | undefined {
    const access = this.accessOf(kyma);
    if (access.secret === 'absent') return undefined;
    if (access.secret !== 'usable') throw new Error(access.problem);
    const { credentials } = access;
    const reader = this.#readers.get(kyma) ?? {
      credentials,
      cluster: new Cluster(new KubeClient(async () => credentials, PARALLEL_READS)),
    };
    this.#readers.set(kyma, reader);
    return reader.cluster;
  }

  stop(): void {
    this.secrets.stop();
    for (const name of this.#readers.keys()) this.#close(name);
  }

  // A Secret that is relabelled concerns two Kymas, and its event names only the second.
  #announce(changed: KubeObject | undefined): void {
    const known = this.#kymaBySecret;
    const names = changed
      ? [changed.metadata.name]
      : [...known.keys(), ...this.secrets.list().map(({ metadata }) => metadata.name)];
    const concerned = new Set<string | undefined>();
    for (const name of names) {
      const secret = this.secrets.get({ namespace: this.#namespace, name });
      concerned.add(known.get(name)).add(secret && kymaOfSecret(secret));
      if (secret) known.set(name, kymaOfSecret(secret));
      else known.delete(name);
    }
    for (const kyma of concerned)
      if (kyma !== undefined) for (const listener of this.#listeners) listener(kyma);
  }

  #close(name: string): void {
    void this.#readers.get(name)?.cluster.close();
    this.#readers.delete(name);
  }
}
