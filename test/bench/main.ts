// Runs the benchmarks, or the one that is named, and prints their tables.
import { availableParallelism, cpus, totalmem } from 'node:os';

const CASES = [
  'admission',
  'install',
  'reaction',
  'blockers',
  'scale',
  'refusals',
  'check',
  'churn',
  'migrate',
  'operators',
  'fleet',
  'rollouts',
  'monitors',
  'slos',
];

const [only, ...args] = process.argv.slice(2);
if (only !== undefined && !CASES.includes(only)) {
  console.error(`There is no benchmark "${only}". Name one of: ${CASES.join(', ')}.`);
  process.exit(2);
}
console.log(
  `Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB`,
);
for (const name of only ? [only] : CASES) {
  console.log(`\n## ${name}\n`);
  await (await import(`./${name}.ts`)).default(...args);
}
