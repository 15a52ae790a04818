// What the contracts for other installers' operators have in common.
import type { Installer } from '../../../src/protection/operators/installer.ts';
import { worded } from '../../../src/rules/naming.ts';
import { deletionGuard, orAnnotate } from '../deletion/guard.ts';
import type {
  Change,
  Contract,
  DiscoveryTrigger,
  Finding,
  OperatorsView,
} from '../../../src/rules/contract.ts';
import {
  type Counts,
  type OperatorReader,
  describeUse,
  findUse,
  outside,
  usersOf,
} from '../../../src/protection/operators/use.ts';
import { type Guarded, guardedIn, hasCore, isOfCore } from '../../../src/protection/operators/guarded.ts';
import { type KubeObject, type ObjectRef, sameKind } from '../../../src/api/object.ts';
import type { OperatorMap, Served } from '../../../src/protection/operators/discover.ts';
import type { Resource } from '../../../src/api/resources.ts';
import { attempt } from '../../../src/problems/errors.ts';
import { describeObject, type Namer } from '../../../src/api/describe.ts';
import { factOf } from '../../../src/protection/operators/facts.ts';
import { installerOf, sameInstaller } from '../../../src/protection/operators/installer.ts';
import { isAmong } from '../../../src/rules/cel.ts';

/** The write that is being judged, and what is read for that. */
export interface Review {
  change: Change;
  reader: OperatorReader;
}

export function operatorsOf({ operators }: OperatorsView): OperatorReader {
  if (!operators) throw new Error('this component does not look for operators');
  return operators;
}

interface OperatorGuard extends Pick<Contract, 'id' | 'summary'> {
  triggers: readonly Omit<DiscoveryTrigger, 'operations'>[];
  judge(object: KubeObject, map: OperatorMap, review: Review): Promise<Finding[]>;
}

export function operatorGuard(guard: OperatorGuard): Contract<OperatorsView> {
  return deletionGuard<OperatorsView>({
    ...guard,
    addOn: 'protect',
    // Objects are always listed from the API server. Only the operators come from watches.
    reads: undefined,
    async judge(object, change, view) {
      const reader = operatorsOf(view);
      const map = await reader.map();
      return isOfCore(factOf(object)) && hasCore(map.facts)
        ? []
        : guard.judge(object, map, { change, reader });
    },
  });
}

/** The deletion of these very objects, where they are of these kinds. */
export function deletionsOf(
  kinds: readonly Resource[],
  refsIn: (map: OperatorMap) => readonly ObjectRef[],
): Omit<DiscoveryTrigger, 'operations'> {
  return {
    covers: (kind) => kinds.some((other) => sameKind(other, kind)),
    onDiscovered(map) {
      const refs = refsIn(map);
      return kinds.flatMap((on) => {
        const own = refs.filter((ref) => sameKind(ref, on));
        return own.length === 0 ? [] : [{ on, when: isAmong(own) }];
      });
    },
  };
}

/** A message names several objects, so "it" could be any of them. */
export function those([first, ...others]: readonly KubeObject[]): string {
  return first && others.length === 0 ? `that ${first.kind}` : 'those objects';
}

interface Dependence {
  by: Guarded;
  serves: readonly Served[];
  /** By default, the users' objects. */
  counts?: Counts;
  /** How the message starts. It ends with the workload. Missing where the workload itself is being deleted. */
  subject?: (names: Namer) => string;
  /** What else lets the write through, besides the workload's annotation. */
  orElse?: string;
}

/** A finding while objects exist that the workload serves. On likely evidence alone, it is a warning. */
export async function whileInUse(
  { by, serves, counts, subject, orElse }: Dependence,
  { change, reader }: Review,
): Promise<Finding[]> {
  const { workload, isWebhookServer } = by;
  const found = await attempt(
    () => findUse(serves, reader, counts ?? usersOf([workload.installer], reader)),
    () => serves.some(({ evidence }) => evidence !== 'rights'),
  );
  const use = found.known ? found.value : undefined;
  if (found.known && !use) return [];
  const verb = isWebhookServer ? 'answers the webhooks for' : 'serves';
  const annotated = orElse === undefined ? workload.kind : `${orElse} or the ${workload.kind}`;
  const remedy = `Delete ${those(use?.objects ?? [])} first, ${orAnnotate(annotated)}.`;
  return worded(change, (names) => {
    const objects = found.known
      ? use && describeUse(use, names)
      : `objects that cannot be listed (${found.reason})`;
    const fact = `${use?.isSure ? '' : 'probably '}${verb} ${objects}`;
    const message = subject
      ? `${subject(names)} ${names.describe(workload)}, which ${fact}.`
      : `${describeObject(workload)} ${fact}.`;
    return { message, remedy, severity: use?.isSure ? undefined : 'warn' };
  });
}

/** One reason is enough for one write: the first denial, or else the first warning. */
export async function firstReason(reasons: readonly (() => Promise<Finding[]>)[]): Promise<Finding[]> {
  let warning: Finding | undefined;
  for (const reason of reasons) {
    const [finding] = await reason();
    if (finding && finding.severity !== 'warn') return [finding];
    warning ??= finding;
  }
  return warning ? [warning] : [];
}

/** The guarded workloads that came in the same Helm release. */
export function guardedInRelease(installer: Installer, map: OperatorMap): Guarded[] {
  return guardedIn(map).filter(
    ({ workload }) => installer.tool === 'helm' && sameInstaller(workload.installer, installer),
  );
}

/** A finding while the operator that a custom resource came with has users. `subject` names that resource. */
export function neededInRelease(
  object: KubeObject,
  subject: (names: Namer) => string,
  orElse: string,
  map: OperatorMap,
  review: Review,
): Promise<Finding[]> {
  const { reader } = review;
  const installer = installerOf(object);
  // The release's own objects are no users here, or those with a finalizer would keep one another for ever.
  const counts = outside([installer], reader);
  return firstReason(
    guardedInRelease(installer, map).map(
      (by) => async () =>
        (await reader.isUpgrading(by.workload))
          ? []
          : whileInUse(
              {
                by,
                serves: by.serves,
                counts,
                subject: (names) => `${subject(names)} came in the Helm release of`,
                orElse,
              },
              review,
            ),
    ),
  );
}
