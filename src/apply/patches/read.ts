// From a patch as it is written in a Kyma to what it selects and does.
import { RE2JS } from 're2js';
import type { Patch } from '../../api/kinds.ts';
import { fieldAt, type FieldPath, kindOf, splitApiVersion, type Unstructured } from '../../api/object.ts';
import { parseSelector } from '../../api/selector.ts';
import { isRecord } from '../../base/json.ts';
import { InputError, messageOf } from '../../problems/errors.ts';
import { readYaml } from '../../yaml/read.ts';
import { applyOperations, readOperation } from './json-patch.ts';
import { mergeKeysOf } from './merge-keys.ts';
import { merge, unknownDirective } from './strategic-merge.ts';

export class PatchError extends InputError {
  /** Within the patch's entry. */
  readonly path: FieldPath;

  constructor(message: string, path: FieldPath) {
    super(message);
    this.path = path;
  }
}

export interface Edit {
  /** `namespaces` are the names that the object's namespace goes by; none, if it is cluster-scoped. */
  selects(object: Unstructured, namespaces: readonly string[]): boolean;
  /** Undefined deletes the object. */
  apply(object: Unstructured): unknown;
  /** What it looks for, for a message. */
  wanted: string;
}

function at<T>(path: FieldPath, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new PatchError(`${path.length > 1 ? `its ${path.join('.')}: ` : ''}${messageOf(error)}`, path);
  }
}

type PatchTarget = NonNullable<Patch['target']>;

export function readTarget(target: PatchTarget): Pick<Edit, 'selects' | 'wanted'> {
  const pattern = (field: keyof PatchTarget): ((text: string) => boolean) => {
    const written = target[field];
    const compiled = written ? at(['target', field], () => RE2JS.compile(written)) : undefined;
    return (text) => compiled?.matches(text) ?? true;
  };
  const [labels, annotations] = (['labelSelector', 'annotationSelector'] as const).map((field) => {
    const written = target[field];
    return written ? at(['target', field], () => parseSelector(written)) : undefined;
  });
  const fits = {
    group: pattern('group'),
    version: pattern('version'),
    kind: pattern('kind'),
    name: pattern('name'),
    namespace: pattern('namespace'),
  };
  return {
    wanted: Object.entries(target)
      .map(([field, value]) => `${field} ${value}`)
      .join(', '),
    selects({ apiVersion, kind, metadata }, namespaces) {
      const { group, version } = splitApiVersion(apiVersion);
      const named = fits.group(group) && fits.version(version) && fits.kind(kind) && fits.name(metadata.name);
      const selected =
        (labels?.(metadata.labels ?? {}) ?? true) && (annotations?.(metadata.annotations ?? {}) ?? true);
      return named && selected && (!target.namespace || namespaces.some(fits.namespace));
    },
  };
}

function readIdentity(document: Record<string, unknown>): Pick<Edit, 'selects' | 'wanted'> {
  const { apiVersion, kind } = document;
  const name = fieldAt(document, ['metadata', 'name']);
  const namespace = fieldAt(document, ['metadata', 'namespace']);
  if (typeof apiVersion !== 'string' || typeof kind !== 'string' || typeof name !== 'string') {
    throw new InputError('it needs a target, or else apiVersion, kind and metadata.name');
  }
  const space = typeof namespace === 'string' ? namespace : '';
  return {
    wanted: `${apiVersion} ${kind} ${name}, ${space === '' ? 'with no namespace' : `in ${space}`}`,
    selects: (object, namespaces) =>
      object.apiVersion === apiVersion &&
      object.kind === kind &&
      object.metadata.name === name &&
      (namespaces.length === 0 || namespaces.includes(space)),
  };
}

function readMerge(document: Record<string, unknown>): Edit['apply'] {
  const directive = unknownDirective(document);
  if (directive !== undefined) throw new InputError(`it has the unknown directive ${directive}`);
  return (object) => {
    const merged = merge(object, document, '', mergeKeysOf(kindOf(object)));
    if (!isRecord(merged)) return undefined;
    // A patch's own name and kind only say what it is for.
    const { apiVersion, kind } = object;
    const { name, namespace } = object.metadata;
    return { ...merged, apiVersion, kind, metadata: { ...(merged.metadata as object), name, namespace } };
  };
}

/** Throws a PatchError where it is malformed. It has an edit for each of its documents. */
export function readPatch({ target, patch }: Patch): Edit[] {
  const selection = target && readTarget(target);
  return at(['patch'], () => {
    const documents = readYaml(patch, { uniqueKeys: true }).map(({ value }) => value);
    const [first] = documents;
    if (documents.length === 0 || (Array.isArray(first) && first.length === 0))
      throw new InputError('it is empty');
    if (documents.length > 1 && (selection || Array.isArray(first)))
      throw new InputError('with a target, it must be one document');
    if (Array.isArray(first)) {
      const operations = first.map(readOperation);
      if (!selection) throw new InputError('a JSON patch needs a target');
      return [{ ...selection, apply: (object) => applyOperations(object, operations) }];
    }
    return documents.map((document) => {
      if (!isRecord(document))
        throw new InputError('it is neither a partial object nor a list of operations');
      if ('op' in document && 'path' in document)
        throw new InputError('a JSON patch is a list, so start each operation with a dash');
      return { ...(selection ?? readIdentity(document)), apply: readMerge(document) };
    });
  });
}
