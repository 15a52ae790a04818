// Reads what `publish` is given.
import { summarise } from '../api/describe.ts';
import { decodeModuleTemplate, type ModuleTemplate } from '../api/kinds.ts';
import { MAX_OBJECTS } from '../api/limits.ts';
import { kindOf, type KubeObject, objectKey, sameKind, type Unstructured } from '../api/object.ts';
import { MODULE_TEMPLATES } from '../api/resources.ts';
import { checkSchema } from '../api/validation/own-objects.ts';
import { placed } from '../apply/decide/plan.ts';
import { groupBy } from '../base/collections.ts';
import { digestOf } from '../base/hash.ts';
import { isRecord, sameJson } from '../base/json.ts';
import type { ManifestContent } from '../catalogue/draft.ts';
import { templateErrors } from '../catalogue/template-errors.ts';
import { readContents } from '../check/documents.ts';
import { type InputFile, MAX_FILE_BYTES } from '../check/files.ts';
import { InputError, messageOf } from '../problems/errors.ts';
import { helmHookEvents, isCreateOnce } from '../protection/retention.ts';
import { inert, sentence } from '../text/wording.ts';
import { readRawManifest, TOO_MANY_OBJECTS } from '../yaml/raw-manifest.ts';
import { decodeText, readYaml } from '../yaml/read.ts';
import { writeYaml } from '../yaml/write.ts';

export function objectsOf({ name, bytes }: InputFile): Unstructured[] {
  try {
    return readRawManifest(bytes);
  } catch (error) {
    throw new InputError(`cannot read ${inert(name)}: ${sentence(messageOf(error))}`, { cause: error });
  }
}

export function readDefaultCr(file: InputFile): KubeObject {
  const [object, ...others] = objectsOf(file);
  if (object && others.length === 0) return object;
  throw new InputError(`${inert(file.name)} holds ${others.length + 1} objects. Give the default CR alone.`);
}

/** The template, in `namespace` whichever it names: anywhere else it would be ignored. */
export function readTemplate(file: InputFile, namespace: string): ModuleTemplate {
  const { documents, unreadable } = readContents([file], namespace);
  const [broken] = unreadable;
  const at = ({ line, column }: { line: number; column: number }): string =>
    `${inert(file.name)}:${line}:${column}`;
  if (broken) throw new InputError(`${at(broken)}: ${broken.message}`);
  const [document, ...others] = documents;
  const hasTemplate = documents.some(({ object }) => sameKind(kindOf(object), MODULE_TEMPLATES));
  if (others.length > 0 && hasTemplate)
    throw new InputError(
      `${inert(file.name)} holds ${documents.length} objects. Give one ModuleTemplate alone, or apply the file with kubectl.`,
    );
  if (!document || others.length > 0 || (!hasTemplate && document.schemaErrors.length === 0)) {
    throw new InputError(
      `${inert(file.name)} should hold one ModuleTemplate. For an operator's install YAML, use --name, --version and --manifest.`,
    );
  }
  const [fault] = document.schemaErrors;
  if (fault) throw new InputError(`${at(document.locate(fault.path))}: ${fault.message} ${fault.remedy}`);
  return decodeModuleTemplate(document.object);
}

/** Refuses here what admission would, since printed output and a cluster with no webhooks never get there. */
export function validatedTemplate(
  template: ModuleTemplate,
  namespace: string,
  allowHttp: boolean,
): ModuleTemplate {
  const ref = { ...MODULE_TEMPLATES, namespace, name: template.metadata.name };
  const { creationTimestamp: _time, generation: _generation, ...metadata } = placed(template, ref).metadata;
  const result = { ...template, metadata };
  const [fault] = [...checkSchema({ ...result }, result.kind).errors, ...templateErrors(result, allowHttp)];
  if (fault)
    throw new InputError(`ModuleTemplate ${ref.name} cannot be used: ${fault.message} ${fault.remedy}`);
  return result;
}

// `helm template` prints a chart's hooks among its objects, and outside Helm nothing runs them at their time.
/** Leaves out the hooks that `helm install` would not run: a pre-delete Job, run at install, may delete users' data. */
function sortOutHooks(objects: readonly Unstructured[]): { objects: Unstructured[]; warnings: string[] } {
  const hooks = objects.filter((object) => helmHookEvents(object).length > 0);
  const kept = hooks.filter((hook) => helmHookEvents(hook).some((event) => event.endsWith('-install')));
  const omitted = hooks.filter((hook) => !kept.includes(hook));
  const warnings: string[] = [];
  if (kept.length > 0)
    warnings.push(
      `Helm hooks are applied as ordinary objects, in no special order, and never cleaned up: ${summarise(kept)}. To leave them out, use the chart's values, or helm template --no-hooks.`,
    );
  const once = kept.filter(isCreateOnce);
  if (once.length > 0)
    warnings.push(`These are created when missing, and never changed: ${summarise(once)}.`);
  if (omitted.length > 0)
    warnings.push(`Helm hooks that do not belong to an install were left out: ${summarise(omitted)}.`);
  return { objects: objects.filter((object) => !omitted.includes(object)), warnings };
}

export interface ManifestInput extends ManifestContent {
  objects: Unstructured[];
  /** Set where the manifest has no link of its own, and goes into the manifest store. */
  toStore?: Uint8Array;
  warnings: string[];
}

function repeatedIn(objects: readonly Unstructured[]): string[] {
  const twice = [...groupBy(objects, objectKey).values()].filter(([first, ...others]) =>
    others.some((other) => !sameJson(first, other)),
  );
  return twice.length === 0
    ? []
    : [`these are given more than once, and the last counts: ${summarise(twice.map(([first]) => first))}.`];
}

/** `original` is the one file that they all come from. It is kept as it is, unless something is left out. */
export function manifestOfObjects(
  all: readonly Unstructured[],
  name: string,
  original?: { bytes: Uint8Array; link?: string },
): ManifestInput {
  const { objects, warnings: ofHooks } = sortOutHooks(all);
  if (objects.length === 0) throw new InputError(`${inert(name)} holds nothing but Helm hooks.`);
  if (objects.length > MAX_OBJECTS) throw new InputError(`${inert(name)} ${TOO_MANY_OBJECTS}`);
  const whole = objects.length === all.length ? original : undefined;
  const bytes = whole?.bytes ?? Buffer.from(writeYaml(objects));
  if (bytes.length > MAX_FILE_BYTES)
    throw new InputError(
      `${inert(name)} comes to more than the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB. Split it into several modules.`,
    );
  const [digest, warnings] = [digestOf(bytes), [...ofHooks, ...repeatedIn(objects)]];
  if (whole?.link !== undefined) return { link: whole.link, digest, objects, warnings };
  return { link: `modwarden://${digest.replace(':', '/')}`, digest, objects, warnings, toStore: bytes };
}

export function readManifest(file: InputFile, link?: string): ManifestInput {
  return manifestOfObjects(objectsOf(file), file.name, { bytes: file.bytes, link });
}

/** Helm would name a temporary copy in its error, so the file is read here first. */
export function valuesText({ name, bytes }: InputFile): string {
  try {
    const text = decodeText(bytes);
    if (readYaml(text).every(({ value }) => isRecord(value))) return text;
    throw new InputError('it should hold a map of values');
  } catch (error) {
    throw new InputError(`cannot read ${inert(name)}: ${sentence(messageOf(error))}`, { cause: error });
  }
}
