// When a newer workload takes an older one's place, as after a rename.
import { fieldAt, type KubeObject } from '../../api/object.ts';
import { sameJson } from '../../base/json.ts';
import type { Manager, Served } from './discover.ts';
import { containersIn } from './facts.ts';

// An installer creates all workloads of one release within this time.
const ONE_INSTALL_MS = 60_000;

/** Sorts objects from older to newer. Timestamps have whole seconds, so the resourceVersion breaks a tie. */
export function ageKey({ metadata }: KubeObject): string {
  return `${metadata.creationTimestamp} ${(metadata.resourceVersion ?? '').padStart(20, '0')}`;
}

function repositoriesOf(workload: KubeObject): string[] {
  return containersIn(workload).map((container) =>
    String(fieldAt(container, ['image'])).replace(/(:[\w.-]+)?(@.*)?$/, ''),
  );
}

/** A sidecar may come or go, but one that both have does not make two operators the same. */
function runsSameImage(a: KubeObject, b: KubeObject): boolean {
  const [ofA, ofB] = [repositoriesOf(a), repositoriesOf(b)];
  return ofA.every((image) => ofB.includes(image)) || ofB.every((image) => ofA.includes(image));
}

/** One image often has several jobs, such as controller and webhook, each with a workload and its own arguments. */
function areSiblings(a: KubeObject, b: KubeObject): boolean {
  const [callOfA, callOfB] = [a, b].map((workload) =>
    containersIn(workload).map((container) => [
      fieldAt(container, ['command']),
      fieldAt(container, ['args']),
    ]),
  );
  const [madeA = 0, madeB = 0] = [a, b].map(({ metadata }) => Date.parse(metadata.creationTimestamp ?? ''));
  const isOtherVersion = fieldAt(containersIn(a), [0, 'image']) !== fieldAt(containersIn(b), [0, 'image']);
  return !isOtherVersion && !sameJson(callOfA, callOfB) && Math.abs(madeA - madeB) < ONE_INSTALL_MS;
}

export function replaces(newer: KubeObject, older: KubeObject): boolean {
  return (
    ageKey(newer) > ageKey(older) &&
    !newer.metadata.deletionTimestamp &&
    fieldAt(newer, ['spec', 'replicas']) !== 0 &&
    runsSameImage(newer, older) &&
    !areSiblings(newer, older)
  );
}

/** What a manager serves that no newer one has taken over. The newest is always left, however many go at once. */
export function stillServed({ workload, serves }: Manager, others: readonly Manager[]): Served[] {
  const successors = others.filter((other) => replaces(other.workload, workload));
  const takenOver = successors.flatMap((successor) => successor.serves);
  return serves.flatMap((served) => {
    const same = takenOver.filter(({ crd }) => crd === served.crd);
    if (same.some(({ namespaces }) => !namespaces)) return [];
    const left = served.namespaces?.filter(
      (name) => !same.some(({ namespaces }) => namespaces?.includes(name)),
    );
    return left?.length === 0 ? [] : [{ ...served, namespaces: left }];
  });
}
