// Loaded into each thread of a measured process. On SIGUSR2 they collect garbage, and it says what is left in all.
import { BroadcastChannel, isMainThread } from 'node:worker_threads';

const ANSWER_MS = 1500;
const channel = new BroadcastChannel('collect-garbage').unref();
const send = channel.postMessage.bind(channel);
const answers = [];

function collected() {
  globalThis.gc();
  globalThis.gc();
  return process.memoryUsage();
}

channel.addEventListener('message', ({ data }) => {
  if (isMainThread) answers.push(data);
  else if (data === 'collect') send(collected());
});
process.on('SIGUSR2', () => {
  send('collect');
  setTimeout(() => {
    const all = [collected(), ...answers.splice(0)];
    const sum = (field) => all.reduce((total, usage) => total + usage[field], 0);
    console.log(JSON.stringify({ collected: { heapUsed: sum('heapUsed'), external: sum('external') } }));
  }, ANSWER_MS);
});
