import { kymaOf, moduleOf } from '../../../src/api/manifest.ts';
import { KYMAS, MODULE_RELEASE_METAS } from '../../../src/api/resources.ts';
import { downgradeRemedy, isDowngrade } from '../../../src/catalogue/versions.ts';
import type { Contract, Finding } from '../../../src/rules/contract.ts';
import { specEdits } from '../../../src/rules/triggers.ts';
import { counted, firstFew } from '../../../src/text/wording.ts';
import { isFollowed } from '../lifecycle/kyma-edit.ts';
import { newOffers } from './channel-edit.ts';

/** Only a warning, because the reconciler holds the installed version. */
export const downgrade: Contract = {
  id: 'downgrade',
  summary: 'A channel edit points an installed module at a lower version',
  severity: 'warn',
  needsOnlyVersions: true,
  triggers: [specEdits(KYMAS), specEdits(MODULE_RELEASE_METAS)],

  async judge(change, view) {
    const findings: Finding[] = [];
    for (const { module, channel, version, path, byKyma } of await newOffers(change, view)) {
      if (channel === undefined) continue;
      const higher = (await view.manifests()).filter(
        (m) => moduleOf(m) === module && isDowngrade(m.status?.installed?.version, version),
      );
      const kymas = byKyma || higher.length === 0 ? [] : await view.kymas();
      const following = new Set(
        byKyma
          ? [change.ref.name]
          : kymas.filter((kyma) => isFollowed([kyma], module, channel)).map(({ metadata }) => metadata.name),
      );
      const inFleet = view.mode === 'control-plane';
      const held = higher.filter((m) => (inFleet ? following.has(kymaOf(m)) : following.size > 0));
      if (held.length === 0) continue;
      const installed = firstFew(
        [...new Set(held.map(({ status }) => status?.installed?.version ?? ''))].toSorted(),
      );
      const where = inFleet
        ? ` in ${counted(held.length, 'runtime')} (${firstFew(held.map(kymaOf).toSorted())})`
        : '';
      findings.push({
        message: `module "${module}" stays at ${installed}${where}, because channel "${channel}" offers the lower ${version}.`,
        ...downgradeRemedy(module, version, view.namespace),
        path,
      });
    }
    return findings;
  },
};
