import { InputError } from './errors.ts';
import { isRecord } from './json.ts';
import { CRDS } from './resources.ts';
import { kindOf, sameKind, type Unstructured } from './object.ts';
import { checker } from './validate.ts';
import { decodeText, readYaml } from './yaml.ts';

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

function flatten(value: unknown, line: number): Unstructured[] {
  if (isRecord(value) && String(value.kind).endsWith('List') && 'items' in value) {
    // An exported typed list, such as RoleList, states the kind once for all its items.
    const kind = String(value.kind).slice(0, -'List'.length);
    const inherited = kind === '' ? {} : { apiVersion: value.apiVersion, kind };
    const items: unknown[] = [value.items ?? []].flat();
    return items.flatMap((item) => flatten(isRecord(item) ? { ...inherited, ...item } : item, line));
  }
  const object = value as Unstructured;
  const fault = checkObject(value) ?? (sameKind(kindOf(object), CRDS) ? checkCrd(value) : undefined);
  if (fault === undefined) return [object];
  throw new InputError(`line ${line}: this document is not a complete Kubernetes object: ${fault}`);
}

/** The objects of a multi-document manifest, with lists flattened. */
export function readRawManifest(bytes: Uint8Array): Unstructured[] {
  const objects = readYaml(decodeText(bytes)).flatMap(({ value, line }) => flatten(value, line));
  // Taken at its word, an empty file would prune a whole module.
  if (objects.length === 0) throw new InputError('it holds no objects');
  return objects;
}
