import { decodeModuleReleaseMeta, readModuleReleaseMeta } from '../../../src/api/kinds.ts';
import { templateName } from '../../../src/api/names.ts';
import { type KubeObject, sameKind } from '../../../src/api/object.ts';
import { KYMAS, MODULE_RELEASE_METAS } from '../../../src/api/resources.ts';
import { channelsOf, versionOn } from '../../../src/catalogue/resolve.ts';
import { restrictionOn } from '../../../src/catalogue/visibility.ts';
import { remedyText } from '../../../src/problems/problem.ts';
import type { Change, ClusterView, Contract, Finding } from '../../../src/rules/contract.ts';
import { specEdits } from '../../../src/rules/triggers.ts';
import { didYouMean } from '../../../src/text/nearest.ts';
import { firstFew } from '../../../src/text/wording.ts';
import { type ChangedEntry, isFollowed, kymaEdit } from '../lifecycle/kyma-edit.ts';

async function judgeEntry(
  { name, channel, pinned, path, channelPath }: ChangedEntry,
  view: ClusterView,
): Promise<Finding[]> {
  if (pinned !== undefined && (await view.template(templateName(name, pinned)))) return [];
  const meta = await view.releaseMeta(name);
  if (!meta) {
    const known = (await view.releaseMetas()).map(({ metadata }) => metadata.name);
    const message = `the catalogue has no module "${name}".${didYouMean(name, known)}`;
    return [{ message, remedy: 'Correct the name, or publish the module.', path: [...path, 'name'] }];
  }
  if (pinned !== undefined) {
    const message = `module "${name}" has no version ${pinned}.`;
    return [{ message, remedy: 'Correct the pin, or publish that version.', path: [...path, 'version'] }];
  }
  if (versionOn(meta, channel) !== undefined) return [];
  const offered = channelsOf(meta);
  const remedy = offered.length === 0 ? 'Publish a version on it.' : `Choose from: ${firstFew(offered, 5)}.`;
  const message = `module "${name}" has no channel "${channel}".${didYouMean(channel, offered)}`;
  return [{ message, remedy, path: channelPath }];
}

async function judgeVisibility(
  { name, channel, pinned, path }: ChangedEntry,
  kyma: KubeObject,
  view: ClusterView,
): Promise<Finding[]> {
  const meta = await view.releaseMeta(name);
  if (meta?.spec?.mandatory) {
    const message = `module "${name}" is mandatory, so it is installed unasked and its entry steers nothing.`;
    return [{ message, remedy: 'Take the entry out.', path }];
  }
  const version = pinned ?? versionOn(meta, channel);
  const template = version === undefined ? undefined : await view.template(templateName(name, version));
  const restriction = template && restrictionOn(kyma, meta, template);
  return restriction ? [{ message: restriction.message, remedy: remedyText(restriction), path }] : [];
}

async function judgeWithdrawal({ ref, object, oldObject }: Change, view: ClusterView): Promise<Finding[]> {
  const [before, after] = [
    oldObject && readModuleReleaseMeta(oldObject),
    object && decodeModuleReleaseMeta(object),
  ];
  const withdrawn = (before ? channelsOf(before) : []).filter(
    (channel) => versionOn(after, channel) === undefined,
  );
  const kymas = withdrawn.length === 0 ? [] : await view.kymas();
  return withdrawn
    .filter((channel) => isFollowed(kymas, ref.name, channel))
    .map((channel) => ({
      message: `module "${ref.name}" is enabled on the channel "${channel}", which this takes away.`,
      remedy: 'Move the module to another channel, or disable it, first.',
      path: ['spec', 'channels'],
    }));
}

/** Only a warning, because GitOps tools may apply the Kyma before the catalogue. */
export const unknownModule: Contract = {
  id: 'unknown-module',
  summary: 'A module, channel or pinned version does not resolve, or not for this Kyma',
  severity: 'warn',
  triggers: [
    specEdits(KYMAS),
    specEdits(MODULE_RELEASE_METAS),
    { on: MODULE_RELEASE_METAS, operations: ['DELETE'] },
  ],

  async judge(change, view) {
    if (sameKind(change.ref, MODULE_RELEASE_METAS)) return judgeWithdrawal(change, view);
    const { object: kyma } = change;
    const findings = kymaEdit(change).changed.map(async (entry) => {
      const unresolved = await judgeEntry(entry, view);
      return unresolved.length > 0 || !kyma ? unresolved : judgeVisibility(entry, kyma, view);
    });
    return (await Promise.all(findings)).flat();
  },
};
