// The guard that runs in an operator's manager, and holds its finalizer on the default CR.
import { describeRef } from '../api/describe.ts';
import { isFinalizerName, MODULE_NAMESPACE } from '../api/names.ts';
import { type GroupKind, kindKey, type KubeObject, objectKey, type ObjectRef } from '../api/object.ts';
import type { ListScope, ObjectReader } from '../api/reader.ts';
import type { Resource } from '../api/resources.ts';
import { parseSelector } from '../api/selector.ts';
import { type Log, silent } from '../controller/log.ts';
import { DONE, type ReconcileResult, requeueAfter, RETRY, WorkQueue } from '../controller/work-queue.ts';
import { isConflict } from '../kube/api-error.ts';
import { KubeClient } from '../kube/client.ts';
import { Cluster } from '../kube/cluster.ts';
import type { Kubeconfig } from '../kube/credentials.ts';
import type { Subscription } from '../kube/watches.ts';
import { attempt, InputError, type Known, messageOf } from '../problems/errors.ts';
import { blockersIn, findUsage } from '../protection/usage.ts';
import { isAwaitingRelease, nextGuardStep } from './decide/guard-step.ts';
import { reportBlockers } from './report-blockers.ts';

/** A kind whose objects need the manager. Narrow it where several managers share its CRD. */
export interface WatchedKind extends GroupKind {
  namespace?: string;
  labelSelector?: string;
}

export interface GuardOptions {
  /** The default CR. Its namespace is `kyma-system` unless given, and is ignored for a cluster-scoped kind. */
  defaultCr: GroupKind & { name: string; namespace?: string };
  /** The value of the template's `modwarden.dev/manager-finalizer` annotation. */
  finalizer: string;
  watch: readonly WatchedKind[];
  /** One kubeconfig file, or several to merge. Without it, the pod's ServiceAccount is used. */
  kubeconfig?: string | readonly string[];
  log?: Log;
}

export interface Guard {
  /** Leaves the finalizer where it is: a manager that restarts must not let its CR go. */
  stop(): Promise<void>;
}

// Watches bring every change of an object. This covers a kind that is not served yet.
const RESYNC: ReconcileResult = requeueAfter(5000);

function checkOptions({ finalizer, watch }: GuardOptions): void {
  if (!isFinalizerName(finalizer)) {
    throw new InputError(
      `${JSON.stringify(finalizer)} is no finalizer name. Write it like example.com/cleanup.`,
    );
  }
  if (watch.length === 0) throw new InputError('there is nothing to watch. Name at least one kind.');
  for (const { labelSelector } of watch) if (labelSelector !== undefined) parseSelector(labelSelector);
}

function scopeOf({ namespace, labelSelector }: WatchedKind): ListScope {
  return { namespace, labelSelector };
}

class FinalizerGuard implements Guard {
  readonly #options: GuardOptions;
  readonly #at: ObjectRef;
  readonly #log: Log;
  readonly #cluster: Cluster;
  readonly #queue: WorkQueue;
  readonly #looked = new Set<WatchedKind>();
  #lastNotice: string | undefined;

  constructor(cluster: Cluster, options: GuardOptions) {
    this.#options = options;
    this.#at = { ...options.defaultCr, namespace: options.defaultCr.namespace ?? MODULE_NAMESPACE };
    this.#log = options.log ?? silent;
    this.#cluster = cluster;
    this.#queue = new WorkQueue({
      run: () => this.#reconcile(),
      onError: (_key, error) => {
        if (!isConflict(error)) this.#log.warn({ error: messageOf(error) }, 'will try again');
      },
    });
    this.#wake();
  }

  async stop(): Promise<void> {
    await Promise.all([this.#queue.stop(), this.#cluster.close()]);
  }

  readonly #wake = (): void => this.#queue.add('default-cr');

  async #reconcile(): Promise<ReconcileResult> {
    const resource = await this.#cluster.discovery.locate(this.#at);
    if (!resource) {
      this.#notice(`waiting for the kind ${kindKey(this.#at)} to be served`);
      return RESYNC;
    }
    const { finalizer } = this.#options;
    const cr = await this.#cluster.read(this.#at);
    const awaiting = cr !== undefined && isAwaitingRelease(cr, finalizer);
    await this.#follow(resource, awaiting);
    if (!cr) {
      this.#notice(`waiting for ${describeRef(this.#at)} to exist`);
      return DONE;
    }
    await this.#warnOfUnservedKinds();

    const step = nextGuardStep(
      cr,
      finalizer,
      awaiting ? await this.#blockers(cr) : { known: true, value: [] },
    );
    if (step.do === 'nothing') return DONE;
    if (step.do === 'report') {
      const { reason, message } = step;
      this.#notice(message);
      await reportBlockers(this.#cluster.client, resource, cr, { reason, message });
      return reason === 'ListFailed' ? RETRY : RESYNC;
    }
    await this.#cluster.client.setFinalizer(resource, cr, finalizer, step.do === 'hold-finalizer');
    this.#notice(`${step.do === 'release' ? 'released' : 'took'} the finalizer ${finalizer}`);
    return DONE;
  }

  /** The cache is trusted when it shows blockers. That there are none is confirmed by the API server. */
  async #blockers(cr: KubeObject): Promise<Known<KubeObject[]>> {
    const associatedKinds = this.#options.watch.map((kind) => ({ ...kind, scope: scopeOf(kind) }));
    // What the CR owns is collected only once the CR is gone, so waiting for it would never end.
    const footprint = { objects: new Set([objectKey(cr)]), crds: [], associatedKinds };
    const list = async (reader: ObjectReader): Promise<KubeObject[]> =>
      blockersIn(await findUsage(footprint, reader));
    const cached = await attempt(() => list(this.#cluster.cached));
    return cached.known && cached.value.length > 0 ? cached : attempt(() => list(this.#cluster.live));
  }

  // The associated kinds matter only while the CR terminates, so until then they cost no memory.
  async #follow(own: Resource, awaiting: boolean): Promise<void> {
    const { namespace, name } = this.#at;
    const specs: Subscription['spec'][] = [
      { resource: own, namespace, fieldSelector: `metadata.name=${name}` },
    ];
    for (const kind of awaiting ? this.#options.watch : []) {
      const resource = await this.#cluster.discovery.locate(kind).catch(() => undefined);
      if (resource) specs.push({ ...scopeOf(kind), resource });
    }
    const subscriptions = specs.map((spec) => ({
      spec: { ...spec, metadataOnly: true },
      listener: this.#wake,
    }));
    this.#cluster.watches.follow('guard', subscriptions);
  }

  /** A misspelt kind has no objects and blocks nothing, so it is reported before the CR is deleted. */
  async #warnOfUnservedKinds(): Promise<void> {
    for (const kind of this.#options.watch.filter((other) => !this.#looked.has(other))) {
      const found = await attempt(() => this.#cluster.discovery.locate(kind));
      if (!found.known) continue;
      this.#looked.add(kind);
      if (!found.value)
        this.#log.warn(
          { kind: kindKey(kind) },
          'this kind is not served, and so blocks nothing. Check its name.',
        );
    }
  }

  #notice(message: string): void {
    if (message !== this.#lastNotice) this.#log.info({ name: this.#at.name }, message);
    this.#lastNotice = message;
  }
}

export async function startGuard(kubeconfigs: readonly Kubeconfig[], options: GuardOptions): Promise<Guard> {
  checkOptions(options);
  return new FinalizerGuard(new Cluster(await KubeClient.connect(kubeconfigs)).followCrds(), options);
}
