// Which objects an SLO or an AlertPolicy refers to. It validates nothing, so it works on invalid objects too.
import { SLO_ANNOTATION } from '../../api/names.ts';
import { fieldAt, type FieldPath, type KubeObject, listAt } from '../../api/object.ts';
import {
  ALERT_CONDITIONS,
  ALERT_POLICIES,
  ALERT_TARGETS,
  DATASOURCES,
  type Resource,
  SLIS,
  SLOS,
} from '../../api/resources.ts';
import { datasourcesOf } from './indicator.ts';

export interface Reference {
  resource: Resource;
  name: string;
  /** The field of the SLO or AlertPolicy that leads to it, directly or through another object. */
  path: FieldPath;
}

export function referenceKey({ resource, name }: { resource: { kind: string }; name: string }): string {
  return `${resource.kind}/${name}`;
}

/** Looks in the namespace of the object that has the reference. */
export type FindObject = (resource: Resource, name: string) => KubeObject | undefined;

function named(resource: Resource, holder: unknown, field: FieldPath, path: FieldPath): Reference[] {
  const name = fieldAt(holder, field);
  return typeof name === 'string' && name !== '' ? [{ resource, name, path }] : [];
}

function ofPolicy(spec: unknown, locate: (field: FieldPath) => FieldPath): Reference[] {
  const lists = [
    [ALERT_CONDITIONS, 'conditions', 'conditionRef'],
    [ALERT_TARGETS, 'notificationTargets', 'targetRef'],
  ] as const;
  return lists.flatMap(([resource, list, field]) =>
    listAt(spec, [list]).flatMap((item, index) =>
      named(resource, item, [field], locate([list, index, field])),
    ),
  );
}

/** The annotation comes first, because osko reads nothing else, and its own samples have stale names in their SLIs. */
export function datasourceOf(slo: KubeObject, find: FindObject): Reference | undefined {
  const path = ['metadata', 'annotations', SLO_ANNOTATION.datasource];
  const [annotated] = named(DATASOURCES, slo, path, path);
  if (annotated) return annotated;
  const [sli] = named(SLIS, slo, ['spec', 'indicatorRef'], ['spec', 'indicatorRef']);
  const holder = sli ? find(SLIS, sli.name) : fieldAt(slo, ['spec', 'indicator']);
  const [name] = datasourcesOf(fieldAt(holder, ['spec']) ?? {});
  return name === undefined
    ? undefined
    : { resource: DATASOURCES, name, path: sli?.path ?? ['spec', 'indicator'] };
}

/** Includes indirect references, such as the condition of an SLO's AlertPolicy. */
export function referencesOf(object: KubeObject, find: FindObject): Reference[] {
  if (object.kind === ALERT_POLICIES.kind)
    return ofPolicy(fieldAt(object, ['spec']), (field) => ['spec', ...field]);
  if (object.kind !== SLOS.kind) return [];
  const policies = listAt(object, ['spec', 'alertPolicies']).flatMap((item, index) => {
    const at = ['spec', 'alertPolicies', index];
    const [policy] = named(ALERT_POLICIES, item, ['alertPolicyRef'], [...at, 'alertPolicyRef']);
    if (!policy) return ofPolicy(fieldAt(item, ['spec']), (field) => [...at, 'spec', ...field]);
    return [policy, ...ofPolicy(fieldAt(find(ALERT_POLICIES, policy.name), ['spec']), () => policy.path)];
  });
  const datasource = datasourceOf(object, find);
  return [
    ...named(SLIS, object, ['spec', 'indicatorRef'], ['spec', 'indicatorRef']),
    ...(datasource ? [datasource] : []),
    ...policies,
  ];
}
