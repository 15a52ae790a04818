// From the bytes of files to the objects and reviews in them.
import { markChecked } from '../api/kinds.ts';
import { fieldAt, type FieldPath, type KubeObject } from '../api/object.ts';
import { OWN_KINDS, ownKind } from '../api/own-kinds.ts';
import { MONITOR_MODULES } from '../api/resources.ts';
import { checkSchema, intendedKind, type SchemaFault } from '../api/validation/schema-errors.ts';
import { isRecord } from '../base/json.ts';
import { InputError } from '../problems/errors.ts';
import type { Change } from '../rules/contract.ts';
import { readReview } from '../rules/review.ts';
import { sentence } from '../text/wording.ts';
import type { Position } from '../yaml/position.ts';
import { itemsOf } from '../yaml/raw-manifest.ts';
import { decodeText, readYaml, YamlError } from '../yaml/read.ts';
import type { InputFile } from './files.ts';
import { fromPlainOpenSlo } from './plain-openslo.ts';
import { INPUT_RULE, type Located } from './result.ts';

export interface Source {
  file: string;
  locate(path?: FieldPath): Position;
}

export interface Document extends Source {
  object: KubeObject;
  /** Of one of Modwarden's kinds. */
  ours: boolean;
  faults: SchemaFault[];
}

export interface CapturedReview extends Source {
  change: Change;
}

interface Namespaces {
  home: string;
  tenants: string;
}

export interface Contents {
  documents: Document[];
  reviews: CapturedReview[];
  unreadable: Located[];
}

// A default CR may hold templates of the operator's own, so only Helm's words give one away.
const HELM_ACTION = /\{\{-?\s*(\$?\.(Values|Release|Chart)\b|include\s|tpl\s)/;

function findHelmAction(value: unknown): FieldPath | undefined {
  if (typeof value === 'string') return HELM_ACTION.test(value) ? [] : undefined;
  for (const [key, field] of typeof value === 'object' && value ? Object.entries(value) : []) {
    const found = findHelmAction(field);
    if (found) return [key, ...found];
  }
  return undefined;
}

function text(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** With a header that can be relied on, whatever the document had. */
function identified(value: Record<string, unknown>, defaultNamespace?: string): KubeObject {
  const metadata = isRecord(value.metadata) ? value.metadata : {};
  const given = Object.fromEntries(Object.entries(metadata).filter(([, field]) => field !== null));
  const names = { name: text(metadata.name) ?? '', namespace: text(metadata.namespace) ?? defaultNamespace };
  return {
    ...value,
    apiVersion: text(value.apiVersion) ?? '',
    kind: text(value.kind) ?? '',
    metadata: { ...given, ...names },
  };
}

function changeOf(review: Record<string, unknown>, source: Source): Change | undefined {
  let change: Change | undefined;
  try {
    ({ change } = readReview(review));
  } catch (error) {
    throw error instanceof InputError ? new YamlError(error.message, source.locate()) : error;
  }
  if (!change || !ownKind(change.ref)) return change;
  // No API server sends an object that fails its schema, and the contracts rely on that.
  for (const holder of ['object', 'oldObject'] as const) {
    const object = change[holder];
    const fault = object && checkSchema({ ...object }, change.ref.kind).faults.find((f) => !f.unknownField);
    if (fault)
      throw new YamlError(
        `the review's ${holder} is invalid: ${fault.message}`,
        source.locate(['request', holder, ...fault.path]),
      );
  }
  return change;
}

function readItem(
  written: Record<string, unknown>,
  source: Source,
  namespaces: Namespaces,
  into: Contents,
): void {
  const value = fromPlainOpenSlo(written);
  if (value.kind === 'AdmissionReview') {
    const change = changeOf(value, source);
    if (change) into.reviews.push({ ...source, change });
    return;
  }
  const kind = intendedKind(value);
  if (kind === undefined) {
    // Anything without a kind is some other file of the repository, such as a chart's values.
    if (text(value.apiVersion) && text(value.kind))
      into.documents.push({ ...source, object: identified(value), ours: false, faults: [] });
    return;
  }
  const action = findHelmAction(value);
  if (action)
    throw new YamlError(
      'this is an unrendered Helm template. Render it first, with helm template',
      source.locate(action),
    );
  const { value: stored, faults: all } = checkSchema(value, kind);
  // OpenSLO's own files may name freely what never becomes an object.
  const freelyNamed =
    value !== written && kind !== 'SLO' && text(fieldAt(value, ['metadata', 'name'])) !== undefined;
  const faults = all.filter(({ path }) => !freelyNamed || path.join('.') !== 'metadata.name');
  const own = OWN_KINDS.find(({ resource }) => resource.kind === kind);
  const isTenants = own && own.component !== 'modules' && own.resource !== MONITOR_MODULES;
  const placed = identified(stored, isTenants ? namespaces.tenants : namespaces.home);
  // The API server drops the namespace of a kind that has none, and kustomize adds one to kinds that it does not know.
  const clusterWide = own?.resource.namespaced === false;
  const object = clusterWide ? { ...placed, metadata: { ...placed.metadata, namespace: undefined } } : placed;
  if (faults.length === 0) markChecked(object);
  into.documents.push({ ...source, object, ours: true, faults });
}

function readFile(file: string, bytes: Uint8Array, namespaces: Namespaces, into: Contents): void {
  for (const document of readYaml(decodeText(bytes), { uniqueKeys: true })) {
    for (const { value, path } of itemsOf(document.value)) {
      const locate = (field: FieldPath = []): Position => document.locate([...path, ...field]);
      if (isRecord(value)) readItem(value, { file, locate }, namespaces, into);
    }
  }
}

/** Any error but one of the input is thrown on. */
export function unreadableFinding(file: string, error: unknown): Located {
  if (!(error instanceof InputError)) throw error;
  const [message, position] =
    error instanceof YamlError ? [error.reason, error.position] : [error.message, { line: 1, column: 1 }];
  return { file, ...position, id: INPUT_RULE.id, severity: 'deny', message: sentence(message), remedy: '' };
}

/** An object of ours that names no namespace is taken to be in `home`, or if it is of a kind that tenants make, in `tenants`. */
export function readContents(files: readonly InputFile[], home: string, tenants: string = home): Contents {
  const contents: Contents = { documents: [], reviews: [], unreadable: [] };
  for (const { name: file, bytes } of files) {
    try {
      readFile(file, bytes, { home, tenants }, contents);
    } catch (error) {
      contents.unreadable.push(unreadableFinding(file, error));
    }
  }
  return contents;
}
