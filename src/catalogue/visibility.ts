// Which Kymas may install which templates.
import type { ModuleReleaseMeta, ModuleTemplate } from '../api/kinds.ts';
import { LABEL } from '../api/names.ts';
import { isLabelTrue, type KubeObject } from '../api/object.ts';
import { parseSelector, selectorText } from '../api/selector.ts';
import type { Problem } from '../problems/problem.ts';

// As in Lifecycle Manager, a selector that is empty or malformed admits nobody.
function admits(selector: string, kyma: KubeObject): boolean {
  try {
    return parseSelector(selector)(kyma.metadata.labels);
  } catch {
    return false;
  }
}

export function restrictionOnModule(
  kyma: KubeObject,
  meta: ModuleReleaseMeta | undefined,
): Problem<'NotForThisKyma'> | undefined {
  const selector = meta?.spec?.kymaSelector && selectorText(meta.spec.kymaSelector);
  if (selector === undefined || admits(selector, kyma)) return undefined;
  return {
    reason: 'NotForThisKyma',
    message: `module "${meta?.metadata.name}" is only for Kymas that match ${JSON.stringify(selector)}.`,
    remedy: "Label the Kyma so, or change the ModuleReleaseMeta's kymaSelector.",
  };
}

export function restrictionOn(
  kyma: KubeObject,
  meta: ModuleReleaseMeta | undefined,
  template: ModuleTemplate,
): Problem<'NotForThisKyma'> | undefined {
  const mark = (['internal', 'beta'] as const).find(
    (key) => isLabelTrue(template, LABEL[key]) && !isLabelTrue(kyma, LABEL[key]),
  );
  if (mark === undefined) return restrictionOnModule(kyma, meta);
  return {
    reason: 'NotForThisKyma',
    message: `ModuleTemplate ${template.metadata.name} is ${mark}, and this Kyma is not.`,
    remedy: `Label the Kyma ${LABEL[mark]}=true, or choose another channel.`,
  };
}
