// The guard that runs in an operator's manager, and holds its finalizer on the default CR.
import { withCondition } from '../api/conditions.ts';
import { describeRef } from '../api/describe.ts';
import type { Condition } from '../api/kinds.ts';
import { isFinalizerName, MODULE_NAMESPACE } from '../api/names.ts';
import { type GroupKind, kindKey, type KubeObject, objectKey, type ObjectRef } from '../api/object.ts';
import type { ListScope, ObjectReader } from '../api/reader.ts';
import type { Resource } from '../api/resources.ts';
import { parseSelector } from '../api/selector.ts';
import { isRecord, sameJson } from '../base/json.ts';
import { type Log, silent } from '../controller/log.ts';
import { DONE, type ReconcileResult, requeueAfter, RETRY, WorkQueue } from '../controller/work-queue.ts';
import { hasStatus, isConflict, unless } from '../kube/api-error.ts';
import { KubeClient } from '../kube/client.ts';
import { Cluster } from '../kube/cluster.ts';
import type { Kubeconfig } from '../kube/config/credentials.ts';
import type { WatchSpec } from '../kube/watch-cache.ts';
import { attempt, InputError, type Known, messageOf } from '../problems/errors.ts';
import { blockersIn, findUsage } from '../protection/usage.ts';
import { isAwaitingRelease, nextGuardStep } from './decide/guard-step.ts';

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

/** Sets the condition `DeletionBlocked` on the CR, and leaves the rest of its status to the operator. */
async function reportBlockers(
  client: KubeClient,
  resource: Resource,
  cr: KubeObject & { status?: unknown },
  why: Pick<Condition, 'reason' | 'message'>,
): Promise<void> {
  const old = isRecord(cr.status) ? cr.status : {};
  const before = Array.isArray(old.conditions) ? (old.conditions as Condition[]) : [];
  const conditions = withCondition(before, { type: 'DeletionBlocked', status: 'True', ...why }, new Date());
  if (sameJson(conditions, before)) return;

  const write = async (status: object): Promise<void> => {
    const patch = { metadata: { resourceVersion: cr.metadata.resourceVersion }, status };
    // A CRD with no status subresource takes its status on the object itself.
    const onSubresource = client.patch(resource, cr.metadata, patch, { subresource: 'status' });
    if (!(await unless([404], onSubresource))) await client.patch(resource, cr.metadata, patch);
  };
  try {
    await write({ conditions });
  } catch (error) {
    // Kyma's module CRs require a state, which an operator that never ran has not written.
    if (!hasStatus(error, 422) || old.state !== undefined) throw error;
    await write({ conditions, state: 'Warning' });
  }
}

class FinalizerGuard implements Guard {
  readonly #options: GuardOptions;
  readonly #crRef: ObjectRef;
  readonly #log: Log;
  readonly #cluster: Cluster;
  readonly #queue: WorkQueue;
  readonly #checkedKinds = new Set<WatchedKind>();
  #lastNotice: string | undefined;

  constructor(cluster: Cluster, options: GuardOptions) {
    this.#options = options;
    this.#crRef = { ...options.defaultCr, namespace: options.defaultCr.namespace ?? MODULE_NAMESPACE };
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
    const resource = await this.#cluster.discovery.locate(this.#crRef);
    if (!resource) {
      this.#notice(`waiting for the kind ${kindKey(this.#crRef)} to be served`);
      return RESYNC;
    }
    const { finalizer } = this.#options;
    const cr = await this.#cluster.read(this.#crRef);
    const awaiting = cr !== undefined && isAwaitingRelease(cr, finalizer);
    await this.#follow(resource, awaiting);
    if (!cr) {
      this.#notice(`waiting for ${describeRef(this.#crRef)} to exist`);
      return DONE;
    }
    await this.#warnOfUnservedKinds();

    const blockers: Known<KubeObject[]> = awaiting ? await this.#blockers(cr) : { known: true, value: [] };
    const step = nextGuardStep(cr, finalizer, blockers);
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
    const { namespace, name } = this.#crRef;
    const specs: WatchSpec[] = [{ resource: own, namespace, fieldSelector: `metadata.name=${name}` }];
    for (const kind of awaiting ? this.#options.watch : []) {
      const resource = await this.#cluster.discovery.locate(kind).catch(() => undefined);
      if (resource) specs.push({ ...scopeOf(kind), resource });
    }
    const watches = specs.map((spec) => ({ spec: { ...spec, metadataOnly: true }, listener: this.#wake }));
    this.#cluster.watches.follow('guard', watches);
  }

  /** A misspelt kind has no objects and blocks nothing, so it is reported before the CR is deleted. */
  async #warnOfUnservedKinds(): Promise<void> {
    for (const kind of this.#options.watch.filter((other) => !this.#checkedKinds.has(other))) {
      const found = await attempt(() => this.#cluster.discovery.locate(kind));
      if (!found.known) continue;
      this.#checkedKinds.add(kind);
      const warning = 'this kind is not served, and so blocks nothing. Check its name.';
      if (!found.value) this.#log.warn({ kind: kindKey(kind) }, warning);
    }
  }

  #notice(message: string): void {
    if (message !== this.#lastNotice) this.#log.info({ name: this.#crRef.name }, message);
    this.#lastNotice = message;
  }
}

export async function startGuard(kubeconfigs: readonly Kubeconfig[], options: GuardOptions): Promise<Guard> {
  checkOptions(options);
  return new FinalizerGuard(new Cluster(await KubeClient.connect(kubeconfigs)).followCrds(), options);
}
