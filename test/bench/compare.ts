// Ours beside a peer: in turns, so that whatever else the machine does falls on all alike.

export function quantile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

export const median = (values) => quantile(values, 0.5);

/** Gives each contender's results, one for each round. Each round starts with another. */
export async function inTurns(rounds, contenders) {
  const names = Object.keys(contenders);
  const results = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const index of names.keys()) {
      const name = names[(index + round) % names.length];
      results[name].push(await contenders[name]());
    }
  }
  return results;
}

/** The ratio of the medians, and the lowest and highest of a single round. */
export function ratioOf(ours, theirs) {
  const each = ours.map((value, round) => value / theirs[round]);
  const [ratio, low, high] = [median(ours) / median(theirs), Math.min(...each), Math.max(...each)].map(
    (value) => value.toFixed(2),
  );
  return `${ratio} (${low}–${high})`;
}

export async function millisecondsOf(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

export async function repeated(times, work) {
  const taken = [];
  while (taken.length < times) taken.push(await millisecondsOf(work));
  return taken;
}
