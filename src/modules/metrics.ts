// The state of Kymas and modules, under Lifecycle Manager's metric names, so that its dashboards keep working.
import type { Registry } from 'prom-client';
import { type Kyma, type Manifest, readKyma, readModuleReleaseMeta, type State } from '../api/kinds.ts';
import { isMandatory, kymaOf, moduleOf } from '../api/manifest.ts';
import { ANNOTATION, LABEL } from '../api/names.ts';
import type { Selector } from '../api/selector.ts';
import { type Labels, type Sample, scrapedGauge } from '../controller/gauge.ts';
import type { LifecycleCache } from './cache.ts';

const STATES: readonly State[] = ['Ready', 'Processing', 'Deleting', 'Warning', 'Error', 'Unmanaged'];

function eachState(labels: Labels, current: State | undefined): Sample[] {
  return STATES.map((state) => [{ ...labels, state }, Number(state === current)]);
}

function runtimeLabels({ metadata: { name, labels, annotations } }: Kyma): Labels {
  const [shoot = ''] = (annotations?.[ANNOTATION.runtimeDomain] ?? '').split('.');
  return { kyma_name: name, shoot, instance_id: labels?.[LABEL.instance] ?? '' };
}

export function registerStateMetrics(
  registry: Registry,
  lifecycle: LifecycleCache,
  isOurs: Selector,
  hasMaintenancePolicy: boolean,
): void {
  const gauge = scrapedGauge.bind(undefined, registry);
  const kymas = (): Kyma[] =>
    lifecycle.kymas
      .list()
      .filter(({ metadata }) => isOurs(metadata.labels))
      .map(readKyma);
  const manifests = (): Manifest[] => kymas().flatMap(({ metadata }) => lifecycle.manifestsOf(metadata.name));
  const runtime = ['kyma_name', 'state', 'shoot', 'instance_id'];

  gauge('lifecycle_mgr_kyma_state', '1 for the state that a Kyma is in.', runtime, () =>
    kymas().flatMap((kyma) => eachState(runtimeLabels(kyma), kyma.status?.state)),
  );
  gauge(
    'lifecycle_mgr_module_state',
    '1 for the state that a module is in.',
    ['module_name', ...runtime],
    () =>
      kymas().flatMap((kyma) =>
        (kyma.status?.modules ?? []).flatMap(({ name, state }) =>
          eachState({ module_name: name, ...runtimeLabels(kyma) }, state),
        ),
      ),
  );
  gauge('lifecycle_mgr_mandatory_modules', 'How many modules of the catalogue are mandatory.', [], () => [
    [{}, lifecycle.releaseMetas.list().filter((meta) => readModuleReleaseMeta(meta).spec?.mandatory).length],
  ]);
  gauge(
    'lifecycle_mgr_mandatory_module_state',
    '1 for the state that a mandatory module is in.',
    ['module_name', 'kyma_name', 'state'],
    () =>
      manifests()
        .filter(isMandatory)
        .flatMap((m) => eachState({ module_name: moduleOf(m), kyma_name: kymaOf(m) }, m.status?.state)),
  );
  gauge(
    'lifecycle_mgr_maintenance_window_config_read_success',
    '1 where a maintenance policy is loaded.',
    [],
    () => [[{}, Number(hasMaintenancePolicy)]],
  );
  gauge(
    'modwarden_removal_blocked_seconds',
    'How long a removal has waited for a person.',
    ['module_name', 'kyma_name'],
    () =>
      manifests().flatMap((manifest): Sample[] => {
        const since = Date.parse(manifest.status?.blockedSince ?? '');
        return Number.isNaN(since)
          ? []
          : [[{ module_name: moduleOf(manifest), kyma_name: kymaOf(manifest) }, (Date.now() - since) / 1000]];
      }),
  );
}
