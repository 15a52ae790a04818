import { withCondition } from '../../../api/conditions.ts';
import type { Condition, Manifest } from '../../../api/kinds.ts';
import { defaultCrOf, ownsDefaultCr } from '../../../api/manifest.ts';
import { isDefaultCrDue } from './lifecycle.ts';
import type { Report } from './report.ts';

/** `Ready`, and the three that Lifecycle Manager writes. */
export function manifestConditions(manifest: Manifest, { reason, message }: Report, now: Date): Condition[] {
  const { installed, conditions } = manifest.status ?? {};
  const ready = reason === 'Ready';
  const wantsCr = ownsDefaultCr(manifest) && defaultCrOf(installed) !== undefined;
  const wanted = [
    { type: 'Ready', holds: ready, reason, message },
    {
      type: 'Resources',
      holds: Boolean(installed?.digest),
      reason: 'ResourcesAvailable',
      message: 'whether the raw manifest has been read and stored',
    },
    { type: 'Installation', holds: ready, reason: 'Ready', message: 'the same as Ready' },
    ...(wantsCr
      ? [
          {
            type: 'ModuleCR',
            holds: !isDefaultCrDue(manifest),
            reason: 'ModuleCRCreated',
            message: 'whether the default CR has been made',
          },
        ]
      : []),
  ];
  const observedGeneration = manifest.metadata.generation;
  return wanted.reduce(
    (all, { holds, ...condition }) =>
      withCondition(all, { ...condition, status: holds ? 'True' : 'False', observedGeneration }, now),
    (conditions ?? []).filter(({ type }) => wantsCr || type !== 'ModuleCR'),
  );
}
