import type { Kyma, KymaStatus, Manifest, RuntimeSpec } from '../../api/kinds.ts';
import { LABEL, RUNTIME_KYMA } from '../../api/names.ts';
import { fieldAt, type KubeObject } from '../../api/object.ts';
import { KYMAS, NAMESPACES } from '../../api/resources.ts';
import { sameJson } from '../../base/json.ts';
import { unless } from '../../kube/api-error.ts';
import type { KubeClient } from '../../kube/client.ts';
import { watchOne } from '../../kube/watch-cache.ts';
import type { Watches } from '../../kube/watches.ts';
import { initialKyma, metadataFor, specOf, statusFor } from '../decide/runtime-kyma.ts';

// No webhook is called for a read, so a runtime that takes longer is not answering.
const READ_TIMEOUT_MS = 10_000;

const WATCH = watchOne(KYMAS, RUNTIME_KYMA);

// As Lifecycle Manager makes it. Kyma's modules count on these.
const NAMESPACE_LABELS = {
  [LABEL.managedBy]: 'kyma',
  'istio-injection': 'enabled',
  'namespaces.warden.kyma-project.io/validate': 'enabled',
};

export function readRuntimeKyma(client: KubeClient): Promise<KubeObject | undefined> {
  return unless([404], client.get(KYMAS, RUNTIME_KYMA, { timeoutMs: READ_TIMEOUT_MS }));
}

export function usableSpec(live: KubeObject | undefined): RuntimeSpec | undefined {
  try {
    return live && specOf(live);
  } catch {
    return undefined;
  }
}

/** Reads and writes the Kyma in one runtime. */
export class KymaSync {
  readonly #client: KubeClient;
  readonly #watches: Watches;
  readonly #onSpec: (spec: RuntimeSpec) => void;
  /** Newer than the record where an edit and the deletion came between two passes. */
  #lastSeen: { uid?: string; generation: number; spec: RuntimeSpec } | undefined;
  #written: string | undefined;

  /** `onSpec` hears of every version, in order. */
  constructor(client: KubeClient, watches: Watches, onSpec: (spec: RuntimeSpec) => void) {
    this.#client = client;
    this.#watches = watches;
    this.#onSpec = onSpec;
  }

  watch(wake: () => void): void {
    const listener = (changed?: KubeObject): void => {
      this.#see(changed ?? this.#watches.current(WATCH)?.get(RUNTIME_KYMA));
      if (!changed || changed.metadata.resourceVersion !== this.#written) wake();
    };
    this.#watches.follow('kyma', [{ spec: WATCH, listener }]);
  }

  #see(live: KubeObject | undefined): void {
    const spec = usableSpec(live);
    if (!live || !spec) return;
    const { uid, generation = 0 } = live.metadata;
    if (this.#lastSeen && this.#lastSeen.uid === uid && this.#lastSeen.generation > generation) return;
    this.#lastSeen = { uid, generation, spec };
    this.#onSpec(spec);
  }

  get watching(): boolean {
    return this.#watches.current(WATCH) !== undefined;
  }

  /** Whether the watch has yet to show an earlier version of it, which may have had `managed: false`. */
  isAhead({ metadata: { uid, generation = 0 } }: KubeObject): boolean {
    const seen = this.#watches.current(WATCH)?.get(RUNTIME_KYMA)?.metadata;
    return seen?.uid === uid && (seen?.generation ?? 0) < generation;
  }

  async read(): Promise<KubeObject | undefined> {
    const live = await readRuntimeKyma(this.#client);
    // While the watch is well, a read could only skip the versions that it has yet to show.
    if (!this.watching) this.#see(live);
    return live;
  }

  async create(kyma: Kyma, manifests: readonly Manifest[]): Promise<KubeObject> {
    const seed = initialKyma(kyma, this.#lastSeen?.spec, manifests);
    const metadata = { name: RUNTIME_KYMA.namespace, labels: NAMESPACE_LABELS };
    if (!(await this.#client.get(NAMESPACES, metadata, { metadataOnly: true })))
      await unless([409], this.#client.create(NAMESPACES, { apiVersion: 'v1', kind: 'Namespace', metadata }));
    return this.#client.create(KYMAS, seed);
  }

  async mark(live: KubeObject, kyma: Kyma): Promise<KubeObject> {
    const marks = metadataFor(kyma);
    const inPlace = Object.entries(marks).every(([field, wanted]) =>
      Object.entries(wanted).every(([key, value]) => fieldAt(live.metadata, [field, key]) === value),
    );
    const { resourceVersion } = live.metadata;
    return inPlace
      ? live
      : this.#client.patch(KYMAS, RUNTIME_KYMA, { metadata: { ...marks, resourceVersion } });
  }

  /** `status` must have been worked out from this very version. */
  async report(live: KubeObject, of: KymaStatus): Promise<void> {
    const status = statusFor(of, live.metadata.generation);
    if (sameJson(status, fieldAt(live, ['status']))) return;
    const written = await this.#client.update(KYMAS, { ...live, status }, { subresource: 'status' });
    this.#written = written.metadata.resourceVersion;
  }
}
