// What an upgrade cannot change in place. The API server decides; this table names the field, and works offline.
import { isCrd } from '../../api/inventory.ts';
import { ANNOTATION } from '../../api/names.ts';
import { fieldAt, type FieldPath, kindKey, kindOf, type KubeObject } from '../../api/object.ts';
import { quantityOf } from '../../api/quantity.ts';
import type { Crd } from '../../api/resources.ts';
import { sameJson } from '../../base/json.ts';
import { firstFew } from '../../text/wording.ts';
import { claimTemplatesOf, secretDataOf, storedForm } from './stored-form.ts';

export interface Breach {
  rule: 'crd-scope' | 'stored-version' | 'immutable-field';
  path: FieldPath;
  /** Completes a sentence that starts with the object's name. */
  fact: string;
  remedy: string;
}

interface ImmutableField {
  field: string;
  /** What the API server fills in. */
  fallback?: unknown;
  /** Left out, it keeps the value that it has. */
  sticky?: boolean;
  /** It may be given a first value. */
  settable?: boolean;
  when?: (before: KubeObject, after: KubeObject) => boolean;
  read?: (object: KubeObject) => unknown;
}

const STORAGE = 'spec.resources.requests.storage';
const selector: ImmutableField = { field: 'spec.selector' };
const roleRef: ImmutableField[] = [{ field: 'roleRef.kind' }, { field: 'roleRef.name' }];
const ifImmutable = (field: string): ImmutableField => ({
  field,
  when: (before) => fieldAt(before, ['immutable']) === true,
});

/** These hold no data of their own, so deleting one and creating it again loses none. */
const REPLACEABLE: Record<string, ImmutableField[]> = {
  'Deployment.apps': [selector, { field: 'spec.strategy.type', when: leavesRollingDefaults }],
  'DaemonSet.apps': [selector],
  'ReplicaSet.apps': [selector],
  'StatefulSet.apps': [
    selector,
    { field: 'spec.serviceName' },
    { field: 'spec.podManagementPolicy', fallback: 'OrderedReady' },
    { field: 'spec.volumeClaimTemplates', read: claimTemplatesOf },
  ],
  'Job.batch': [
    { ...selector, sticky: true },
    { field: 'spec.template' },
    { field: 'spec.completionMode', fallback: 'NonIndexed' },
    {
      field: 'spec.completions',
      fallback: 1,
      when: (job) => fieldAt(job, ['spec', 'completionMode']) !== 'Indexed',
    },
    ...['podFailurePolicy', 'successPolicy', 'managedBy', 'backoffLimitPerIndex'].map((name) => ({
      field: `spec.${name}`,
    })),
  ],
  Service: [
    {
      field: 'spec.clusterIP',
      sticky: true,
      when: (service) => fieldAt(service, ['spec', 'type']) !== 'ExternalName',
    },
    {
      field: 'spec.loadBalancerClass',
      when: (...both) => both.every((service) => fieldAt(service, ['spec', 'type']) === 'LoadBalancer'),
    },
  ],
  'RoleBinding.rbac.authorization.k8s.io': roleRef,
  'ClusterRoleBinding.rbac.authorization.k8s.io': roleRef,
};

const IRREPLACEABLE: Record<string, ImmutableField[]> = {
  'CustomResourceDefinition.apiextensions.k8s.io': [{ field: 'spec.names.kind' }],
  PersistentVolumeClaim: [
    { field: 'spec.accessModes' },
    { field: STORAGE, when: shrinks },
    { field: 'spec.storageClassName', settable: true },
    { field: 'spec.volumeName', settable: true },
    { field: 'spec.volumeMode', fallback: 'Filesystem' },
    selector,
  ],
  Secret: [
    { field: 'type', fallback: 'Opaque' },
    ifImmutable('immutable'),
    { ...ifImmutable('data'), read: secretDataOf },
  ],
  ConfigMap: [ifImmutable('immutable'), ifImmutable('data'), ifImmutable('binaryData')],
  'StorageClass.storage.k8s.io': [
    { field: 'provisioner' },
    { field: 'parameters' },
    { field: 'reclaimPolicy', fallback: 'Delete' },
    { field: 'volumeBindingMode', fallback: 'Immediate' },
  ],
  'PriorityClass.scheduling.k8s.io': [
    { field: 'value' },
    { field: 'preemptionPolicy', fallback: 'PreemptLowerPriority' },
  ],
  'IngressClass.networking.k8s.io': [{ field: 'spec.controller' }],
  'RuntimeClass.node.k8s.io': [{ field: 'handler' }],
};

function isChanged(rule: ImmutableField, before: KubeObject, after: KubeObject, isLive: boolean): boolean {
  const {
    field,
    fallback,
    sticky = isLive,
    settable,
    when = () => true,
    read = (object) => fieldAt(object, field.split('.')),
  } = rule;
  const [old, wanted] = [before, after]
    .map((object) => storedForm(read(object)))
    .map((value) => (value === '' ? undefined : value));
  if ((sticky && wanted === undefined) || (settable && old === undefined)) return false;
  return when(before, after) && !sameJson(old ?? fallback, wanted ?? fallback);
}

function shrinks(before: KubeObject, after: KubeObject): boolean {
  const [old = 0, wanted = old] = [before, after].map((claim) =>
    quantityOf(fieldAt(claim, STORAGE.split('.'))),
  );
  return wanted < old;
}

// The defaults of a rolling update belong to nobody, so they stay, and Recreate forbids them.
function leavesRollingDefaults(before: KubeObject, after: KubeObject): boolean {
  const strategy = (object: KubeObject, field: string): unknown =>
    fieldAt(object, ['spec', 'strategy', field]);
  return strategy(after, 'type') === 'Recreate' && !strategy(before, 'rollingUpdate');
}

function losesClaims(object: KubeObject): boolean {
  return fieldAt(object, ['spec', 'persistentVolumeClaimRetentionPolicy', 'whenDeleted']) === 'Delete';
}

/** Whether `allow-replace` extends to this object as it is now. */
export function isReplaceable(before: KubeObject): boolean {
  return Object.hasOwn(REPLACEABLE, kindKey(kindOf(before))) && !losesClaims(before);
}

export function frozenField(before: KubeObject, field: string): Breach {
  const breach = {
    rule: 'immutable-field',
    path: field.split('.'),
    fact: `changes ${field}, which cannot be changed in place`,
  } as const;
  if (isReplaceable(before)) {
    return {
      ...breach,
      remedy: `Keep the field as it was, or annotate the template ${ANNOTATION.allowReplace}=true to have the object deleted and created again.`,
    };
  }
  const remedy = losesClaims(before)
    ? 'Replacing it would delete its volume claims. Keep the field as it was, or first release a version with persistentVolumeClaimRetentionPolicy.whenDeleted: Retain.'
    : `A ${before.kind} is never replaced. Keep the field as it was, or ship the new one under another name.`;
  return { ...breach, remedy };
}

function crdBreaches(before: Crd, after: Crd): Breach[] {
  const breaches: Breach[] = [];
  if (before.spec.scope !== after.spec.scope) {
    breaches.push({
      rule: 'crd-scope',
      path: ['spec', 'scope'],
      fact: `changes spec.scope from ${before.spec.scope} to ${after.spec.scope}, which only deleting it and all its objects could do`,
      remedy: 'Keep the scope; or export its objects, disable the module, and enable the new version.',
    });
  }
  const storage = (before.spec.versions ?? []).filter((version) => version.storage).map(({ name }) => name);
  const stored = new Set([...(before.status?.storedVersions ?? []), ...storage]);
  const dropped = [...stored].filter(
    (name) => !after.spec.versions?.some((version) => version.name === name),
  );
  if (dropped.length > 0) {
    breaches.push({
      rule: 'stored-version',
      path: ['spec', 'versions'],
      fact: `drops the stored version ${firstFew(dropped)} from spec.versions`,
      remedy:
        "Keep it listed; or go through a release that has both versions, rewrite each object, and take the old one out of the CRD's status.storedVersions.",
    });
  }
  return breaches;
}

/** What the API server would refuse of this change, as far as we know. Leaving out a field of a `live` object changes nothing. */
export function breachesOf(
  before: KubeObject,
  after: KubeObject,
  from: 'manifest' | 'live' = 'manifest',
): Breach[] {
  const kind = kindKey(kindOf(after));
  const rules = [REPLACEABLE, IRREPLACEABLE].flatMap((table) =>
    Object.hasOwn(table, kind) ? (table[kind] ?? []) : [],
  );
  return [
    ...(isCrd(kindOf(after)) ? crdBreaches(before as Crd, after as Crd) : []),
    ...rules
      .filter((rule) => isChanged(rule, before, after, from === 'live'))
      .map(({ field }) => frozenField(before, field)),
  ];
}
