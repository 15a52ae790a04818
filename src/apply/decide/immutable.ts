// What an upgrade cannot change in place. The API server decides; this table names the field, and works offline.
import { isCrd } from '../../api/inventory.ts';
import { ANNOTATION } from '../../api/names.ts';
import {
  fieldAt,
  type FieldPath,
  kindKey,
  kindOf,
  type KubeObject,
  listAt,
  sameKind,
} from '../../api/object.ts';
import { quantityOf } from '../../api/quantity.ts';
import { type Crd, JOBS } from '../../api/resources.ts';
import { isRecord, sameJson } from '../../base/json.ts';
import { isVolume, whyKept, whyRetained } from '../../protection/retention.ts';
import { deletesItsClaims } from '../../protection/survey.ts';
import { firstFew } from '../../text/wording.ts';
import { droppedStoredVersions } from './migration.ts';
import { withoutStringData } from './placeholders.ts';

/** A change that cannot be made in place. */
export interface BlockedChange {
  id: 'crd-scope' | 'stored-version' | 'immutable-field';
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
  'Deployment.apps': [selector],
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
    { ...ifImmutable('data'), read: (secret) => withoutStringData({ ...secret }).data },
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

const DEFAULTS = new Map<string, unknown>([
  ['volumeMode', 'Filesystem'],
  ['dnsPolicy', 'ClusterFirst'],
  ['schedulerName', 'default-scheduler'],
  ['terminationGracePeriodSeconds', 30],
  ['terminationMessagePath', '/dev/termination-log'],
  ['terminationMessagePolicy', 'File'],
  ['protocol', 'TCP'],
]);

function pullPolicyOf(image: unknown): string {
  return typeof image === 'string' && /(@|:(?!latest$)[^/]+$)/.test(image) ? 'IfNotPresent' : 'Always';
}

// Two spellings that the API server stores alike must compare alike. So this drops empty fields and the
// common defaults of pods and claims, and turns quantities into numbers.
function storedForm(value: unknown, isQuantities: boolean = false): unknown {
  if (Array.isArray(value)) return value.length === 0 ? undefined : value.map((item) => storedForm(item));
  if (!isRecord(value)) return value ?? undefined;
  const isDefault = (key: string): boolean =>
    value[key] === (key === 'imagePullPolicy' ? pullPolicyOf(value.image) : DEFAULTS.get(key));
  const entries = Object.entries(value)
    .filter(([key]) => !isDefault(key))
    .map(([key, field]) => [
      key,
      (isQuantities ? quantityOf(field) : undefined) ??
        storedForm(field, key === 'requests' || key === 'limits'),
    ])
    .filter(([, field]) => field !== undefined);
  return entries.length === 0 ? undefined : Object.fromEntries(entries);
}

function claimTemplatesOf(set: KubeObject): unknown {
  const claims = listAt(set, ['spec', 'volumeClaimTemplates']);
  return claims.map((claim) => [fieldAt(claim, ['metadata']), fieldAt(claim, ['spec'])]);
}

function isChanged(rule: ImmutableField, before: KubeObject, after: KubeObject, isLive: boolean): boolean {
  const { field, fallback, sticky = isLive, settable, when = () => true } = rule;
  const read = rule.read ?? ((object: KubeObject) => fieldAt(object, field.split('.')));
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

/** Whether `allow-replace` extends to this object as it is now. */
export function isReplaceable(before: KubeObject): boolean {
  return (
    Object.hasOwn(REPLACEABLE, kindKey(kindOf(before))) &&
    !deletesItsClaims(before) &&
    whyKept(before, 'replacement') === undefined
  );
}

/** A Job that has ended, or that expires and is not running, is simply made anew. */
export function isSpentJob(object: KubeObject): boolean {
  if (!sameKind(kindOf(object), JOBS) || !isReplaceable(object)) return false;
  const hasEnded = listAt(object, ['status', 'conditions']).some(
    (found) =>
      fieldAt(found, ['status']) === 'True' &&
      ['Complete', 'Failed'].includes(String(fieldAt(found, ['type']))),
  );
  return (
    hasEnded ||
    (fieldAt(object, ['spec', 'ttlSecondsAfterFinished']) !== undefined &&
      !fieldAt(object, ['status', 'active']))
  );
}

function fateOfOld(before: KubeObject): string {
  const isRetained = whyRetained(before, 'prune') !== undefined;
  if (!isVolume(before))
    return `The old one is then ${isRetained ? 'retained' : 'deleted, unless it is data'}.`;
  return `The new one starts empty, and the old one is ${isRetained ? 'retained' : 'deleted'} with its data.`;
}

function remedyForImmutable(before: KubeObject): string {
  const wait = sameKind(kindOf(before), JOBS) ? 'The upgrade goes ahead once the Job has finished. ' : '';
  if (isReplaceable(before))
    return `${wait}Keep the field as it was, or annotate the template ${ANNOTATION.allowReplace}=true to have the object deleted and created again.`;
  const kept = Object.hasOwn(REPLACEABLE, kindKey(kindOf(before)))
    ? whyKept(before, 'replacement')
    : undefined;
  if (kept !== undefined) return `It is not replaced, because ${kept}. Keep the field as it was.`;
  return deletesItsClaims(before)
    ? 'Replacing it would delete its volume claims. Keep the field as it was, or first release a version with persistentVolumeClaimRetentionPolicy.whenDeleted: Retain.'
    : `A ${before.kind} is never replaced. Keep the field as it was, or ship the new one under another name. ${fateOfOld(before)}`;
}

export function immutableFieldChange(before: KubeObject, field: string): BlockedChange {
  const fact = `changes ${field}, which cannot be changed in place`;
  return { id: 'immutable-field', path: field.split('.'), fact, remedy: remedyForImmutable(before) };
}

function blockedCrdChanges(before: Crd, after: Crd): BlockedChange[] {
  const changes: BlockedChange[] = [];
  if (before.spec.scope !== after.spec.scope) {
    changes.push({
      id: 'crd-scope',
      path: ['spec', 'scope'],
      fact: `changes spec.scope from ${before.spec.scope} to ${after.spec.scope}, which only deleting it and all its objects could do`,
      remedy:
        'Keep the scope; or export its objects and the default CR, delete the objects, disable the module, which deletes the default CR, and enable the new version.',
    });
  }
  const dropped = droppedStoredVersions(before, after);
  if (dropped.length > 0) {
    changes.push({
      id: 'stored-version',
      path: ['spec', 'versions'],
      fact: `drops the stored version ${firstFew(dropped)} from spec.versions`,
      remedy: `A cluster that has objects of it holds the upgrade until modwarden migrate has rewritten them. To have that done unasked, annotate the template ${ANNOTATION.migrateStorage}=true.`,
    });
  }
  return changes;
}

/** What the API server would refuse of this change, as far as we know. Leaving out a field of a `live` object changes nothing. */
export function blockedChangesOf(
  before: KubeObject,
  after: KubeObject,
  from: 'manifest' | 'live' = 'manifest',
): BlockedChange[] {
  const kind = kindKey(kindOf(after));
  const rules = [REPLACEABLE, IRREPLACEABLE].flatMap((table) =>
    Object.hasOwn(table, kind) ? (table[kind] ?? []) : [],
  );
  return [
    ...(isCrd(kindOf(after)) ? blockedCrdChanges(before as Crd, after as Crd) : []),
    ...rules
      .filter((rule) => isChanged(rule, before, after, from === 'live'))
      .map(({ field }) => immutableFieldChange(before, field)),
  ];
}
