// Reads a monitor's spec, or finds what is wrong with it. The contracts and the controller both use this.
import { durationMs } from '../../api/duration.ts';
import { FieldError, inField, orFieldError } from '../../api/field-error.ts';
import { isObjectName } from '../../api/names.ts';
import { type FieldPath, kindOf, type KubeObject, sameKind } from '../../api/object.ts';
import { checkAddress, type HostPolicy } from '../../http/addresses/hosts.ts';
import { git } from '../sources/git.ts';
import { stack, store } from '../sources/images.ts';
import { maven } from '../sources/maven.ts';
import { module } from '../sources/module.ts';
import type { MonitorSource, ParsedMonitor } from '../sources/source.ts';
import type { Monitor } from './monitor.ts';

/** A new kind of monitor is a file in ../sources, an entry here, and a schema in src/api. */
export const SOURCES: readonly MonitorSource[] = [store, stack, maven, git, module];

/** A parsed monitor that is allowed to poll. */
export interface PollPlan extends ParsedMonitor {
  intervalMs: number;
  timeoutMs: number;
}

function duration(name: string, text: string, longest: string): number {
  const ms = durationMs(text) ?? 0;
  if (ms >= 1000 && ms <= (durationMs(longest) ?? 0)) return ms;
  const message = `${JSON.stringify(text)} is not a duration from 1s to ${longest}.`;
  throw new FieldError(['spec', name], message, 'Write it like 30s, 5m or 1h30m.');
}

function checkName(path: FieldPath, name: string | undefined): void {
  if (name === undefined || isObjectName(name)) return;
  const message = `${JSON.stringify(name)} is not a valid name of a Kubernetes object.`;
  throw new FieldError(path, message, 'Give its metadata.name alone.');
}

// Caches hand out the same object until it changes.
const parsed = new WeakMap<KubeObject, ParsedMonitor | FieldError>();

/** The monitor must fit its schema. */
export function parseMonitor(monitor: KubeObject): ParsedMonitor | FieldError {
  const source = SOURCES.find(({ resource }) => sameKind(resource, kindOf(monitor)));
  if (!source) throw new Error(`${monitor.kind} is not a monitor`);
  const result = parsed.get(monitor) ?? orFieldError(() => source.parse(monitor));
  parsed.set(monitor, result);
  return result;
}

export function pollPlanOf(monitor: KubeObject, policy: HostPolicy): PollPlan | FieldError {
  const result = parseMonitor(monitor);
  if (result instanceof FieldError) return result;
  const { interval = '5m', timeout = '30s', secretRef } = (monitor as Monitor).spec;
  return orFieldError(() => {
    checkName(result.target.path, result.target.name);
    checkName(['spec', 'secretRef', 'name'], secretRef?.name);
    for (const { url, path } of result.addresses) inField(path, () => checkAddress(url, policy));
    const intervalMs = duration('interval', interval, '168h');
    return { ...result, intervalMs, timeoutMs: duration('timeout', timeout, '10m') };
  });
}
