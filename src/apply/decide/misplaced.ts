// ServiceAccounts and Services that name no namespace, and would land where the rest of their manifest does not look.

import { isCrd, isHook, isRbac } from '../../api/inventory.ts';
import { ANNOTATION } from '../../api/names.ts';
import {
  fieldAt,
  kindOf,
  type KubeObject,
  listAt,
  objectKey,
  type ObjectRef,
  refKey,
  sameKind,
} from '../../api/object.ts';
import { ACCOUNTS } from '../../api/resources.ts';
import type { Explanation } from '../../problems/problem.ts';
import { calledServices } from '../../protection/hooks.ts';
import { conversionServiceOf } from '../../protection/serving.ts';
import { firstFew } from '../../text/wording.ts';

function wantedBy(object: KubeObject, targetNamespace: string): ObjectRef[] {
  if (isHook(kindOf(object))) return calledServices(object).filter((ref) => ref !== undefined);
  if (isCrd(kindOf(object))) return [conversionServiceOf(object) ?? []].flat();
  return (isRbac(kindOf(object)) ? listAt(object, ['subjects']) : []).flatMap((subject) => {
    const [kind, name, namespace] = ['kind', 'name', 'namespace'].map((field) => fieldAt(subject, [field]));
    const at =
      typeof namespace === 'string' && namespace !== ''
        ? namespace
        : object.metadata.namespace || targetNamespace;
    return kind === ACCOUNTS.kind ? [{ group: '', kind, namespace: at, name: String(name) }] : [];
  });
}

/** Undefined where everything lands where it is looked for. */
export function explainMisplaced(
  objects: readonly KubeObject[],
  targetNamespace: string,
): Explanation | undefined {
  const wanted = objects.flatMap((object) => wantedBy(object, targetNamespace));
  const shipped = new Set(objects.map(objectKey));
  const lost = objects
    .filter(({ metadata }) => !metadata.namespace)
    .flatMap((object) => {
      const same = wanted.filter((ref) => sameKind(ref, kindOf(object)) && ref.name === object.metadata.name);
      const elsewhere = same.find((ref) => !shipped.has(refKey(ref)));
      return elsewhere && same.every(({ namespace }) => namespace !== targetNamespace) ? [elsewhere] : [];
    });
  const [first] = lost;
  if (!first) return undefined;
  const names = firstFew(lost.map(({ kind, name }) => `${kind} ${name}`));
  return {
    message: `its manifest puts ${names} into ${targetNamespace}, for want of a namespace, but its bindings or webhooks look in ${first.namespace}`,
    remedy: `Publish it again with --target-namespace ${first.namespace} --replace, or annotate its template ${ANNOTATION.targetNamespace}=${first.namespace}.`,
  };
}
