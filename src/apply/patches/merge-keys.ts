// The lists of Kubernetes' own kinds that a strategic-merge patch merges. Every other list is replaced whole.
import { type GroupKind, kindKey } from '../../api/object.ts';

/** The fields that tell a list's items apart, by the list's dotted path. None, for a list of plain values. */
export type MergeKeys = ReadonlyMap<string, readonly string[]>;

type Entries = [string, string[]][];

function under(prefix: string, entries: Entries): Entries {
  return entries.map(([path, keys]) => [`${prefix}.${path}`, keys]);
}

const METADATA: Entries = [
  ['metadata.finalizers', []],
  ['metadata.ownerReferences', ['uid']],
];
const CONTAINER: Entries = [
  ['env', ['name']],
  ['ports', ['containerPort', 'protocol']],
  ['volumeMounts', ['mountPath']],
  ['volumeDevices', ['devicePath']],
];
const POD: Entries = [
  ...METADATA,
  ...under('spec', [
    ...['containers', 'initContainers'].flatMap((list): Entries => [
      [list, ['name']],
      ...under(list, CONTAINER),
    ]),
    ['volumes', ['name']],
    ['imagePullSecrets', ['name']],
    ['hostAliases', ['ip']],
    ['topologySpreadConstraints', ['topologyKey', 'whenUnsatisfiable']],
  ]),
];
const WORKLOAD = under('spec.template', POD);

const KINDS = new Map<string, Entries>([
  ['Pod', POD],
  ...['Deployment.apps', 'StatefulSet.apps', 'DaemonSet.apps', 'ReplicaSet.apps', 'Job.batch'].map(
    (kind): [string, Entries] => [kind, WORKLOAD],
  ),
  ['CronJob.batch', under('spec.jobTemplate', WORKLOAD)],
  ['Service', [['spec.ports', ['port', 'protocol']]]],
  ['ServiceAccount', [['secrets', ['name']]]],
  ['ValidatingWebhookConfiguration.admissionregistration.k8s.io', [['webhooks', ['name']]]],
  ['MutatingWebhookConfiguration.admissionregistration.k8s.io', [['webhooks', ['name']]]],
]);

export function mergeKeysOf(kind: GroupKind): MergeKeys {
  const isBuiltIn = !kind.group.includes('.') || kind.group.endsWith('.k8s.io');
  return new Map([...(isBuiltIn ? METADATA : []), ...(KINDS.get(kindKey(kind)) ?? [])]);
}
