import type { Registry } from 'prom-client';
import { readKyma, readModuleReleaseMeta } from '../../api/kinds.ts';
import { type Labels, type Sample, scrapedGauge } from '../../controller/gauge.ts';
import type { LifecycleCache } from '../cache.ts';
import { stateOfRollout } from './decide/progress.ts';
import { type Rollout, surveyRollouts } from './decide/survey.ts';

/** Every replica of every shard reports the whole fleet. */
export function registerRolloutMetrics(registry: Registry, lifecycle: LifecycleCache): void {
  const each = (samples: (labels: Labels, rollout: Rollout) => Sample[]) => (): Sample[] =>
    lifecycle.releaseMetas
      .list()
      .map(readModuleReleaseMeta)
      .filter(({ spec }) => spec?.rollout)
      .flatMap((meta) =>
        surveyRollouts(meta, lifecycle.kymas.list().map(readKyma), Date.now()).rollouts.flatMap((rollout) =>
          samples({ module_name: meta.metadata.name, version: rollout.version }, rollout),
        ),
      );
  scrapedGauge(
    registry,
    'modwarden_rollout_state',
    '1 for the state that a rollout is in.',
    ['module_name', 'version', 'state'],
    each((labels, rollout) => [[{ ...labels, state: stateOfRollout(rollout) }, 1]]),
  );
  scrapedGauge(
    registry,
    'modwarden_rollout_runtimes',
    'How many runtimes of a stage are in each phase.',
    ['module_name', 'version', 'stage', 'phase'],
    each((labels, { stages }) =>
      stages.flatMap(({ stage, members }) =>
        Object.entries(members).map(([phase, all]): Sample => [
          { ...labels, stage: stage.name, phase },
          all.length,
        ]),
      ),
    ),
  );
}
