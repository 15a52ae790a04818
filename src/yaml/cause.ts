// The parser gives up somewhere after the real mistake, and calls most mistakes bad indentation.
import type { YAMLException } from 'js-yaml';
import { ParseError, PLAIN, type Span, type YamlNode } from './node.ts';

// Each pattern ends where the mistake begins. None looks into a comment.
const FOREIGN_SYNTAX: [RegExp, string][] = [
  [/^(?=```)/m, 'this is a Markdown code fence. Delete that line'],
  [/^[ \t]*(?=\/\/|\/\*)/m, 'neither YAML nor JSON has such comments. Delete it'],
  [/^(?=<{7} |={7}$|>{7} )/m, 'this is the marker of a merge conflict. Resolve the conflict'],
  [/^[^#\n]*?(?=\{\{)/m, 'this looks like an unrendered Helm template. Render it first, with helm template'],
  [/^(?: *-?|[^#\n]*?:)(?=\u00A0)/m, 'this is a no-break space, as copied from a web page. Type a plain one'],
];

const QUOTES = `"'`;
const UNCLOSED_QUOTE = 'the quote that opens here is not closed where its text ends. Close it';
const UNCLOSED_BRACKET = 'the bracket that opens here is not closed. Close it';

function isAt(text: string, offset: number, characters: string): boolean {
  return characters.includes(text[offset] ?? '\0');
}

function startOfLine(text: string, offset: number): number {
  return text.slice(0, offset).lastIndexOf('\n') + 1;
}

/** Looks through a document, up to the line of the offset, for something that is not YAML at all. */
export function foreignSyntax(text: string, offset: number): ParseError | undefined {
  const start = Math.max(0, text.lastIndexOf('\n---', offset - 2));
  const end = text.indexOf('\n', offset);
  const suspect = text.slice(start, end < 0 ? undefined : end);
  for (const [pattern, reason] of FOREIGN_SYNTAX) {
    const found = pattern.exec(suspect);
    if (found) return new ParseError(reason, start + found.index + found[0].length);
  }
  return undefined;
}

/** An unclosed quote runs on up to one that was meant to open another value, and the library may accept what follows. */
export function checkClosingQuote(text: string, { offset, end }: Span): void {
  if (!isAt(text, offset, QUOTES) || end === text.length || isAt(text, end, ' \t\r\n#:,]}')) return;
  if (text.slice(offset, end).includes('\n')) throw new ParseError(UNCLOSED_QUOTE, offset);
}

function tabCause(text: string, offset: number): ParseError | undefined {
  const start = startOfLine(text, offset);
  const spaces = /^ *(?:- +)*(?=\t)/.exec(text.slice(start))?.[0];
  if (spaces === undefined) return undefined;
  return new ParseError('Tabs are not allowed as indentation. Indent with spaces', start + spaces.length);
}

function unquotedCause(text: string, offset: number, last?: YamlNode): ParseError | undefined {
  const start = startOfLine(text, offset);
  // A key without its colon is read as text that goes on in the next line.
  if (last?.tag === PLAIN && last.end === offset && last.offset < start) {
    const before = text.slice(startOfLine(text, last.offset), last.offset);
    if (before.trim() === '')
      return new ParseError('a key needs a colon and a space after it. Add them', last.offset);
  }
  if (!/:\s/.test(text.slice(start, offset)) && !isAt(text, offset, '@`%')) return undefined;
  return new ParseError('a value cannot hold this character here. Put the whole value in quotes', offset);
}

/** `open` has the offsets of the nodes that the parser was in, and `last` is the node that it had just read. */
export function explainSyntaxError(
  text: string,
  error: YAMLException,
  open: number[],
  last?: YamlNode,
): ParseError {
  const offset = Math.min(error.mark.position, text.length);
  // Some reasons end by quoting the file. That line may be a Secret's, and errors end up in status.
  const asReported = new ParseError(error.reason.replace(/(: | ").*/s, ''), offset);
  const atDocumentEnd = /^($|---|\.\.\.)/.test(text.slice(offset));
  const innermost = open.at(-1) ?? offset;

  if (isAt(text, innermost, QUOTES) && (last?.offset ?? -1) < innermost)
    return atDocumentEnd ? new ParseError(UNCLOSED_QUOTE, innermost) : asReported;
  const foreign = foreignSyntax(text, offset);
  if (open.some((start) => isAt(text, start, '[{')))
    return foreign ?? (atDocumentEnd ? new ParseError(UNCLOSED_BRACKET, innermost) : asReported);
  return tabCause(text, offset) ?? foreign ?? unquotedCause(text, offset, last) ?? asReported;
}
