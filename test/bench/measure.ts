// What a running process holds. It reads /proc, so the benchmarks need Linux.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { eventually } from '../support/eventually.ts';

/** The environment of a Node process whose memory is to be measured. */
export const MEASURED = {
  NODE_OPTIONS: `--expose-gc --import=${import.meta.resolve('./collect-garbage.js')} ${process.env.BENCH_NODE_OPTIONS ?? ''}`,
};

const MB = 1e6;

export function residentOf({ child: { pid } }, field = 'VmRSS') {
  return (new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] * 1024) / MB;
}

/** Resident memory as it is, and the live heap after a collection, in MB. */
export async function memoryOf(running) {
  const [resident, peak] = [residentOf(running), residentOf(running, 'VmHWM')];
  const from = running.stdout.length;
  running.child.kill('SIGUSR2');
  const line = await eventually(
    () => /\{"collected".*\n/.exec(running.stdout.slice(from)) ?? assert.fail('no answer'),
  );
  const { heapUsed, external } = JSON.parse(line[0]).collected;
  return { resident, peak, heap: (heapUsed + external) / MB };
}

export function socketsOf({ child: { pid } }) {
  return readdirSync(`/proc/${pid}/fd`).filter((fd) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`).startsWith('socket:');
    } catch {
      return false;
    }
  }).length;
}

/** Seconds of CPU that it has used. */
export function cpuOf({ child: { pid } }) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

const WRITE =
  /^apiserver_request_total\{.*dry_run="".*resource="(?!leases|endpoint|selfsubject)\w+".*verb="(?:POST|PUT|PATCH|APPLY|DELETE)".* (\S+)$/gm;

/** By the API server's own count. Kubernetes itself keeps writing Leases and Endpoints. */
export async function writesTo({ client }) {
  return [...(await client.getText('/metrics')).matchAll(WRITE)].reduce(
    (sum, [, count]) => sum + Number(count),
    0,
  );
}

/** Resolves at the event after which this holds. */
export function until(cache, holds, timeoutMs = 120_000) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`never came true: ${holds}`)), timeoutMs);
    const unsubscribe = cache.subscribe(() => {
      if (!holds()) return;
      clearTimeout(timer);
      unsubscribe();
      resolve(undefined);
    });
  });
}

export async function timed(work) {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

/** How long a command that has just started takes, and its peak resident memory. */
export async function costOf(running) {
  let peak = 0;
  const sampling = setInterval(() => {
    try {
      peak = residentOf(running, 'VmHWM');
    } catch {
      // It has just ended.
    }
  }, 100);
  const seconds = await timed(() => running.ended);
  clearInterval(sampling);
  return { seconds, peak };
}

/** Prints rows with the same keys as a Markdown table. */
export function printTable(rows) {
  const shown = (value) =>
    typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(3)) : value;
  const head = Object.keys(rows[0]);
  const lines = [head, head.map(() => '---'), ...rows.map((row) => Object.values(row).map(shown))];
  console.log(lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n'));
}
