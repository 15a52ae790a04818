// From a monitor to what it watches, or to what is wrong with it. The contracts and the poller both ask here.
import { durationMs } from '../../api/duration.ts';
import { FieldError, inField, orFieldError } from '../../api/field-error.ts';
import { isObjectName } from '../../api/names.ts';
import type { FieldPath, KubeObject } from '../../api/object.ts';
import { checkAddress, type HostPolicy } from '../../http/addresses/hosts.ts';
import { sourceOf } from '../sources/all.ts';
import type { Field, Watch } from '../sources/source.ts';
import type { Monitor } from './monitor.ts';

const field: Field = (path, parse) => inField(['spec', ...path], parse);

function duration(name: string, text: string, longest: string): number {
  const ms = durationMs(text) ?? 0;
  if (ms >= 1000 && ms <= (durationMs(longest) ?? 0)) return ms;
  throw new FieldError(
    ['spec', name],
    `${JSON.stringify(text)} is no duration from 1s to ${longest}.`,
    'Write it like 30s, 5m or 1h30m.',
  );
}

function checkName(path: FieldPath, name: string | undefined): void {
  if (name !== undefined && !isObjectName(name))
    throw new FieldError(
      ['spec', ...path],
      `${JSON.stringify(name)} is no name of a Kubernetes object.`,
      'Give its metadata.name alone.',
    );
}

// Caches hand out the same object until it changes.
const watches = new WeakMap<KubeObject, Watch | FieldError>();

/** Takes a monitor that fits its schema. */
export function watchOf(monitor: KubeObject): Watch | FieldError {
  const source = sourceOf(monitor);
  if (!source) throw new Error(`${monitor.kind} is no monitor`);
  const watch = watches.get(monitor) ?? orFieldError(() => source.read(monitor, field));
  watches.set(monitor, watch);
  return watch;
}

export interface Orders extends Watch {
  intervalMs: number;
  timeoutMs: number;
}

export function ordersOf(monitor: KubeObject, policy: HostPolicy): Orders | FieldError {
  const watch = watchOf(monitor);
  if (watch instanceof FieldError) return watch;
  const { interval = '5m', timeout = '30s', secretRef } = (monitor as Monitor).spec;
  return orFieldError(() => {
    checkName(watch.target.path, watch.target.name);
    checkName(['secretRef', 'name'], secretRef?.name);
    for (const { url, path } of watch.addresses) field(path, () => checkAddress(url, policy));
    return {
      ...watch,
      intervalMs: duration('interval', interval, '168h'),
      timeoutMs: duration('timeout', timeout, '10m'),
    };
  });
}
