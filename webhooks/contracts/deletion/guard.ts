// What the contracts that guard a deletion have in common.
import type { Manifest } from '../../../src/api/kinds.ts';
import { isForced } from '../../../src/api/manifest.ts';
import { ANNOTATION } from '../../../src/api/names.ts';
import { isTerminating, type KubeObject } from '../../../src/api/object.ts';
import { NAMESPACES } from '../../../src/api/resources.ts';
import type { Change, ClusterView, Contract, Finding } from '../../../src/rules/contract.ts';

export function orAnnotate(noun: string): string {
  return `or annotate the ${noun} ${ANNOTATION.allowDeletion}=true`;
}

type Guard = Pick<Contract, 'id' | 'summary' | 'modes' | 'triggers'> & {
  judge(object: KubeObject, change: Change, view: ClusterView): Promise<Finding[]>;
};

/** The installations that are guarded: not one that was released, nor one whose removal is being forced. */
export function guarded(manifests: readonly Manifest[]): Manifest[] {
  return manifests.filter((m) => m.status?.installed && m.status.state !== 'Unmanaged' && !isForced(m));
}

export function deletionGuard(guard: Guard): Contract {
  return {
    ...guard,
    severity: 'deny',
    operations: ['DELETE'],
    reads: 'live',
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
