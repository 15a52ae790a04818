// Whether a CEL rule holds for every object that lacks some fields. It reads only the logic around `has(self.field)`.
// Whatever else a rule says counts as unknown, so the answer errs towards a warning.

type Truth = boolean | undefined;

const STRING = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/gs;
const PRESENCE = /^has\((?:self|oldSelf)\.(\w+)\)$/;
// Real rules nest a few levels deep.
const DEEPEST = 32;

/** Splits at the operator where it stands outside all brackets. */
function split(text: string, operator: string): string[] {
  const parts = [''];
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    depth += Number('([{'.includes(character)) - Number(')]}'.includes(character));
    if (depth === 0 && text.startsWith(operator, at)) {
      parts.push('');
      at += operator.length - 1;
    } else parts[parts.length - 1] += character;
  }
  return parts;
}

/** Whether the text ends with the first bracket that it closes, as `!(a || b)` does and `(a) == (b)` does not. */
function isOneTerm(text: string): boolean {
  return /^!*(has)?\(/.test(text) && split(text, ')').length === 2 && split(text, ')')[1] === '';
}

function truthOf(text: string, absent: ReadonlySet<string>, depth: number): Truth {
  if (depth > DEEPEST) return undefined;
  const of = (part: string): Truth => truthOf(part, absent, depth + 1);
  const [condition = '', ...rest] = split(text, '?');
  if (rest.length > 0) {
    const [then = '', ...otherwise] = split(rest.join('?'), ':');
    const chosen = of(condition);
    return chosen === undefined ? undefined : of(chosen ? then : otherwise.join(':'));
  }
  for (const [operator, decisive] of [
    ['||', true],
    ['&&', false],
  ] as const) {
    const parts = split(text, operator);
    if (parts.length === 1) continue;
    const values = parts.map(of);
    if (values.includes(decisive)) return decisive;
    return values.includes(undefined) ? undefined : !decisive;
  }
  if (text === 'true' || text === 'false') return text === 'true';
  if (!isOneTerm(text)) return undefined;
  if (text.startsWith('(')) return of(text.slice(1, -1));
  if (!text.startsWith('!')) return absent.has(PRESENCE.exec(text)?.[1] ?? '') ? false : undefined;
  const inner = of(text.slice(1));
  return inner === undefined ? undefined : !inner;
}

export function holdsWithout(rule: string, absent: ReadonlySet<string>): boolean {
  // The question mark of an optional field, as in self.?a, is no operator.
  const plain = rule.replaceAll(STRING, 'text').replaceAll(/\s/g, '').replaceAll('.?', '.');
  return absent.size > 0 && truthOf(plain, absent, 0) === true;
}
