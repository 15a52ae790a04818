import { MAX_OBJECTS } from '../api/limits.ts';
import { type FieldPath, kindOf, sameKind, type Unstructured } from '../api/object.ts';
import { CRDS } from '../api/resources.ts';
import { checker } from '../api/validation/validate.ts';
import { isRecord } from '../base/json.ts';
import { InputError } from '../problems/errors.ts';
import type { Position } from './position.ts';
import { decodeText, readYaml, YamlError } from './read.ts';

export const TOO_MANY_OBJECTS = `holds more than the limit of ${MAX_OBJECTS} objects. Split it into several modules.`;

const name = { type: 'string', minLength: 1 } as const;

const checkObject = checker({
  type: 'object',
  required: ['apiVersion', 'kind', 'metadata'],
  properties: {
    apiVersion: name,
    kind: name,
    metadata: {
      type: 'object',
      required: ['name'],
      properties: {
        name,
        namespace: { type: 'string', nullable: true },
        labels: { type: 'object', nullable: true },
      },
    },
  },
});

// Only the fields that we read ourselves; the API server judges the rest.
const checkCrd = checker({
  type: 'object',
  required: ['spec'],
  properties: {
    spec: {
      type: 'object',
      required: ['group', 'scope', 'names'],
      properties: {
        group: name,
        scope: name,
        names: { type: 'object', required: ['kind', 'plural'], properties: { kind: name, plural: name } },
        versions: { type: 'array', items: { type: 'object', required: ['name'], properties: { name } } },
      },
    },
  },
});

/** Why a value is not a complete Kubernetes object, or undefined if it is one. */
export function whyIncomplete(value: unknown): string | undefined {
  return checkObject(value) ?? (sameKind(kindOf(value as Unstructured), CRDS) ? checkCrd(value) : undefined);
}

export interface Item {
  value: unknown;
  /** Where it is in its document. */
  path: FieldPath;
}

/** The document itself, or the items of a List kind or of a bare array, as jq prints one. */
export function itemsOf(value: unknown, path: FieldPath = []): Item[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => itemsOf(item, [...path, index]));
  if (!isRecord(value) || !('items' in value)) return [{ value, path }];
  if (typeof value.kind !== 'string' || !value.kind.endsWith('List')) return [{ value, path }];
  // An exported typed list, such as RoleList, states the kind once for all its items.
  const kind = value.kind.slice(0, -'List'.length);
  const inherited = kind === '' ? {} : { apiVersion: value.apiVersion, kind };
  const items = [value.items ?? []]
    .flat()
    .map((item: unknown) => (isRecord(item) ? { ...inherited, ...item } : item));
  return itemsOf(items, [...path, 'items']);
}

export interface PlacedObject {
  object: Unstructured;
  locate(field?: FieldPath): Position;
}

/** The objects of a multi-document manifest, with lists flattened, and where each is written. */
export function locateRawManifest(bytes: Uint8Array, maxObjects: number = MAX_OBJECTS): PlacedObject[] {
  let count = 0;
  const onDocument = (value: unknown): void => {
    count += itemsOf(value).length;
    if (count > maxObjects) throw new InputError(`it ${TOO_MANY_OBJECTS}`);
  };
  const objects = readYaml(decodeText(bytes), { onDocument }).flatMap((document) =>
    itemsOf(document.value).map(({ value, path }) => {
      const locate = (field: FieldPath = []): Position => document.locate([...path, ...field]);
      const reason = whyIncomplete(value);
      if (reason === undefined) return { object: value as Unstructured, locate };
      throw new YamlError(`this document is not a complete Kubernetes object: ${reason}`, locate());
    }),
  );
  // An empty file would prune a whole module.
  if (objects.length === 0) throw new InputError('it holds no objects');
  return objects;
}

export function readRawManifest(bytes: Uint8Array, maxObjects?: number): Unstructured[] {
  return locateRawManifest(bytes, maxObjects).map(({ object }) => object);
}
