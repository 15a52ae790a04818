// Tests state the facts that a message must name, and not its sentences, so that a message can be reworded.

const sourceOf = (fact) =>
  fact instanceof RegExp ? fact.source : fact.replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&');

/** Matches a line that has all these facts, in any order. A fact is a text or a pattern. */
export function naming(...facts) {
  return new RegExp(`^${facts.map((fact) => `(?=.*(?:${sourceOf(fact)}))`).join('')}`, 'm');
}

/** The fact that the line does not have this text. */
export function without(text) {
  return new RegExp(`^(?!.*${sourceOf(text)})`);
}

/** For `World.module`: the reason of the Manifest's Ready condition, or any of several, and the facts in its message. */
export function because(reason, ...facts) {
  return { reasons: [reason].flat(), message: naming(...facts) };
}

/** A wait for a finalizer has the first of these reasons, and the second after ten seconds. */
export const FINALIZING = ['Removing', 'RemovalBlocked'];
