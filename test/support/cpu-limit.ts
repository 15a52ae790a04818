// Holds a process to a share of one core, by stopping it whenever it has used more. It stands in for a container's
// CPU limit, which needs root. It reads /proc, so it needs Linux.
import { cpuOf } from '../bench/measure.ts';

const CHECK_MS = 5;
// The kernel's limit lets nothing be saved up for longer than this.
const PERIOD_S = 0.1;

/** Returns the function that ends it, and gives the share that the process got. */
export function limitCpu(running, share) {
  const began = { at: performance.now() / 1000, used: cpuOf(running) };
  let [last, credit, isStopped] = [began, 0, false];
  const timer = setInterval(() => {
    if (running.child.exitCode !== null || running.child.signalCode !== null) return;
    const now = { at: performance.now() / 1000, used: cpuOf(running) };
    credit = Math.min(credit + (now.at - last.at) * share - (now.used - last.used), PERIOD_S * share);
    last = now;
    if (isStopped === credit < 0) return;
    isStopped = !isStopped;
    running.child.kill(isStopped ? 'SIGSTOP' : 'SIGCONT');
  }, CHECK_MS);
  return () => {
    clearInterval(timer);
    running.child.kill('SIGCONT');
    return (last.used - began.used) / (last.at - began.at);
  };
}
