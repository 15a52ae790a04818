// The findings about webhooks and APIServices that nothing answers.

import { describeObject, describeRef, kubectl } from '../../api/describe.ts';
import { isWebhookConfiguration } from '../../api/inventory.ts';
import {
  fieldAt,
  kindKey,
  kindOf,
  type KubeObject,
  objectKey,
  type ObjectRef,
  refKey,
  refOf,
} from '../../api/object.ts';
import { type Crd, SERVICES } from '../../api/resources.ts';
import { storageVersionOf } from '../../apply/decide/migration.ts';
import { isRecord, sameJson } from '../../base/json.ts';
import { calledServices } from '../../protection/hooks.ts';
import type { Fact, Facts } from '../../protection/operators/facts.ts';
import { conversionServiceOf, leadsTo } from '../../protection/serving.ts';
import { firstFew } from '../../text/wording.ts';
import { type ClusterScan, isScaledDown, type Mending, scaleUp, type ScanFinding } from './survey.ts';

interface Call {
  caller: KubeObject;
  service: ObjectRef;
  /** Begins a sentence. */
  subject: string;
  effect: string;
  /** What to do where the workload is not coming back. */
  givingUp: Mending;
}

function jsonPatch(object: KubeObject, operations: readonly object[]): Mending['commands'] {
  return [kubectl('patch', [object], '--type=json', '-p', JSON.stringify(operations))];
}

function admissionCalls(hook: KubeObject): Call[] {
  return calledServices(hook).flatMap((service, at) => {
    const [name, policy] = ['name', 'failurePolicy'].map((field) => fieldAt(hook, ['webhooks', at, field]));
    if (!service || policy === 'Ignore') return [];
    const commands = jsonPatch(hook, [
      { op: 'test', path: `/webhooks/${at}/name`, value: name },
      { op: 'replace', path: `/webhooks/${at}/failurePolicy`, value: 'Ignore' },
    ]);
    return [
      {
        caller: hook,
        service,
        subject: `the webhook ${String(name)} of ${describeObject(hook)}`,
        effect: 'Every write that it matches fails.',
        givingUp: { advice: 'Install its operator again. Or let those writes through unchecked', commands },
      },
    ];
  });
}

function apiCalls(hook: KubeObject): Call[] {
  const givingUp = {
    advice: 'Install its server again. Or stop serving that API',
    commands: [kubectl('delete', [hook])],
  };
  const effect = 'Discovery fails for its group, so no Namespace can finish terminating.';
  return calledServices(hook).flatMap((service) =>
    service ? [{ caller: hook, service, subject: describeObject(hook), effect, givingUp }] : [],
  );
}

// Without conversion, an object that is stored at another version would be relabelled, and lose fields.
function withoutConversion(crd: Crd): Mending {
  const storage = storageVersionOf(crd);
  if (!sameJson(crd.status?.storedVersions, [storage]))
    return {
      advice:
        'Install its operator again. Objects may be stored at several versions, and only its webhook can convert them',
      commands: [],
    };
  const commands = jsonPatch(crd, [
    { op: 'test', path: '/metadata/resourceVersion', value: crd.metadata.resourceVersion },
    { op: 'replace', path: '/spec/conversion', value: { strategy: 'None' } },
    ...(crd.spec.versions ?? []).map(({ name }, at) => ({
      op: 'replace',
      path: `/spec/versions/${at}/served`,
      value: name === storage,
    })),
  ]);
  return {
    advice: `Install its operator again. Or serve only ${storage}, at which all objects are stored`,
    commands,
  };
}

function conversionCalls(crd: Crd): Call[] {
  const service = conversionServiceOf(crd);
  if (!service || (crd.spec.versions ?? []).length < 2) return [];
  const subject = `the conversion webhook of the CRD ${crd.metadata.name}`;
  const effect = 'Its objects cannot be read at another version than their stored one.';
  return [{ caller: crd, service, subject, effect, givingUp: withoutConversion(crd) }];
}

function callsIn({ hooks, crds }: Facts): Call[] {
  return [
    ...hooks.flatMap((hook) =>
      isWebhookConfiguration(kindOf(hook)) ? admissionCalls(hook) : apiCalls(hook),
    ),
    ...crds.flatMap(conversionCalls),
  ];
}

/** The called Services whose selector fits no running workload. Pods of another kind of owner may still answer them. */
export function servicesWithoutWorkload(facts: Facts): Fact[] {
  const called = new Set(callsIn(facts).map(({ service }) => refKey(service)));
  return facts.services.filter(
    (service) =>
      called.has(objectKey(service)) &&
      fieldAt(service, ['spec', 'type']) !== 'ExternalName' &&
      isRecord(fieldAt(service, ['spec', 'selector'])) &&
      !facts.workloads.some((workload) => leadsTo(service, workload) && !isScaledDown(workload)),
  );
}

export function webhookFindings({ map: { facts }, withoutPods, unseen }: ClusterScan): ScanFinding[] {
  if (unseen.has(kindKey(SERVICES))) return [];
  const services = new Map(facts.services.map((service) => [objectKey(service), service]));
  return callsIn(facts).flatMap(({ caller, service: ref, subject, effect, givingUp }): ScanFinding[] => {
    const service = services.get(refKey(ref));
    if (service && !withoutPods.has(refKey(ref))) return [];
    const stopped = service ? facts.workloads.filter((workload) => leadsTo(service, workload)) : [];
    const behind =
      stopped.length > 0
        ? `and ${firstFew(stopped.map(describeObject))} behind that is scaled to zero`
        : 'which leads to no workload';
    return [
      {
        id: 'dead-webhook',
        severity: 'deny',
        about: refOf(caller),
        message: `${subject} calls ${describeRef(ref)}, ${service ? behind : 'which does not exist'}. ${effect}`,
        ...(stopped.length > 0 ? scaleUp(stopped) : givingUp),
      },
    ];
  });
}
