// From the bytes of files to the objects and reviews in them.
import { markChecked } from '../api/kinds.ts';
import { fieldAt, type FieldPath, type KubeObject } from '../api/object.ts';
import { OWN_KINDS, ownKind } from '../api/own-kinds.ts';
import { MONITOR_MODULES } from '../api/resources.ts';
import { checkSchema, intendedKind } from '../api/validation/own-objects.ts';
import type { SchemaError } from '../api/validation/validate.ts';
import { isRecord } from '../base/json.ts';
import { InputError } from '../problems/errors.ts';
import type { Change } from '../rules/contract.ts';
import { readReview } from '../rules/review.ts';
import { sentence } from '../text/wording.ts';
import type { Position } from '../yaml/position.ts';
import { itemsOf } from '../yaml/raw-manifest.ts';
import { decodeText, readYaml, YamlError } from '../yaml/read.ts';
import type { InputFile } from './files.ts';
import { fromPlainOpenSlo, type PlainObject } from './openslo/plain.ts';
import { isKustomization, type SortedFiles, sortFiles } from './passed-over.ts';
import { INPUT_RULE, type Located } from './result.ts';

export interface DocumentOrigin {
  file: string;
  locate(path?: FieldPath): Position;
}

export function placeIn(origin: DocumentOrigin, path?: FieldPath): Position & { file: string } {
  return { file: origin.file, ...origin.locate(path) };
}

export interface Document extends DocumentOrigin {
  object: KubeObject;
  /** Of one of Modwarden's kinds. */
  ours: boolean;
  schemaErrors: SchemaError[];
  /** What a plain OpenSLO file says, and the object cannot. */
  dropped?: SchemaError[];
}

export interface CapturedReview extends DocumentOrigin {
  change: Change;
}

interface Namespaces {
  modwarden: string;
  tenants: string;
}

export interface Contents {
  documents: Document[];
  reviews: CapturedReview[];
  unreadable: Located[];
  passedOver: Omit<SortedFiles, 'read'>;
}

// A default CR may hold templates of the operator's own, so only Helm's own keywords count.
const HELM_ACTION = /\{\{-?\s*(\$?\.(Values|Release|Chart)\b|include\s|tpl\s)/;
const UNRENDERED = 'this is an unrendered Helm template. Render it first, with helm template';

const FLUX_VARIABLE = /\$\{[A-Za-z_#]/;
const UNSUBSTITUTED =
  "this value has a variable. Substitute Flux's variables first, with flux envsubst or flux build kustomization";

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

/** Gives it an apiVersion, a kind and a name that are text, whatever the document had. */
function withHeader(value: Record<string, unknown>, defaultNamespace?: string): KubeObject {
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

const KUSTOMIZATION = { apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization' };

function changeOf(review: Record<string, unknown>, origin: DocumentOrigin): Change | undefined {
  let change: Change | undefined;
  try {
    ({ change } = readReview(review));
  } catch (error) {
    throw error instanceof InputError ? new YamlError(error.message, origin.locate()) : error;
  }
  if (!change || !ownKind(change.ref)) return change;
  // No API server sends an object that fails its schema, and the contracts rely on that.
  for (const holder of ['object', 'oldObject'] as const) {
    const object = change[holder];
    const error =
      object && checkSchema({ ...object }, change.ref.kind).errors.find((found) => !found.unknownField);
    if (!error) continue;
    const position = origin.locate(['request', holder, ...error.path]);
    throw new YamlError(`the review's ${holder} is invalid: ${error.message}`, position);
  }
  return change;
}

function readItem(
  value: Record<string, unknown>,
  { hasBraces, ...origin }: DocumentOrigin & { hasBraces: boolean },
  namespaces: Namespaces,
  into: Contents,
  plain?: PlainObject,
): void {
  if (value.kind === 'AdmissionReview') {
    const change = changeOf(value, origin);
    if (change) into.reviews.push({ ...origin, change });
    return;
  }
  const kind = intendedKind(value);
  if (kind === undefined) {
    // Anything without a kind is some other file of the repository, such as a chart's values.
    if (text(value.apiVersion) && text(value.kind))
      into.documents.push({ ...origin, object: withHeader(value), ours: false, schemaErrors: [] });
    return;
  }
  const action = hasBraces ? findHelmAction(value) : undefined;
  if (action) throw new YamlError(UNRENDERED, origin.locate(action));
  const { value: stored, errors } = checkSchema(value, kind);
  const variable = errors.find(({ path }) => FLUX_VARIABLE.test(text(fieldAt(value, path)) ?? ''));
  if (variable) throw new YamlError(UNSUBSTITUTED, origin.locate(variable.path));
  // OpenSLO's own files may name freely what never becomes an object.
  const freelyNamed = plain && kind !== 'SLO' && text(fieldAt(value, ['metadata', 'name'])) !== undefined;
  const schemaErrors = [
    ...(plain?.errors ?? []).map((error) => ({ ...error, message: sentence(error.message) })),
    ...errors.filter(({ path }) => !freelyNamed || path.join('.') !== 'metadata.name'),
  ];
  const own = OWN_KINDS.find(({ resource }) => resource.kind === kind);
  const madeByTenants = own && own.component !== 'modules' && own.resource !== MONITOR_MODULES;
  const placed = withHeader(stored, madeByTenants ? namespaces.tenants : namespaces.modwarden);
  // The API server drops the namespace of a kind that has none, and kustomize adds one to kinds that it does not know.
  const clusterWide = own?.resource.namespaced === false;
  const object = clusterWide ? { ...placed, metadata: { ...placed.metadata, namespace: undefined } } : placed;
  if (schemaErrors.length === 0) markChecked(object);
  into.documents.push({ ...origin, object, ours: true, schemaErrors, dropped: plain?.dropped });
}

function readFile(file: string, bytes: Uint8Array, namespaces: Namespaces, into: Contents): void {
  const source = decodeText(bytes);
  const [hasBraces, implied] = [source.includes('{{'), isKustomization(file)];
  for (const document of readYaml(source, { uniqueKeys: true })) {
    for (const { value, path } of itemsOf(document.value)) {
      const locate = (field: FieldPath = []): Position => document.locate([...path, ...field]);
      if (!isRecord(value)) continue;
      const plain = fromPlainOpenSlo(value);
      const written = implied ? { ...KUSTOMIZATION, ...value } : value;
      if (!plain) readItem(written, { file, locate, hasBraces }, namespaces, into);
      for (const one of plain ?? [])
        readItem(
          one.value,
          { file, hasBraces, locate: (field = []) => locate(one.sourcePath(field)) },
          namespaces,
          into,
          one,
        );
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

/** An object of ours that names no namespace is taken to be in `modwarden`, or if it is of a kind that tenants make, in `tenants`. */
export function readContents(
  files: readonly InputFile[],
  modwarden: string,
  tenants: string = modwarden,
): Contents {
  const { read, ...passedOver } = sortFiles(files);
  const contents: Contents = { documents: [], reviews: [], unreadable: [], passedOver };
  for (const { name: file, bytes } of read) {
    try {
      readFile(file, bytes, { modwarden, tenants }, contents);
    } catch (error) {
      contents.unreadable.push(unreadableFinding(file, error));
    }
  }
  return contents;
}
