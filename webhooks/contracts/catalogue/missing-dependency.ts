import { decodeKyma, type Kyma, readModuleReleaseMeta } from '../../../src/api/kinds.ts';
import { entryOf } from '../../../src/api/kyma.ts';
import { ANNOTATION, templateName } from '../../../src/api/names.ts';
import { type FieldPath, sameKind } from '../../../src/api/object.ts';
import { KYMAS, MODULE_RELEASE_METAS } from '../../../src/api/resources.ts';
import { uniqueBy } from '../../../src/base/collections.ts';
import { versionFor } from '../../../src/catalogue/moves.ts';
import {
  accepts,
  cycleThrough,
  describeRequirement,
  parseRequirements,
  type Requirement,
} from '../../../src/catalogue/requirements.ts';
import type { Contract, Finding, LifecycleView } from '../../../src/rules/contract.ts';
import { specEdits } from '../../../src/rules/triggers.ts';
import { kymaEdit } from '../lifecycle/kyma-edit.ts';

type Catalogue = Pick<LifecycleView, 'releaseMeta' | 'template'>;

async function requirementsOf(module: string, kyma: Kyma, catalogue: Catalogue): Promise<Requirement[]> {
  const version = await versionFor(kyma, module, catalogue);
  const template =
    version === undefined ? undefined : await catalogue.template(templateName(module, version));
  try {
    return parseRequirements(template?.metadata.annotations?.[ANNOTATION.requires]);
  } catch {
    // That is for invalid-template to report.
    return [];
  }
}

async function unmetRequirement(
  requirement: Requirement,
  kyma: Kyma,
  catalogue: Catalogue,
): Promise<Finding | undefined> {
  const { module } = requirement;
  const mandatory = (await catalogue.releaseMeta(module))?.spec?.mandatory?.version;
  if (!entryOf(kyma, module) && mandatory === undefined) {
    return { message: 'which is not enabled.', remedy: `Enable "${module}" as well.` };
  }
  const version = mandatory ?? (await versionFor(kyma, module, catalogue));
  if (accepts(requirement, version)) return undefined;
  return { message: `which would be at ${version}.`, remedy: 'Choose versions that fit.' };
}

/** Every unmet requirement and every cycle among a Kyma's modules. */
async function problemsOf(kyma: Kyma | undefined, catalogue: Catalogue): Promise<Finding[]> {
  if (!kyma) return [];
  const names = (kyma.spec?.modules ?? []).map(({ name }) => name);
  const all = new Map(
    await Promise.all(
      names.map(async (name) => [name, await requirementsOf(name, kyma, catalogue)] as const),
    ),
  );
  const findings: Finding[] = [];
  for (const [index, name] of names.entries()) {
    if (all.get(name)?.length === 0) continue;
    const path = ['spec', 'modules', index];
    const cycle = cycleThrough(name, (module) =>
      (all.get(module) ?? []).map((requirement) => requirement.module),
    );
    // Once for each cycle.
    if (cycle?.every((module) => module >= name)) {
      const message = `modules require one another in a cycle: ${cycle.join(' -> ')}.`;
      findings.push({ message, remedy: 'Take one requirement out of its template.', path });
    }
    for (const requirement of all.get(name) ?? []) {
      const unmet = await unmetRequirement(requirement, kyma, catalogue);
      const subject = `module "${name}" requires ${describeRequirement(requirement)}`;
      if (unmet) findings.push({ ...unmet, message: `${subject}, ${unmet.message}`, path });
    }
  }
  return findings;
}

function added(before: readonly Finding[], after: readonly Finding[], path?: FieldPath): Finding[] {
  return after
    .filter(({ message }) => !before.some((old) => old.message === message))
    .map((finding) => ({ ...finding, path: path ?? finding.path }));
}

/** Only a warning: the reconciler installs nothing before what it requires, and removes nothing that is required. */
export const missingDependency: Contract = {
  id: 'missing-dependency',
  summary: 'A module is enabled without one that it requires, or a required one is disabled',
  severity: 'warn',
  triggers: [specEdits(KYMAS), specEdits(MODULE_RELEASE_METAS)],

  async judge(change, view) {
    const { ref, object, oldObject } = change;
    if (object && sameKind(change.ref, KYMAS)) {
      const { before, changed, dropped } = kymaEdit(change);
      const after = changed.length + dropped.length === 0 ? [] : await problemsOf(decodeKyma(object), view);
      return after.length === 0 ? [] : added(await problemsOf(before, view), after);
    }
    const [earlier, later] = [oldObject, object].map((meta): Catalogue => ({
      template: (name) => view.template(name),
      releaseMeta: async (name) =>
        name === ref.name ? meta && readModuleReleaseMeta(meta) : view.releaseMeta(name),
    }));
    const findings: Finding[] = [];
    // A fleet has many Kymas, and few that differ.
    for (const kyma of uniqueBy(await view.kymas(), ({ spec }) => JSON.stringify(spec))) {
      findings.push(
        ...added(await problemsOf(kyma, earlier ?? view), await problemsOf(kyma, later ?? view), ['spec']),
      );
    }
    return uniqueBy(findings, ({ message }) => message);
  },
};
