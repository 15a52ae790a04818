import { readModuleTemplate } from '../../../src/api/kinds.ts';
import { entryOf } from '../../../src/api/kyma.ts';
import { templateName } from '../../../src/api/names.ts';
import { type KubeObject, sameKind } from '../../../src/api/object.ts';
import { KYMAS, MODULE_RELEASE_METAS, MODULE_TEMPLATES } from '../../../src/api/resources.ts';
import { channelsOf, versionOn } from '../../../src/catalogue/resolve.ts';
import type { ClusterView, Contract, Finding } from '../../../src/rules/contract.ts';
import { specEdits } from '../../../src/rules/triggers.ts';
import { firstFew } from '../../../src/text/wording.ts';
import { newOffers } from './channel-edit.ts';

async function judgeDeletion(template: KubeObject, view: ClusterView): Promise<Finding[]> {
  const { moduleName, version } = readModuleTemplate(template).spec ?? {};
  if (!moduleName || !version || template.metadata.name !== templateName(moduleName, version)) return [];
  const meta = await view.releaseMeta(moduleName);
  const channels = (meta ? channelsOf(meta) : []).filter((channel) => versionOn(meta, channel) === version);
  const pins = (await view.kymas()).filter((kyma) => entryOf(kyma, moduleName)?.version === version);
  const users = [
    ...(meta?.spec?.mandatory?.version === version ? [`the mandatory module "${moduleName}"`] : []),
    ...channels.map((channel) => `channel "${channel}"`),
    ...pins.map((k) => `a pin in Kyma ${k.metadata.name}`),
  ];
  if (users.length === 0) return [];
  const message = `ModuleTemplate ${template.metadata.name} is still in use, by ${firstFew(users)}.`;
  return [{ message, remedy: 'Point that at another version, or put the template back.' }];
}

/** Only a warning, because what is installed keeps running, and GitOps tools apply objects in any order. */
export const missingTemplate: Contract = {
  id: 'missing-template',
  summary: 'A channel points at no template, or a template in use is deleted',
  severity: 'warn',
  triggers: [
    specEdits(KYMAS),
    specEdits(MODULE_RELEASE_METAS),
    { on: MODULE_TEMPLATES, operations: ['DELETE'] },
  ],

  async judge(change, view) {
    const { object, oldObject } = change;
    if (sameKind(change.ref, MODULE_TEMPLATES))
      return oldObject && !object ? judgeDeletion(oldObject, view) : [];
    const findings: Finding[] = [];
    for (const { module, channel, version, path } of await newOffers(change, view)) {
      const name = templateName(module, version);
      if (await view.template(name)) continue;
      const source = channel === undefined ? 'the mandatory' : `channel "${channel}" of`;
      const message = `${source} module "${module}" points at ${version}, but there is no ModuleTemplate ${name}.`;
      findings.push({ message, remedy: 'Add it, or correct the version.', path });
    }
    return findings;
  },
};
