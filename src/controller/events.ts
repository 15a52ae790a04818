import { randomBytes } from 'node:crypto';
import { type EventSpec, timestamp } from '../api/conditions.ts';
import type { KubeObject } from '../api/object.ts';
import { EVENTS } from '../api/resources.ts';
import type { KubeClient } from '../kube/client.ts';
import { messageOf } from '../problems/errors.ts';
import { oneLine } from '../text/wording.ts';
import type { Log } from './log.ts';

/** Never rejects: an Event that cannot be written must not stop the work that it reports. */
export type RecordEvent = (about: KubeObject, notice: EventSpec) => Promise<void>;

export function eventRecorder(client: KubeClient, log: Log): RecordEvent {
  return async ({ apiVersion, kind, metadata: { name, namespace, uid } }, { type, reason, message }) => {
    log.info({ kind, name, reason }, message);
    const now = timestamp(new Date());
    const suffix = Date.now().toString(16) + randomBytes(3).toString('hex');
    const event = {
      apiVersion: 'v1',
      kind: 'Event',
      metadata: {
        name: `${name.slice(0, 200)}${name.length > 200 ? 'x' : ''}.${suffix}`,
        namespace: namespace ?? 'default',
      },
      involvedObject: { apiVersion, kind, name, namespace, uid },
      type,
      reason,
      message: oneLine(message, 1024),
      source: { component: 'modwarden' },
      firstTimestamp: now,
      lastTimestamp: now,
      count: 1,
    };
    try {
      await client.create(EVENTS, event);
    } catch (error) {
      log.warn({ kind, name, reason, error: messageOf(error) }, 'could not record an Event');
    }
  };
}
