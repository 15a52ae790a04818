import { type ModuleReleaseMeta, readModuleReleaseMeta } from '../../../src/api/kinds.ts';
import { ANNOTATION, templateName } from '../../../src/api/names.ts';
import { type KubeObject, sameKind } from '../../../src/api/object.ts';
import { KYMAS, MODULE_RELEASE_METAS } from '../../../src/api/resources.ts';
import { sameJson } from '../../../src/base/json.ts';
import { changedOffers } from '../../../src/catalogue/moves.ts';
import {
  approvalsOf,
  isWithdrawn,
  offeredVersions,
  policyOf,
  stageOf,
} from '../../../src/catalogue/rollout.ts';
import { memberOf } from '../../../src/modules/rollout/decide/member.ts';
import { annotationChanges } from '../../../src/rules/cel.ts';
import type { Change, ClusterView, Contract, Finding } from '../../../src/rules/contract.ts';
import { specEdits } from '../../../src/rules/triggers.ts';
import { kymaEdit } from '../lifecycle/kyma-edit.ts';

function metasOf({ oldObject, object }: Change): (ModuleReleaseMeta | undefined)[] {
  return [oldObject, object].map((meta?: KubeObject) => meta && readModuleReleaseMeta(meta));
}

function approvalErrors(meta: ModuleReleaseMeta): Finding[] {
  const { stages } = policyOf(meta);
  return approvalsOf(meta)
    .filter(
      ({ stage, version }) =>
        !/^\d+\.\d+\.\d+/.test(version) || !stages.some(({ name, approval }) => approval && name === stage),
    )
    .map(({ stage, version }) => ({
      message: `${ANNOTATION.approved} has ${JSON.stringify(`${stage}=${version}`)}, which approves nothing.`,
      remedy: 'Write it as stage=version, for a stage that has approval: true.',
      path: ['metadata', 'annotations', ANNOTATION.approved],
      severity: 'warn',
    }));
}

export const invalidRollout: Contract = {
  id: 'invalid-rollout',
  summary: 'A stage or another setting of spec.rollout is malformed',
  severity: 'deny',
  triggers: [
    specEdits(MODULE_RELEASE_METAS),
    { on: MODULE_RELEASE_METAS, operations: ['UPDATE'], when: annotationChanges(ANNOTATION.approved) },
  ],

  async judge(change) {
    const [before = [], after = []] = metasOf(change).map(
      (meta) => meta && [...policyOf(meta).errors, ...approvalErrors(meta)],
    );
    return after
      .filter(({ message }) => !before.some((old) => old.message === message))
      .map((error) => ({ ...error, message: `in module "${change.ref.name}", ${error.message}` }));
  },
};

/** For each version that is offered, the stages that keep it from later ones because nobody there would get it. */
async function emptyStages(
  meta: ModuleReleaseMeta,
  versions: readonly string[],
  view: ClusterView,
): Promise<Finding[]> {
  const [policy, kymas] = [policyOf(meta), await view.kymas()];
  const matched = new Set(kymas.map((kyma) => stageOf(policy, kyma)));
  const members = kymas.flatMap((kyma) => memberOf(meta, kyma) ?? []);
  return policy.stages.slice(0, -1).flatMap(({ name }, at) => {
    const [subject, path] = [
      `stage ${name} of module "${meta.metadata.name}"`,
      ['spec', 'rollout', 'stages', at, 'selector'],
    ];
    if (!matched.has(at)) {
      const message = `${subject} matches no Kyma, and holds up every stage after it.`;
      return [{ message, remedy: 'Label a Kyma for it, correct its selector, or take it out.', path }];
    }
    const untried = versions.find((version) => {
      const offered = members.filter(({ target }) => target === version);
      return offered.some(({ stage }) => stage > at) && !offered.some(({ stage }) => stage === at);
    });
    const message = `${subject} has no runtime that is offered ${untried}, and holds up every stage after it.`;
    return untried === undefined
      ? []
      : [{ message, remedy: 'Enable the module on that channel in one of its runtimes.', path }];
  });
}

/** Only a warning, because GitOps tools apply objects in any order. */
export const emptyStage: Contract = {
  id: 'empty-stage',
  summary: 'A stage of a rollout has no runtime, or the rollout has no effect',
  severity: 'warn',
  triggers: [specEdits(MODULE_RELEASE_METAS)],

  async judge(change, view) {
    const [before, after] = metasOf(change);
    const rollout = after?.spec?.rollout;
    if (!after || !rollout || policyOf(after).errors.length > 0) return [];
    const isNew = !before?.spec?.rollout || !sameJson(rollout.stages, before.spec.rollout.stages);
    const versions = changedOffers(change, isNew).map(({ version }) => version);
    if (!isNew && versions.length === 0) return [];
    const noEffect = (why: string, remedy: string): Finding[] => [
      {
        message: `spec.rollout of module "${change.ref.name}" holds nobody back, because ${why}.`,
        remedy,
        path: ['spec', 'rollout'],
      },
    ];
    if (view.mode !== 'control-plane')
      return noEffect(
        'this is a single cluster',
        "Take it out. For a control plane's files, give check --mode control-plane.",
      );
    if (!rollout.stages?.length && !rollout.paused)
      return noEffect('it has no stages', 'Add one, or take it out.');
    return emptyStages(after, versions, view);
  },
};

async function judgePins(change: Change, view: ClusterView): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const { name, pinned, path } of kymaEdit(change).changed) {
    if (pinned === undefined || !isWithdrawn(await view.releaseMeta(name), pinned)) continue;
    const message = `module "${name}" is pinned to ${pinned}, which is withdrawn.`;
    findings.push({
      message,
      remedy: 'Pin another version, unless you need this one.',
      path: [...path, 'version'],
      severity: 'warn',
    });
  }
  return findings;
}

/** A version that was mistyped would leave the bad one running. */
async function unknownVersions(change: Change, view: ClusterView): Promise<Finding[]> {
  const [before, after] = metasOf(change);
  const findings: Finding[] = [];
  const offered = before ? offeredVersions(before) : [];
  for (const [at, version] of (after?.spec?.withdrawn ?? []).entries()) {
    const isKnown = !before || isWithdrawn(before, version) || offered.includes(version);
    if (isKnown || (await view.template(templateName(change.ref.name, version)))) continue;
    const message = `module "${change.ref.name}" withdraws ${version}, which the catalogue does not have.`;
    findings.push({
      message,
      remedy: 'Check the version.',
      path: ['spec', 'withdrawn', at],
      severity: 'warn',
    });
  }
  return findings;
}

export const withdrawnVersion: Contract = {
  id: 'withdrawn-version',
  summary: 'A withdrawn version is offered or pinned',
  severity: 'deny',
  triggers: [specEdits(MODULE_RELEASE_METAS), specEdits(KYMAS)],

  async judge(change, view) {
    if (sameKind(change.ref, KYMAS)) return judgePins(change, view);
    const [before, after] = metasOf(change);
    const offered = changedOffers(change, true)
      .filter(
        ({ version, previous }) =>
          isWithdrawn(after, version) && !(previous === version && isWithdrawn(before, version)),
      )
      .map(({ module, channel, version, path }) => ({
        message: `${channel === undefined ? 'the mandatory' : `channel "${channel}" of`} module "${module}" offers ${version}, which is withdrawn.`,
        remedy: 'Offer another version in the same edit, or take this one out of spec.withdrawn.',
        path,
      }));
    return [...offered, ...(await unknownVersions(change, view))];
  },
};
