// The webhook configurations, as a pure function of what the contracts must see.
import { LABEL } from '../src/api/names.ts';
import { type Unstructured, uniqueBy } from '../src/api/object.ts';
import {
  isLifecycleKind,
  MODULE_RELEASE_METAS,
  MUTATING_WEBHOOKS,
  type Resource,
  VALIDATING_WEBHOOKS,
} from '../src/api/resources.ts';
import type { Operation, Trigger } from './contract.ts';
import { type Phase, TIMEOUT_SECONDS } from './phases.ts';

export const CONFIGURATIONS: Record<Phase, Resource> = {
  mutate: MUTATING_WEBHOOKS,
  validate: VALIDATING_WEBHOOKS,
};

export interface Endpoint {
  /** The name of both configurations, and of the Service in front of the server. */
  name: string;
  namespace: string;
  /** Registers by URL instead of by Service. */
  url?: URL;
}

export type LocatedTrigger = Trigger & { resource: Resource };

function rule({ group, plural }: Resource, operations: readonly Operation[]): object {
  return { apiGroups: [group], apiVersions: ['*'], resources: [plural], operations };
}

function rulesOf(triggers: readonly LocatedTrigger[]): object[] {
  const rules = triggers.map(({ resource, operations }) => rule(resource, operations));
  return uniqueBy(rules, (item) => JSON.stringify(item));
}

function changed(field: string): string {
  const value = (object: string): string => `(has(${object}.${field}) ? ${object}.${field} : {})`;
  return `${value('object')} != ${value('oldObject')}`;
}

function inNamespace(namespace: string): object {
  return { matchLabels: { 'kubernetes.io/metadata.name': namespace } };
}

// The only requests that an outage may block. An edit of finalizers alone never comes here, and status
// is a subresource, which the rules leave out.
function lifecycleHook(triggers: readonly LocatedTrigger[], namespace: string): object {
  return {
    rules: rulesOf(triggers),
    failurePolicy: 'Fail',
    namespaceSelector: inNamespace(namespace),
    matchConditions: [
      { name: 'spec-changes', expression: `request.operation != 'UPDATE' || ${changed('spec')}` },
    ],
  };
}

function moduleHook(triggers: readonly LocatedTrigger[]): object {
  const names = [...new Set(triggers.map(({ name }) => name))];
  const expression = `has(request.name) && request.name in ${JSON.stringify(names)}`;
  return {
    rules: rulesOf(triggers),
    failurePolicy: 'Ignore',
    matchConditions: names.includes(undefined) ? [] : [{ name: 'named-objects', expression }],
  };
}

// It fails closed so that a probe hears why the server could not be reached. Nothing else has its label.
function probeHook(namespace: string): object {
  return {
    rules: [rule(MODULE_RELEASE_METAS, ['CREATE'])],
    failurePolicy: 'Fail',
    namespaceSelector: inNamespace(namespace),
    objectSelector: { matchLabels: { [LABEL.probe]: 'true' } },
  };
}

export function configuration(
  phase: Phase,
  triggers: readonly LocatedTrigger[],
  { name, namespace, url }: Endpoint,
  authority: string,
): Unstructured {
  const hook = (hookName: string, path: string, fields: object): object => ({
    name: `${hookName}.modwarden.dev`,
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    timeoutSeconds: TIMEOUT_SECONDS,
    clientConfig: {
      ...(url
        ? { url: url.href.replace(/\/$/, '') + path }
        : { service: { namespace, name, path, port: 443 } }),
      caBundle: Buffer.from(authority).toString('base64'),
    },
    ...fields,
  });
  const own = triggers.filter(({ kind }) => isLifecycleKind(kind));
  const foreign = triggers.filter(({ kind }) => !isLifecycleKind(kind));
  return {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: CONFIGURATIONS[phase].kind,
    metadata: { name, labels: { 'app.kubernetes.io/part-of': 'modwarden' } },
    webhooks: [
      ...(own.length > 0 ? [hook('lifecycle', `/${phase}`, lifecycleHook(own, namespace))] : []),
      ...(foreign.length > 0 ? [hook('modules', `/${phase}`, moduleHook(foreign))] : []),
      hook('probe', `/${phase}/probe`, probeHook(namespace)),
    ],
  };
}
