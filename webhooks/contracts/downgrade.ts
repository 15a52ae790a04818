import { KYMAS, MODULE_RELEASE_METAS } from '../../src/api/resources.ts';
import { howToPin, isDowngrade } from '../../src/modules/downgrade.ts';
import { moduleOf } from '../../src/modules/installation.ts';
import type { Contract, Finding } from '../../src/rules/contract.ts';
import { changedOffers } from '../channel-edit.ts';
import { isFollowed, specEdits } from '../kyma-edit.ts';

/** Only a warning, because the reconciler holds the installed version. */
export const downgrade: Contract = {
  id: 'downgrade',
  summary: 'A channel edit points an installed module at a lower version',
  severity: 'warn',
  operations: ['CREATE', 'UPDATE'],
  needsOnlyVersions: true,
  triggers: () => [specEdits(KYMAS), specEdits(MODULE_RELEASE_METAS)],

  async judge(change, view) {
    const findings: Finding[] = [];
    for (const { module, channel, version, path, chosen } of await changedOffers(change, view)) {
      if (channel === undefined) continue;
      const installed = (await view.manifests()).find((m) => moduleOf(m) === module)?.status?.installed
        ?.version;
      if (!isDowngrade(installed, version)) continue;
      if (!chosen && !isFollowed(await view.kymas(), module, channel)) continue;
      findings.push({
        message: `module "${module}" stays at ${installed}, because channel "${channel}" offers the lower ${version}.`,
        remedy: howToPin(module, version, view.namespace),
        path,
      });
    }
    return findings;
  },
};
