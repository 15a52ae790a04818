// Carries out the steps of an enabled module, which all concern its default CR.
import { describeRef } from '../../../api/describe.ts';
import type { InventoryEntry, Manifest } from '../../../api/kinds.ts';
import { defaultCrOf, targetNamespaceOf } from '../../../api/manifest.ts';
import { MODULE_NAMESPACE } from '../../../api/names.ts';
import { explainUnserved, placed, placeOf } from '../../../apply/decide/plan.ts';
import { remedyFor } from '../../../apply/failure.ts';
import { ensureModuleNamespace } from '../../../apply/module-namespace.ts';
import { isConflict } from '../../../kube/api-error.ts';
import type { Cluster } from '../../../kube/cluster.ts';
import { attempt, messageOf } from '../../../problems/errors.ts';
import { surveyOfFile } from '../../../protection/survey.ts';
import { findUsage } from '../../../protection/usage.ts';
import type { Outcome, ReconcileContext } from '../context.ts';
import { footprintOf } from '../decide/footprint.ts';
import {
  type InstallObservation,
  isDefaultCrDue,
  madeDefaultCr,
  nextInstallStep,
} from '../decide/lifecycle.ts';
import { explainDefaultCr } from '../decide/waits.ts';

type InstallReadiness = Pick<InstallObservation, 'applied' | 'managerAvailable'>;

async function observe(
  cluster: Cluster,
  manifest: Manifest,
  readiness: InstallReadiness,
): Promise<InstallObservation> {
  const template = defaultCrOf(manifest.status?.installed);
  if (!template || !isDefaultCrDue(manifest)) return readiness;
  const resource = await cluster.discovery.served(template);
  const place = resource && placeOf(template, resource);
  const at = manifest.status?.defaultResource ?? place;
  return { ...readiness, place, live: at && (await cluster.live.get(at)) };
}

async function create({ cluster, record, emit }: ReconcileContext, at: InventoryEntry): Promise<Outcome> {
  const { installed } = record.manifest.status ?? {};
  const template = defaultCrOf(installed);
  const resource = template && (await cluster.discovery.served(template));
  if (!template || !resource) return { moved: true };

  const object = placed(template, at);
  // Put in here as well as by the webhook, which may be off or not registered yet.
  if (installed?.managerFinalizer !== undefined) {
    object.metadata.finalizers = [
      ...new Set([...(object.metadata.finalizers ?? []), installed.managerFinalizer]),
    ];
  }
  try {
    if ([MODULE_NAMESPACE, targetNamespaceOf(installed)].includes(at.namespace))
      await ensureModuleNamespace(cluster.client, at.namespace);
    await cluster.client.create(resource, object);
  } catch (error) {
    if (isConflict(error)) throw error;
    const message = `cannot create the default CR ${describeRef(at)}: ${messageOf(error)}`;
    return {
      report: { reason: 'DefaultCRFailed', message, remedy: remedyFor(error, "the template's spec.data") },
    };
  }
  await record.write(madeDefaultCr(record.manifest, at));
  await emit({ type: 'Normal', reason: 'DefaultCRCreated', message: `created ${describeRef(at)}` });
  return { moved: true };
}

function explainDelay(manifest: Manifest, { applied, place }: InstallObservation): Outcome {
  const template = defaultCrOf(manifest.status?.installed);
  if (!template || !applied || !isDefaultCrDue(manifest)) return {};
  const message = place ? 'the default CR follows once the manager is available' : explainUnserved(template);
  return { report: { reason: 'Installing', message } };
}

export async function advanceDefaultCr(
  context: ReconcileContext,
  readiness: InstallReadiness,
): Promise<Outcome> {
  const { cluster, record } = context;
  const { manifest } = record;
  const observed = await attempt(() => observe(cluster, manifest, readiness));
  const step = nextInstallStep(manifest, observed);
  switch (step.do) {
    case 'nothing':
      return observed.known ? explainDelay(manifest, observed.value) : {};
    case 'hold':
      return { report: { reason: 'DefaultCRFailed', message: step.reason } };
    case 'record':
      await record.write(step.progress);
      return { moved: true };
    case 'create-default-cr':
      return create(context, step.at);
    case 'await-old-default-cr': {
      const usage = await attempt(() => findUsage(footprintOf(manifest), cluster.cached));
      const { associated, survey } = usage.known ? usage.value : { associated: [], survey: surveyOfFile([]) };
      const { message: fact, remedy } = explainDefaultCr(step.defaultCr, associated, survey);
      const message = `a new default CR follows once the old one is gone: ${fact}`;
      return { report: { reason: 'WaitingForOldDefaultCR', message, remedy } };
    }
  }
}
