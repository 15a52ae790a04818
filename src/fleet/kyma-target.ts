// Which Kyma `enable`, `disable` and `status` are about: the cluster's own, a runtime's, or that of a control plane's runtime.
import { decodeKyma, type Kyma, type Manifest } from '../api/kinds.ts';
import { ANNOTATION, RUNTIME_KYMA } from '../api/names.ts';
import { isTerminating } from '../api/object.ts';
import { KYMAS, MANIFESTS, type Resource } from '../api/resources.ts';
import { hasStatus, unless } from '../kube/api-error.ts';
import type { Cluster } from '../kube/cluster.ts';
import { contextFor, type Kubeconfig } from '../kube/config/credentials.ts';
import { groupPath } from '../kube/paths.ts';
import { type CommandSession, lifecycleReader } from '../modules/reader.ts';
import { type ClusterChoice, commandText } from '../problems/command.ts';
import { InputError } from '../problems/errors.ts';
import { didYouMean } from '../text/nearest.ts';
import { firstFew } from '../text/wording.ts';
import { RUNTIME_KYMA_NAME } from './decide/runtime-kyma.ts';
import { listManifests } from './scope.ts';
import { readRuntimeKyma } from './sync/kyma.ts';
import { hasRuntime, withRuntime } from './with-runtime.ts';

export type KymaTarget =
  | { is: 'here'; session: CommandSession }
  | { is: 'runtime'; kyma: Kyma }
  | { is: 'fleet'; kymas: Kyma[] };

function runtimeSession({ choice }: CommandSession, cluster: Cluster): CommandSession {
  const { namespace } = RUNTIME_KYMA;
  const kymas = async (): Promise<Kyma[]> => {
    const live = await readRuntimeKyma(cluster.client);
    if (live) return [decodeKyma(live)];
    // One made here would list this one module, and so disable all the others.
    throw new Error(
      `the runtime has no ${RUNTIME_KYMA_NAME} just now. Try again once the control plane has made it, if one still manages this cluster.`,
    );
  };
  return { cluster, namespace, choice, lifecycle: { ...lifecycleReader(cluster.client, namespace), kymas } };
}

export async function isRuntime({ client }: Cluster): Promise<boolean> {
  const live = await unless([403], readRuntimeKyma(client));
  if (live) return live.metadata.annotations?.[ANNOTATION.ownedBy] !== undefined;
  // Its Kyma may be about to be restored. Only a runtime has Kymas and no Manifests.
  const discovery = client.getPath<{ resources: { name: string }[] }>(groupPath(KYMAS));
  const served = await unless([403, 404], discovery);
  const serves = ({ plural }: Resource): boolean =>
    served?.resources.some(({ name }) => name === plural) ?? false;
  return serves(KYMAS) && !serves(MANIFESTS);
}

export async function findTarget(session: CommandSession): Promise<KymaTarget> {
  const [{ cluster, lifecycle, namespace }, name] = [session, session.choice.kyma];
  // A runtime's users may have no right to look anywhere but at its Kyma.
  const kymas = await lifecycle
    .kymas()
    .catch(async (error: unknown) =>
      hasStatus(error, 403) && (await isRuntime(cluster)) ? [] : Promise.reject(error),
    );
  const mayBeRuntime = kymas.length === 0 || namespace === RUNTIME_KYMA.namespace;
  if (mayBeRuntime && (await isRuntime(cluster))) {
    if (name === undefined) return { is: 'here', session: runtimeSession(session, cluster) };
    throw new InputError('--kyma is for a control plane, and this cluster is a runtime. Leave it out.');
  }
  if (name === undefined) return kymas.some(hasRuntime) ? { is: 'fleet', kymas } : { is: 'here', session };
  const names = kymas.map(({ metadata }) => metadata.name);
  const kyma = kymas[names.indexOf(name)];
  if (kyma) return { is: 'runtime', kyma };
  const status = commandText(['modwarden', 'status'], { ...session.choice, kyma: undefined });
  throw new InputError(
    `there is no Kyma "${name}" in ${namespace}.${didYouMean(name, names)} To list them: ${status}`,
  );
}

/** Runs `work` where the Kyma that counts can be edited. */
export async function withKyma<T>(
  session: CommandSession,
  work: (session: CommandSession) => Promise<T>,
): Promise<T> {
  const target = await findTarget(session);
  if (target.is === 'here') return work(target.session);
  if (target.is === 'runtime') {
    if (isTerminating(target.kyma))
      throw new Error(
        `the Kyma ${session.choice.kyma} is being deleted, so all its modules are being removed.`,
      );
    return withRuntime(session.cluster.client, target.kyma, (cluster) =>
      work(runtimeSession(session, cluster)),
    );
  }
  throw mustChooseRuntime(target.kymas);
}

/** The Manifests of that Kyma. Undefined where they cannot be read, as from inside a runtime. */
export async function readManifests(
  session: CommandSession,
  target: KymaTarget,
): Promise<Manifest[] | undefined> {
  const { cluster, lifecycle, namespace } = session;
  if (target.is === 'runtime')
    return unless([403], listManifests(cluster.client, namespace, target.kyma.metadata.name));
  return target.is === 'here' && target.session === session
    ? unless([403], lifecycle.manifests())
    : undefined;
}

export function mustChooseRuntime(kymas: readonly Kyma[]): InputError {
  const names = kymas.map(({ metadata }) => metadata.name);
  return new InputError(`this is a control plane. Say which runtime with --kyma: ${firstFew(names, 5)}.`);
}

/** The flags that send kubectl to a runtime, where the user's own lead to its control plane. */
export function runtimeChoice(
  { kubeconfig }: ClusterChoice,
  kubeconfigs: readonly Kubeconfig[],
  server: string,
): ClusterChoice {
  const context = contextFor(kubeconfigs, server);
  return context === undefined ? {} : { context, kubeconfig };
}
