const NAMES_SHOWN = 3;

function plural(kind: string): string {
  if (/[^aeiou]y$/.test(kind)) return `${kind.slice(0, -1)}ies`;
  return /(s|x|ch|sh)$/.test(kind) ? `${kind}es` : `${kind}s`;
}

/** `a, b, c and 4 more`. `total` is for a list that lacks some. */
export function firstFew(
  items: readonly string[],
  shown: number = NAMES_SHOWN,
  total: number = items.length,
): string {
  const first = items.slice(0, shown);
  return first.join(', ') + (total > first.length ? ` and ${total - first.length} more` : '');
}

export function them(objects: readonly unknown[]): string {
  return objects.length === 1 ? 'it' : 'them';
}

/** One line of at most `limit` characters, with no control characters for a terminal to act on. */
export function oneLine(text: string, limit: number): string {
  const line = text.replaceAll(/[\p{Cc}\s]+/gu, ' ').trim();
  if (line.length <= limit) return line;
  // The remedy comes last in our messages, so the middle is what gives way.
  const half = Math.floor((limit - 5) / 2);
  return `${line.slice(0, half)} ... ${line.slice(-half)}`.replaceAll(/\p{Cs}/gu, '');
}

/** Ends someone else's message with a full stop, so that ours can follow it. */
export function sentence(text: string): string {
  return /[.!?]$/.test(text) ? text : `${text}.`;
}

/**
 * Someone else's text as one line that nothing acts on: no terminal escape, no change of writing direction, and
 * no command for a CI runner that reads the log.
 */
export function inert(text: string): string {
  return text
    .replaceAll(
      /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\uFFFE\uFFFF]/gu,
      (c) => `\\u${(c.codePointAt(0) ?? 0).toString(16).padStart(4, '0')}`,
    )
    .replace(/^(\s*)::/, String.raw`$1\::`)
    .replaceAll(/##(?=(vso)?\[)/g, String.raw`#\#`);
}

export function counted(count: number, noun: string): string {
  return `${count} ${count === 1 ? noun : plural(noun)}`;
}

export function shellWord(text: string): string {
  return /^[\w./:=@%+-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}
