// Carries out the steps of an enabled module, which all concern its default CR.
import { attempt, messageOf } from '../api/errors.ts';
import type { InventoryEntry, Manifest } from '../api/kinds.ts';
import { MODULE_NAMESPACE } from '../api/names.ts';
import { describeRef, sentence } from '../api/wording.ts';
import { remedyFor } from '../apply/failure.ts';
import { ensureModuleNamespace } from '../apply/module-namespace.ts';
import { explainUnserved, placed, placeOf } from '../apply/plan.ts';
import { isConflict } from '../kube/api-error.ts';
import type { Cluster } from '../kube/cluster.ts';
import { takeCensus } from './census.ts';
import { defaultCrOf } from './installation.ts';
import { type InstallObservation, isDefaultCrDue, madeDefaultCr, nextInstallStep } from './lifecycle.ts';
import type { Outcome, Pass } from './pass.ts';
import { explainDefaultCr } from './waits.ts';

type Readiness = Pick<InstallObservation, 'applied' | 'managerAvailable'>;

async function observe(
  cluster: Cluster,
  manifest: Manifest,
  readiness: Readiness,
): Promise<InstallObservation> {
  const template = defaultCrOf(manifest.status?.installed);
  if (!template || !isDefaultCrDue(manifest)) return readiness;
  const resource = await cluster.discovery.served(template);
  const place = resource && placeOf(template, resource);
  const at = manifest.status?.defaultResource ?? place;
  return { ...readiness, place, live: at && (await cluster.fresh.get(at)) };
}

async function create({ cluster, record, announce }: Pass, at: InventoryEntry): Promise<Outcome> {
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
    if (at.namespace === MODULE_NAMESPACE) await ensureModuleNamespace(cluster.client);
    await cluster.client.create(resource, object);
  } catch (error) {
    if (isConflict(error)) throw error;
    const remedy = remedyFor(error, "the template's spec.data");
    const message = `cannot create the default CR ${describeRef(at)}: ${sentence(messageOf(error))} ${remedy}`;
    return { report: { reason: 'DefaultCRFailed', message } };
  }
  await record.write(madeDefaultCr(record.manifest, at));
  await announce({ type: 'Normal', reason: 'DefaultCRCreated', message: `created ${describeRef(at)}` });
  return { moved: true };
}

function explainDelay(manifest: Manifest, { applied, place }: InstallObservation): Outcome {
  const template = defaultCrOf(manifest.status?.installed);
  if (!template || !applied || !isDefaultCrDue(manifest)) return {};
  const message = place ? 'the default CR follows once the manager is available' : explainUnserved(template);
  return { report: { reason: 'Installing', message } };
}

export async function advanceInstall(pass: Pass, readiness: Readiness): Promise<Outcome> {
  const { cluster, record } = pass;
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
      return create(pass, step.at);
    case 'await-old-default-cr': {
      const census = await attempt(() => takeCensus(manifest, new Set(), cluster.cached));
      const { fact, remedy } = explainDefaultCr(step.defaultCr, census.known ? census.value.associated : []);
      const message = `a new default CR follows once the old one is gone: ${fact}. ${remedy}.`;
      return { report: { reason: 'WaitingForOldDefaultCR', message } };
    }
  }
}
