// What the contracts that guard a deletion have in common.
import { ANNOTATION } from '../../../src/api/names.ts';
import { isTerminating, type KubeObject } from '../../../src/api/object.ts';
import { NAMESPACES } from '../../../src/api/resources.ts';
import type { Footprint } from '../../../src/protection/footprint.ts';
import type {
  Change,
  Contract,
  Finding,
  KindTrigger,
  OperatorTrigger,
  ProtectionView,
  DiscoveryTrigger,
} from '../../../src/rules/contract.ts';

export function orAnnotate(noun: string): string {
  return `or annotate the ${noun} ${ANNOTATION.allowDeletion}=true`;
}

interface DeletionGuard<View> extends Pick<Contract, 'id' | 'summary' | 'modes' | 'addOn' | 'reads'> {
  /** The objects whose deletion it judges. */
  triggers: readonly (
    | Omit<KindTrigger, 'operations'>
    | Omit<OperatorTrigger, 'operations'>
    | Omit<DiscoveryTrigger, 'operations'>
  )[];
  judge(object: KubeObject, change: Change, view: View): Promise<Finding[]>;
}

export function guarded(footprints: readonly Footprint[]): Footprint[] {
  return footprints.filter((footprint) => footprint.guarded);
}

/** The guarded operators of the cluster that is being written to. Those of a control plane run in its runtimes. */
export async function guardedHere(view: ProtectionView): Promise<Footprint[]> {
  return view.mode === 'control-plane' ? [] : guarded(await view.footprints());
}

export function deletionGuard<View extends Pick<ProtectionView, 'get'> = ProtectionView>(
  guard: DeletionGuard<View>,
): Contract<View> {
  return {
    reads: 'live',
    ...guard,
    severity: 'deny',
    triggers: guard.triggers.map((trigger) => ({ ...trigger, operations: ['DELETE'] })),
    async judge(change, view) {
      const { oldObject, ref } = change;
      if (!oldObject || isTerminating(oldObject)) return [];
      if (oldObject.metadata.annotations?.[ANNOTATION.allowDeletion] === 'true') return [];
      const findings = await guard.judge(oldObject, change, view);
      if (findings.length === 0 || ref.namespace === '') return findings;
      // It is too late to save anything there, and a denial would keep the Namespace terminating for ever.
      const namespace = await view.get({ ...NAMESPACES, namespace: '', name: ref.namespace });
      return namespace && isTerminating(namespace) ? [] : findings;
    },
  };
}
