// What a template says of its manifest that the manifest does not bear out.
import { isCrd } from '../api/inventory.ts';
import type { ModuleTemplate } from '../api/kinds.ts';
import { kindOf, type KubeObject, sameKind } from '../api/object.ts';
import type { Crd } from '../api/resources.ts';
import { validateAgainstCrd } from '../apply/schema/crd-fit.ts';
import type { Finding } from '../rules/contract.ts';

export function defaultCrMisfit(
  { spec }: ModuleTemplate,
  objects: readonly KubeObject[],
): Finding | undefined {
  const cr = spec?.data as KubeObject | undefined;
  const crds = objects.filter((object) => isCrd(kindOf(object))) as Crd[];
  const crd =
    cr && crds.find((own) => sameKind({ group: own.spec?.group, kind: own.spec?.names?.kind }, kindOf(cr)));
  if (!crd) return undefined;
  try {
    const [error] = validateAgainstCrd({ crd, objects: [cr], stored: false, lenient: true });
    return (
      error && {
        message: `its default CR does not fit its own CRD: ${error.message}.`,
        remedy: 'Correct the default CR.',
      }
    );
  } catch {
    // A schema that cannot be used is an error in the manifest, and is reported as that.
    return undefined;
  }
}

/** Only a warning, since an operator may make that workload itself. */
export function unshippedManager(
  { spec }: ModuleTemplate,
  objects: readonly KubeObject[],
): string | undefined {
  const manager = spec?.manager;
  if (
    !manager ||
    objects.some(({ kind, metadata }) => kind === manager.kind && metadata.name === manager.name)
  )
    return undefined;
  return `its manifest has no ${manager.kind} ${manager.name}, which spec.manager names. The module is not Ready until that exists.`;
}
