// Which Kymas may install which templates.
import type { ModuleReleaseMeta, ModuleTemplate } from '../api/kinds.ts';
import { LABEL } from '../api/names.ts';
import { hasSwitch, type KubeObject } from '../api/object.ts';
import { parseSelector, selectorText } from '../api/selector.ts';

export interface Barrier {
  fact: string;
  remedy: string;
}

// As in Lifecycle Manager, a selector that is empty or malformed admits nobody.
function admits(selector: string, kyma: KubeObject): boolean {
  try {
    return parseSelector(selector)(kyma.metadata.labels);
  } catch {
    return false;
  }
}

export function barrierOfModule(kyma: KubeObject, meta: ModuleReleaseMeta | undefined): Barrier | undefined {
  const selector = meta?.spec?.kymaSelector && selectorText(meta.spec.kymaSelector);
  if (selector === undefined || admits(selector, kyma)) return undefined;
  return {
    fact: `module "${meta?.metadata.name}" is only for Kymas that match ${JSON.stringify(selector)}`,
    remedy: "Label the Kyma so, or change the ModuleReleaseMeta's kymaSelector",
  };
}

export function barrierOf(
  kyma: KubeObject,
  meta: ModuleReleaseMeta | undefined,
  template: ModuleTemplate,
): Barrier | undefined {
  const mark = (['internal', 'beta'] as const).find(
    (key) => hasSwitch(template, LABEL[key]) && !hasSwitch(kyma, LABEL[key]),
  );
  if (mark === undefined) return barrierOfModule(kyma, meta);
  return {
    fact: `ModuleTemplate ${template.metadata.name} is ${mark}, and this Kyma is not`,
    remedy: `Label the Kyma ${LABEL[mark]}=true, or choose another channel`,
  };
}
