import { distance } from 'fastest-levenshtein';

/** The candidate that `word` is probably a slip for. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const wanted = word.normalize('NFKC').toLowerCase();
  let best: { candidate: string; edits: number } | undefined;
  for (const candidate of candidates) {
    const known = candidate.toLowerCase();
    const limit = Math.max(2, Math.floor(Math.min(wanted.length, known.length) / 3));
    // A name that is cut short or has a suffix too many, such as keda-manager for keda, is a near miss too.
    const partial =
      Math.min(wanted.length, known.length) >= 3 && (known.includes(wanted) || wanted.includes(known));
    const edits = Math.min(distance(wanted, known), partial ? limit : Infinity);
    if (edits <= limit && edits < (best?.edits ?? Infinity)) best = { candidate, edits };
  }
  return best?.candidate;
}

/** ` Did you mean "x"?`, or nothing. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  const guess = nearest(word, candidates);
  return guess === undefined ? '' : ` Did you mean "${guess}"?`;
}
