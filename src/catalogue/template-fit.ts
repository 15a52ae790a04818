// What a template says of its manifest that the manifest does not bear out.
import { isCrd } from '../api/inventory.ts';
import type { ModuleTemplate } from '../api/kinds.ts';
import { kindOf, type KubeObject, sameKind } from '../api/object.ts';
import type { Crd } from '../api/resources.ts';
import { validateAgainstCrd } from '../apply/schema/crd-fit.ts';
import type { Finding } from '../rules/contract.ts';

type Objects = readonly KubeObject[];

export function defaultCrMisfit({ spec }: ModuleTemplate, objects: Objects): Finding | undefined {
  const cr = spec?.data as KubeObject | undefined;
  const crds = objects.filter((object) => isCrd(kindOf(object))) as Crd[];
  const crd =
    cr && crds.find((own) => sameKind({ group: own.spec?.group, kind: own.spec?.names?.kind }, kindOf(cr)));
  if (!crd) return undefined;
  try {
    const [error] = validateAgainstCrd({ crd, objects: [cr], stored: false, lenient: true });
    if (!error) return undefined;
    const message = `its default CR does not fit its own CRD: ${error.message}.`;
    return { message, remedy: 'Correct the default CR.' };
  } catch {
    // A schema that cannot be used is an error in the manifest, and is reported as that.
    return undefined;
  }
}

/** Only a warning, since an operator may make that workload itself. */
export function unshippedManager({ spec }: ModuleTemplate, objects: Objects): string | undefined {
  const manager = spec?.manager;
  if (!manager) return undefined;
  const found = objects.some(({ kind, metadata }) => kind === manager.kind && metadata.name === manager.name);
  if (found) return undefined;
  return `its manifest has no ${manager.kind} ${manager.name}, which spec.manager names. The module is not Ready until that exists.`;
}
