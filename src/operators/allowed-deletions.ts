// The deletions that this process has let pass and that its watches may not show yet.
import { LRUCache } from 'lru-cache';
import type { KubeObject } from '../api/object.ts';
import type { AllowedDeletions } from '../protection/operators/use.ts';

// Another webhook may take this long to answer, and only then does the API server delete.
const REMEMBER_MS = 30_000;

const uidOf = ({ metadata }: KubeObject): string => metadata.uid ?? '';

export function allowedDeletions(): AllowedDeletions {
  // No `max`: an entry that was pushed out early would count as a role that stays.
  const uids = new LRUCache<string, true>({ ttl: REMEMBER_MS, ttlAutopurge: true });
  return {
    has: (object) => uids.has(uidOf(object)),
    add: (object) => void uids.set(uidOf(object), true),
    delete: (object) => void uids.delete(uidOf(object)),
  };
}
