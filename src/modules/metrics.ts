// The state of Kymas and modules, under Lifecycle Manager's metric names, so that its dashboards keep working.
import { Counter, Gauge, type Registry } from 'prom-client';
import { asKyma, asModuleReleaseMeta, type Kyma, type State } from '../api/kinds.ts';
import { ANNOTATION, LABEL } from '../api/names.ts';
import type { Next } from '../controller/work-queue.ts';
import type { Home } from './home.ts';
import { isMandatory, kymaOf, moduleOf } from './installation.ts';

const STATES: readonly State[] = ['Ready', 'Processing', 'Deleting', 'Warning', 'Error', 'Unmanaged'];

type Labels = Record<string, string>;
type Sample = [Labels, number];

function eachState(labels: Labels, current: State | undefined): Sample[] {
  return STATES.map((state) => [{ ...labels, state }, Number(state === current)]);
}

function runtimeLabels({ metadata: { name, labels, annotations } }: Kyma): Labels {
  const [shoot = ''] = (annotations?.[ANNOTATION.runtimeDomain] ?? '').split('.');
  return { kyma_name: name, shoot, instance_id: labels?.[LABEL.instance] ?? '' };
}

/** Each gauge is worked out from the caches when it is scraped, so no series outlives its object. */
export function registerStateMetrics(registry: Registry, home: Home, hasMaintenancePolicy: boolean): void {
  const gauge = (name: string, help: string, labelNames: string[], samples: () => Sample[]): void => {
    const collect = (): void => {
      metric.reset();
      for (const [labels, value] of samples()) metric.set(labels, value);
    };
    const metric = new Gauge({
      name: `lifecycle_mgr_${name}`,
      help,
      labelNames,
      registers: [registry],
      collect,
    });
  };
  const kymas = (): Kyma[] => home.kymas.list().map(asKyma);
  const runtime = ['kyma_name', 'state', 'shoot', 'instance_id'];

  gauge('kyma_state', '1 for the state that a Kyma is in.', runtime, () =>
    kymas().flatMap((kyma) => eachState(runtimeLabels(kyma), kyma.status?.state)),
  );
  gauge('module_state', '1 for the state that a module is in.', ['module_name', ...runtime], () =>
    kymas().flatMap((kyma) =>
      (kyma.status?.modules ?? []).flatMap(({ name, state }) =>
        eachState({ module_name: name, ...runtimeLabels(kyma) }, state),
      ),
    ),
  );
  gauge('mandatory_modules', 'How many modules of the catalogue are mandatory.', [], () => [
    [{}, home.releaseMetas.list().filter((meta) => asModuleReleaseMeta(meta).spec?.mandatory).length],
  ]);
  gauge(
    'mandatory_module_state',
    '1 for the state that a mandatory module is in.',
    ['module_name', 'kyma_name', 'state'],
    () =>
      home
        .allManifests()
        .filter(isMandatory)
        .flatMap((m) => eachState({ module_name: moduleOf(m), kyma_name: kymaOf(m) }, m.status?.state)),
  );
  gauge('maintenance_window_config_read_success', '1 where a maintenance policy is loaded.', [], () => [
    [{}, Number(hasMaintenancePolicy)],
  ]);
}

/** Returns the function that counts how one run of a queue ended. */
export function registerRequeues(registry: Registry): (queue: string, outcome: Next) => void {
  const requeues = new Counter({
    name: 'lifecycle_mgr_requeue_reason_total',
    help: 'Passes that asked for another, by queue and cause.',
    labelNames: ['requeue_reason', 'requeue_type'],
    registers: [registry],
  });
  return (queue, outcome) => {
    if (outcome.next === 'retry')
      requeues.inc({ requeue_reason: `${queue}_failed`, requeue_type: 'unexpected' });
    if (outcome.next !== 'again') return;
    requeues.inc({
      requeue_reason: `${queue}_${outcome.afterMs === 0 ? 'next_step' : 'look_again'}`,
      requeue_type: 'intended',
    });
  };
}
