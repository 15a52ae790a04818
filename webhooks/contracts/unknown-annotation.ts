import type { ComponentName } from '../../src/api/names.ts';
import { kindsOf } from '../../src/api/own-kinds.ts';
import { annotationsReadOn, OWN_LABELS, unknownAnnotations } from '../../src/rules/annotations.ts';
import { isOneOf, METADATA_CHANGES } from '../../src/rules/cel.ts';
import type { Contract, Settings } from '../../src/rules/contract.ts';

function hasStrayKey(map: 'labels' | 'annotations', known: readonly string[]): string {
  return `object.metadata.?${map}.orValue({}).exists(key, key.matches('(?i)^[^/]*(modw|warden|osko)') && !(${isOneOf('key', known)}))`;
}

/** The core's webhook fails closed, so it is not sent the edits of metadata that must work while it is down. */
function sentWhen(component: ComponentName, kind: string): string {
  if (component !== 'modules') return METADATA_CHANGES;
  const stray = `${hasStrayKey('annotations', annotationsReadOn(kind))} || ${hasStrayKey('labels', OWN_LABELS)}`;
  return `(${METADATA_CHANGES}) && (${stray})`;
}

function contractOf(component: 'modules' | 'monitors' | 'slo'): Contract<Settings> {
  return {
    id: 'unknown-annotation',
    summary: 'A modwarden.dev or osko.dev annotation is misspelt, or is where nothing reads it',
    severity: 'warn',
    addOn: component === 'modules' ? undefined : component,
    reads: 'cached',
    triggers: kindsOf(component).map(({ resource }) => ({
      on: resource,
      operations: ['CREATE', 'UPDATE'],
      when: sentWhen(component, resource.kind),
    })),
    async judge({ object, oldObject }) {
      const found = object ? unknownAnnotations(object) : [];
      const earlier = found.length > 0 && oldObject ? unknownAnnotations(oldObject) : [];
      return found.filter(({ message }) => !earlier.some((old) => old.message === message));
    },
  };
}

/** Each component judges its own kinds. */
export const UNKNOWN_ANNOTATION = (['modules', 'monitors', 'slo'] as const).map(contractOf);
