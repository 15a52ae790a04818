// kubectl and Helm accept a list that has one key twice, and server-side apply refuses it. These give the same effect with each key once.
import {
  fieldAt,
  type FieldPath,
  type KubeObject,
  listAt,
  type Unstructured,
  withField,
} from '../../api/object.ts';
import { groupBy } from '../../base/collections.ts';
import { toJson } from '../../base/json.ts';
import { leadsTo } from '../../protection/serving.ts';
import { containersOf, podSpecPath } from './pod-specs.ts';

function lastOfEach(items: readonly unknown[], ...keys: string[]): unknown[] {
  const idOf = (item: unknown): string =>
    toJson(
      keys.length === 0
        ? item
        : keys.map((key) => fieldAt(item, [key]) ?? (key === 'protocol' ? 'TCP' : null)),
    );
  const last = new Map(items.map((item, at) => [idOf(item), at]));
  return items.filter((item, at) => last.get(idOf(item)) === at);
}

/** The last value of a variable wins. Until then, `$(NAME)` means the one before, as in `PATH=$(PATH):/opt`. */
function variables(all: readonly unknown[]): unknown[] {
  const kept = new Set(lastOfEach(all, 'name'));
  const overridden = new Map<unknown, string>();
  return all.flatMap((item) => {
    const [name, written] = [fieldAt(item, ['name']), fieldAt(item, ['value'])];
    const value =
      typeof written === 'string'
        ? written.replaceAll(
            /\$\$|\$\(([^)]*)\)/g,
            (whole, other: string | undefined) => overridden.get(other) ?? whole,
          )
        : undefined;
    overridden.delete(name);
    if (kept.has(item))
      return [value === written || value === undefined ? item : withField(item, ['value'], value)];
    if (value !== undefined) overridden.set(name, value);
    return [];
  });
}

function hostAliases(all: readonly unknown[]): unknown[] {
  return [...groupBy(all, (alias) => String(fieldAt(alias, ['ip']))).values()].map((same) =>
    same.length === 1
      ? same[0]
      : withField(
          same[0],
          ['hostnames'],
          same.flatMap((alias) => listAt(alias, ['hostnames'])),
        ),
  );
}

const PORT_KEYS = ['containerPort', 'protocol'];

/** The numbers of the ports whose names go, because a later item has the same number. */
function lostPortNames(object: KubeObject): Map<unknown, unknown> {
  const lost = containersOf(object).flatMap((container) => {
    const ports = listAt(object, [...container, 'ports']);
    const names = new Set(lastOfEach(ports, ...PORT_KEYS).map((port) => fieldAt(port, ['name'])));
    return ports.filter(
      (port) => fieldAt(port, ['name']) !== undefined && !names.has(fieldAt(port, ['name'])),
    );
  });
  return new Map(lost.map((port) => [fieldAt(port, ['name']), fieldAt(port, ['containerPort'])]));
}

function byNumber(
  object: Unstructured,
  paths: readonly FieldPath[],
  numbers: ReadonlyMap<unknown, unknown>,
): Unstructured {
  return paths
    .filter((path) => numbers.has(fieldAt(object, path)))
    .reduce((rest, path) => withField(rest, path, numbers.get(fieldAt(object, path))), object);
}

const HANDLERS = [
  ['livenessProbe'],
  ['readinessProbe'],
  ['startupProbe'],
  ['lifecycle', 'postStart'],
  ['lifecycle', 'preStop'],
];

function withKeysOnce(object: Unstructured): Unstructured {
  const [pod, containers] = [podSpecPath(object), containersOf(object)];
  const lists: [FieldPath | undefined, (items: unknown[]) => unknown[]][] = [
    [['metadata', 'finalizers'], lastOfEach],
    [object.kind === 'ServiceAccount' ? ['secrets'] : undefined, (items) => lastOfEach(items, 'name')],
    [pod && [...pod, 'imagePullSecrets'], (items) => lastOfEach(items, 'name')],
    [pod && [...pod, 'hostAliases'], hostAliases],
  ];
  for (const at of containers)
    lists.push([[...at, 'env'], variables], [[...at, 'ports'], (items) => lastOfEach(items, ...PORT_KEYS)]);
  const probes = containers.flatMap((at) =>
    HANDLERS.flatMap((handler) => ['httpGet', 'tcpSocket'].map((how) => [...at, ...handler, how, 'port'])),
  );
  return lists.reduce(
    (rest, [path, once]) => {
      const items = path ? listAt(rest, path) : [];
      const kept = once(items);
      return path && kept.length < items.length ? withField(rest, path, kept) : rest;
    },
    byNumber(object, probes, lostPortNames(object)),
  );
}

/** A probe or a Service that used a port's lost name gets its number. */
export function withoutRepeatedKeys(objects: readonly Unstructured[]): Unstructured[] {
  const renamed = objects
    .map((workload) => ({ workload, numbers: lostPortNames(workload) }))
    .filter(({ numbers }) => numbers.size > 0);
  return objects.map((object) => {
    const behind =
      object.kind === 'Service' ? renamed.find(({ workload }) => leadsTo(object, workload)) : undefined;
    const targets = listAt(object, ['spec', 'ports']).map((_, at) => ['spec', 'ports', at, 'targetPort']);
    return withKeysOnce(behind ? byNumber(object, targets, behind.numbers) : object);
  });
}
