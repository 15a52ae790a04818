// What disabling a module would do.
import { summarise } from '../api/describe.ts';
import type { Manifest, ModuleEntry } from '../api/kinds.ts';
import { entryOf } from '../api/kyma.ts';
import { isForced, isMandatory, isRemoving, isUnmanaging, moduleOf } from '../api/manifest.ts';
import { ANNOTATION } from '../api/names.ts';
import { objectKey, refOf } from '../api/object.ts';
import { findApplied } from '../apply/delete.ts';
import { uniqueBy } from '../base/collections.ts';
import { dependantsOf } from '../catalogue/requirements.ts';
import { lacksInventory } from '../modules/manifest/decide/backup.ts';
import { goingInRemoval } from '../modules/manifest/decide/drops.ts';
import { usageAmong } from '../modules/manifest/decide/footprint.ts';
import { skipsWaits } from '../modules/manifest/decide/lifecycle.ts';
import { attempt } from '../problems/errors.ts';
import { takenAndStranded } from '../protection/cost.ts';
import type { Disposal } from '../protection/disposal.ts';
import { asForced, blockersIn, type Usage } from '../protection/usage.ts';
import { sentence } from '../text/wording.ts';
import { foresee } from './foresee.ts';
import {
  blockerReason,
  type Forecast,
  forecast,
  listsOf,
  type PlannedBlocker,
  type PlanReport,
  reportOfPlan,
} from './report.ts';
import { manifestOf, type Setting, standstills } from './setting.ts';

export interface RemovalQuestion {
  module: string;
  /** As if its Manifest had the annotation that forces the removal. */
  force?: boolean;
  /** Leaves out what is collected and is no data, which is slow to find. */
  brief?: boolean;
}

function asRemoving(current: Manifest, entry: ModuleEntry | undefined, force: boolean): Manifest {
  const { metadata, spec } = current;
  const annotations = {
    ...metadata.annotations,
    [ANNOTATION.forceRemoval]: String(force || isForced(current)),
  };
  const customResourcePolicy = entry?.customResourcePolicy ?? spec?.customResourcePolicy;
  return {
    ...current,
    metadata: { ...metadata, annotations },
    spec: spec && { ...spec, customResourcePolicy, removing: true },
  };
}

function blockersOfRemoval(usage: Usage, { blockers }: Disposal): PlannedBlocker[] {
  const reasons = new Map(blockers.map((blocker) => [objectKey(blocker.object), blockerReason(blocker)]));
  return blockersIn(usage).map((object) => ({
    ...refOf(object),
    reason: reasons.get(objectKey(object)) ?? 'it needs the manager',
  }));
}

async function forecastRemoval(setting: Setting, manifest: Manifest, brief: boolean): Promise<Forecast> {
  const { cluster, manifests, write } = setting;
  const counted = await usageAmong(manifests, manifest, cluster.live);
  const forced = skipsWaits(manifest, counted);
  const usage = forced ? asForced(counted) : counted;
  const { refs, rules } = goingInRemoval(manifest, manifests);
  const own = [usage.defaultCr ?? [], usage.operatorOwned, usage.retained.map(({ object }) => object)].flat();
  const going = uniqueBy([...own, ...(await findApplied(refs, cluster.live))], objectKey);
  const { disposal, cleared, notes } = await foresee(
    cluster,
    going,
    { ...rules, pastBlockers: true },
    { everyKind: !brief, blockers: blockersIn(usage) },
  );

  const dependants = dependantsOf(manifest, manifests).map((other) => ({
    ...refOf(other),
    reason: `module "${moduleOf(other)}" requires this one`,
  }));
  const stranded = forced ? takenAndStranded(counted).stranded : [];
  return forecast({
    ...listsOf(disposal, write, cleared),
    blockers: [...dependants, ...blockersOfRemoval(usage, disposal)],
    notes: [
      ...(stranded.length === 0 ? [] : [`this leaves ${summarise(stranded)} with no manager.`]),
      ...notes,
    ],
  });
}

export async function planRemoval(
  setting: Setting,
  { module, force = false, brief = false }: RemovalQuestion,
): Promise<PlanReport> {
  const current = manifestOf(setting, module);
  const entry = setting.kyma && entryOf(setting.kyma, module);
  const subject = { module, action: 'disable', from: current?.status?.installed?.version } as const;
  const nothing = (note: string): PlanReport => reportOfPlan(subject, forecast({ notes: [note] }));
  if (entry?.managed === false || (current && isUnmanaging(current)))
    return nothing('it is unmanaged, and is left running.');
  if (!current || !(current.status?.installed || lacksInventory(current)))
    return nothing('it is not installed.');

  const holds = standstills(setting, current);
  if (isMandatory(current) && !isRemoving(current))
    holds.push('it is mandatory, so only deleting its ModuleReleaseMeta removes it.');
  const found = await attempt(() => forecastRemoval(setting, asRemoving(current, entry, force), brief));
  return reportOfPlan(
    subject,
    found.known ? { ...found.value, holds } : forecast({ holds: [...holds, sentence(found.reason)] }),
  );
}
