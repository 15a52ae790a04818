import { type Manifest, readModuleReleaseMeta } from '../../../src/api/kinds.ts';
import { kymaOf, moduleOf } from '../../../src/api/manifest.ts';
import { KYMAS, MODULE_RELEASE_METAS } from '../../../src/api/resources.ts';
import { isWithdrawn } from '../../../src/catalogue/rollout.ts';
import { downgradeRemedy, isDowngrade, namespaceFlags } from '../../../src/catalogue/versions.ts';
import type { Contract, Finding } from '../../../src/rules/contract.ts';
import { specEdits } from '../../../src/rules/triggers.ts';
import { counted, firstFew } from '../../../src/text/wording.ts';
import { isFollowed } from '../lifecycle/kyma-edit.ts';
import { newOffers } from './channel-edit.ts';

function versionsOf(manifests: readonly Manifest[]): string {
  return firstFew([...new Set(manifests.map(({ status }) => status?.installed?.version ?? ''))].toSorted());
}

// A mandatory module cannot be pinned, so lowering its version is the only way to roll it back.
function mandatoryDowngrade(module: string, version: string, higher: readonly Manifest[]): Finding {
  return {
    message: `this downgrades the mandatory module "${module}" from ${versionsOf(higher)} to ${version}, which may not read what the newer version wrote.`,
    remedy: 'If that is not intended, set the version back.',
  };
}

/** A pin is for one runtime. Whoever moves a channel back means them all. */
function fleetRemedy(
  module: string,
  version: string,
  [first]: readonly Manifest[],
  byKyma: boolean | undefined,
  namespace: string,
): Pick<Finding, 'remedy' | 'command'> {
  if (byKyma) {
    const { remedy, command } = downgradeRemedy(module, version, namespace);
    return { remedy, command: [...command, '--kyma', first ? kymaOf(first) : ''] };
  }
  const higher = first?.status?.installed?.version ?? '';
  return {
    remedy: `To take ${higher} back in every runtime, add it to spec.withdrawn, or run`,
    command: ['modwarden', 'rollout', 'undo', module, '--version', higher, ...namespaceFlags(namespace)],
  };
}

/** Only a warning, because the reconciler holds the installed version of any module that is not mandatory. */
export const downgrade: Contract = {
  id: 'downgrade',
  summary: 'A channel edit, or a mandatory version, points an installed module at a lower version',
  severity: 'warn',
  needsOnlyVersions: true,
  triggers: [specEdits(KYMAS), specEdits(MODULE_RELEASE_METAS)],

  async judge(change, view) {
    const findings: Finding[] = [];
    for (const { module, channel, version, path, byKyma } of await newOffers(change, view)) {
      const meta = byKyma
        ? await view.releaseMeta(module)
        : change.object && readModuleReleaseMeta(change.object);
      // Whoever withdraws a version wants it left.
      const higher = (await view.manifests()).filter((m) => {
        const installed = m.status?.installed?.version;
        return moduleOf(m) === module && isDowngrade(installed, version) && !isWithdrawn(meta, installed);
      });
      if (channel === undefined) {
        if (higher.length > 0) findings.push({ ...mandatoryDowngrade(module, version, higher), path });
        continue;
      }
      const kymas = byKyma || higher.length === 0 ? [] : await view.kymas();
      const following = new Set(
        byKyma
          ? [change.ref.name]
          : kymas.filter((kyma) => isFollowed([kyma], module, channel)).map(({ metadata }) => metadata.name),
      );
      const inFleet = view.mode === 'control-plane';
      const held = higher.filter((m) => (inFleet ? following.has(kymaOf(m)) : following.size > 0));
      if (held.length === 0) continue;
      const where = inFleet
        ? ` in ${counted(held.length, 'runtime')} (${firstFew(held.map(kymaOf).toSorted())})`
        : '';
      findings.push({
        message: `module "${module}" stays at ${versionsOf(held)}${where}, because channel "${channel}" offers the lower ${version}.`,
        ...(inFleet
          ? fleetRemedy(module, version, held, byKyma, view.namespace)
          : downgradeRemedy(module, version, view.namespace)),
        path,
      });
    }
    return findings;
  },
};
