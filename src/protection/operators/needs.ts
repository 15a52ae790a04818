// What a guarded workload cannot run without, apart from its rights.
import {
  fieldAt,
  isTerminating,
  type KubeObject,
  listAt,
  objectKey,
  type ObjectRef,
  refKey,
  refOf,
} from '../../api/object.ts';
import { SECRETS } from '../../api/resources.ts';
import { groupBy } from '../../base/collections.ts';
import { memoizeByObject } from '../../base/memoize.ts';
import { isMadeByPlatform } from '../contents.ts';
import { calledServices } from '../hooks.ts';
import { runsAs } from '../rights.ts';
import { conversionServiceOf, leadsTo } from '../serving.ts';
import type { OperatorMap, Served } from './discover.ts';
import { containersIn, type Facts } from './facts.ts';
import { type Guarded, guardedIn } from './guarded.ts';
import { sameInstaller } from './installer.ts';

export interface Need {
  ref: ObjectRef;
  by: Guarded;
  /** Goes between the object and the workload in a sentence. */
  relation: string;
  /** It is needed while objects of these exist. */
  serves: readonly Served[];
  /** The same while the operator is being upgraded, when a release may drop what the new version does without. */
  servesInUpgrade: readonly Served[];
  /** The workload may well do without it. */
  isDoubtful?: boolean;
}

const SOURCES = [
  ['Secret', ['secret', 'secretName']],
  ['Secret', ['secret', 'name']],
  ['Secret', ['secretRef', 'name']],
  ['Secret', ['valueFrom', 'secretKeyRef', 'name']],
  ['ConfigMap', ['configMap', 'name']],
  ['ConfigMap', ['configMapRef', 'name']],
  ['ConfigMap', ['valueFrom', 'configMapKeyRef', 'name']],
  ['PersistentVolumeClaim', ['persistentVolumeClaim', 'claimName']],
] as const;

/** Those without which its pods do not start. */
function mountsOf(workload: KubeObject): ObjectRef[] {
  const volumes = listAt(workload, ['spec', 'template', 'spec', 'volumes']);
  const containers = [...containersIn(workload), ...containersIn(workload, 'initContainers')];
  const holders = [
    ...volumes.flatMap((volume) => [volume, ...listAt(volume, ['projected', 'sources'])]),
    ...containers.flatMap((container) => [...listAt(container, ['env']), ...listAt(container, ['envFrom'])]),
  ];
  return holders.flatMap((holder) =>
    SOURCES.flatMap(([kind, path]) => {
      const [name, optional] = [fieldAt(holder, path), fieldAt(holder, [...path.slice(0, -1), 'optional'])];
      const namespace = workload.metadata.namespace ?? '';
      return typeof name === 'string' && optional !== true ? [{ group: '', kind, namespace, name }] : [];
    }),
  );
}

type NeedOfOne = Omit<Need, 'by' | 'serves'>;

// A node may have the image, or other credentials for it.
function pullSecretsOf(workload: KubeObject): NeedOfOne[] {
  return listAt(workload, ['spec', 'template', 'spec', 'imagePullSecrets']).map((secret) => ({
    ref: {
      ...SECRETS,
      namespace: workload.metadata.namespace ?? '',
      name: String(fieldAt(secret, ['name'])),
    },
    relation: 'pulls the images of',
    servesInUpgrade: [],
    isDoubtful: true,
  }));
}

function serviceNeeds({ workload, serves }: Guarded, { services, hooks }: Facts): NeedOfOne[] {
  return services
    .filter((service) => leadsTo(service, workload))
    .flatMap((service): NeedOfOne[] => {
      const isIt = (ref: ObjectRef | undefined): boolean =>
        ref !== undefined && refKey(ref) === objectKey(service);
      const converted = serves.filter(({ crd }) => isIt(conversionServiceOf(crd)));
      const callers = hooks.filter((hook) => calledServices(hook).some(isIt));
      // An upgrade may delete a Service before the configuration that it drops with it.
      const stays = callers.some(
        (hook) => !isTerminating(hook) && !sameInstaller(hook.installer, service.installer),
      );
      const relation = `is the Service for the ${converted.length > 0 ? 'conversion webhook' : 'webhooks'} of`;
      if (converted.length + callers.length === 0) return [];
      return [{ ref: refOf(service), relation, servesInUpgrade: stays ? serves : converted }];
    });
}

function needsOf(guarded: Guarded, facts: Facts): Need[] {
  const { workload, serves, isWebhookServer } = guarded;
  const essential = (relation: string) => (ref: ObjectRef) => ({ ref, relation, servesInUpgrade: serves });
  const all = [
    ...[runsAs(workload)].map(essential('is the ServiceAccount of')),
    ...mountsOf(workload).map(essential('is mounted by')),
    ...pullSecretsOf(workload),
    ...serviceNeeds(guarded, facts),
  ];
  return all.map((need) => ({
    ...need,
    by: guarded,
    serves,
    ...(isWebhookServer && { servesInUpgrade: [] }),
  }));
}

/** By the key of the needed object. */
export const needsIn = memoizeByObject((map: OperatorMap) =>
  groupBy(
    guardedIn(map).flatMap((guarded) => needsOf(guarded, map.facts)),
    ({ ref }) => refKey(ref),
  ),
);

// The controllers that fill a Secret without owning it.
const ISSUED_BY = [
  'cert-manager.io/certificate-name',
  'service.beta.openshift.io/originating-service-name',
  'service.alpha.openshift.io/originating-service-name',
];

/** Deleting such an object is how it is renewed. The garbage collector, too, would retry a denial for ever. */
export function isMadeAgain(object: KubeObject): boolean {
  const { ownerReferences = [], annotations = {} } = object.metadata;
  return (
    ownerReferences.length > 0 || ISSUED_BY.some((key) => key in annotations) || isMadeByPlatform(object)
  );
}
