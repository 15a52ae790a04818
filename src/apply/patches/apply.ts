import { describeObject } from '../../api/describe.ts';
import type { Patch } from '../../api/kinds.ts';
import { MODULE_NAMESPACE } from '../../api/names.ts';
import { kindOf, type KubeObject, type Unstructured } from '../../api/object.ts';
import type { Crd } from '../../api/resources.ts';
import { toJson } from '../../base/json.ts';
import { InputError, messageOf } from '../../problems/errors.ts';
import { sentence } from '../../text/wording.ts';
import { whyIncomplete } from '../../yaml/raw-manifest.ts';
import { crdsAmong, isNamespaced } from '../decide/plan.ts';
import { type Edit, readPatch } from './read.ts';

/** A patch, or an item of `ignore`, that does not fit the manifest. */
export class PatchMismatch extends InputError {
  readonly index: number;
  readonly list: 'patches' | 'ignore';
  readonly fact: string;

  constructor(index: number, why: string, list: 'patches' | 'ignore' = 'patches') {
    const fact = `${list}[${index}] cannot be applied: ${sentence(why)}`;
    super(`${fact} ${PATCH_REMEDY}`);
    this.index = index;
    this.list = list;
    this.fact = fact;
  }
}

export const PATCH_REMEDY = "Correct it in the module's entry, or take it out.";

// kustomize takes a missing namespace for `default`, and Modwarden puts such an object into the target namespace.
function namespacesOf(object: KubeObject, crds: readonly Crd[], target: string): string[] {
  if (!isNamespaced(kindOf(object), crds)) return [];
  const { namespace } = object.metadata;
  if (!namespace) return ['', 'default', target];
  return namespace === 'default' || namespace === target ? ['', namespace] : [namespace];
}

// In a control plane, one runtime's patches spend the time and the memory that all share.
const MAX_GROWTH = 3 * 1024 * 1024;
const MAX_WORK = 64 * 1024 * 1024;

type SizedEdit = Edit & { size: number };

/** In characters, for all the patches of one entry. */
interface Cost {
  growth: number;
  work: number;
}

function edited(object: Unstructured, edit: SizedEdit, cost: Cost): Unstructured[] {
  try {
    const result = edit.apply(object);
    const reason = result === undefined ? undefined : whyIncomplete(result);
    if (reason !== undefined) throw new InputError(`it leaves no complete object, as ${reason}`);
    const before = toJson(object).length;
    cost.growth += toJson(result ?? null).length - before;
    cost.work += before + edit.size;
    if (cost.growth > MAX_GROWTH) throw new InputError('the patches have added more than the limit of 3 MiB');
    if (cost.work > MAX_WORK)
      throw new InputError('the patches have gone through more than the limit of 64 MiB');
    return result === undefined ? [] : [result as Unstructured];
  } catch (error) {
    throw new InputError(`in ${describeObject(object)}, ${messageOf(error)}`, { cause: error });
  }
}

function applyEdit(
  objects: readonly Unstructured[],
  edit: SizedEdit,
  cost: Cost,
  targetNamespace: string,
): Unstructured[] {
  const crds = crdsAmong(objects);
  const selected = new Set(
    objects.filter((object) => edit.selects(object, namespacesOf(object, crds, targetNamespace))),
  );
  // kustomize lets this pass, and a renamed Deployment would then lose its limits silently.
  if (selected.size === 0) throw new InputError(`no object of the manifest matches ${edit.wanted}`);
  const result = objects.flatMap((object) => (selected.has(object) ? edited(object, edit, cost) : [object]));
  if (result.length === 0) throw new InputError('it deletes every object');
  return result;
}

/** In order, each on the result of the one before. The given objects stay as they are. */
export function applyPatches(
  objects: readonly Unstructured[],
  patches: readonly Patch[] = [],
  targetNamespace: string = MODULE_NAMESPACE,
): readonly Unstructured[] {
  const cost = { growth: 0, work: 0 };
  return patches.reduce((result, patch, index) => {
    try {
      const edits = readPatch(patch);
      const size = patch.patch.length / edits.length;
      return edits.reduce(
        (patched, edit) => applyEdit(patched, { ...edit, size }, cost, targetNamespace),
        result,
      );
    } catch (error) {
      throw error instanceof InputError ? new PatchMismatch(index, error.message) : error;
    }
  }, objects);
}
