// Turns js-yaml's events into nodes. The values that the library would build keep no positions, and merge `<<` in
// another order than kubectl.
import { type EventType, load, loadAll, Schema, type State, Type, YAMLException } from 'js-yaml';
import { checkClosingQuote, explainSyntaxError, foreignSyntax } from './cause.ts';
import {
  emptyNode,
  type Entry,
  KeyError,
  mappingNode,
  ParseError,
  PLAIN,
  scalarNode,
  sequenceNode,
  type Span,
  type YamlNode,
} from './node.ts';

/** The deepest CRD schemas in use nest about 30 levels. */
const MAX_DEPTH = 200;
/** What the aliases of one input may expand to, counted in values and characters. */
const MAX_ALIASED_SIZE = 16_000_000;

// It accepts every tag and converts nothing.
const UNTYPED = new Schema(
  (['scalar', 'sequence', 'mapping'] as const).map((kind) => new Type('', { kind, multi: true })),
);

const BLANK_COMMENT_OR_PROPERTY = /\s+|#.*|[&!][^\s,[\]{}]*/y;
// The last in ASCII of the characters that can start one of those.
const AMPERSAND = '&'.charCodeAt(0);
const ALIAS = /\*([^\s,[\]{}]*)/y;

type NodeState = State & { tag: string | null; anchor: string | null };

/** Stands for a child in the library's own lists and mappings, which have null where nothing is written. */
type ChildIndex = number | null;
type Pairs = Record<number, ChildIndex>;

interface OpenNode {
  offset: number;
  children: YamlNode[];
}

function contentOffset(text: string, from: number): number {
  // Nearly every node starts with a letter, right here or after one space.
  let offset = text[from] === ' ' ? from + 1 : from;
  if (text.charCodeAt(offset) > AMPERSAND && text.charCodeAt(offset) < 0x7f) return offset;
  BLANK_COMMENT_OR_PROPERTY.lastIndex = offset;
  while (BLANK_COMMENT_OR_PROPERTY.test(text)) offset = BLANK_COMMENT_OR_PROPERTY.lastIndex;
  return offset;
}

/** In double quotes, the library drops the empty lines after a backslash that ends a line. kubectl keeps them. */
function withEmptyLines(text: string, { offset, end }: Span): string | undefined {
  if (text[offset] !== '"') return undefined;
  const written = text.slice(offset, end);
  if (!/\\\r?\n[ \t]*\r?\n/.test(written)) return undefined;
  const escaped = written.replaceAll(/\\\r?\n([ \t\r\n]*\n)|\\./g, (escape, empty?: string) =>
    empty ? `${'\\n'.repeat(empty.split('\n').length - 1)}\\\n` : escape,
  );
  return load(escaped) as string;
}

/** One for each input, since the limit on aliases holds for all its parts together. */
export class Parser {
  readonly #uniqueKeys: boolean;
  readonly #open: OpenNode[] = [];
  readonly #anchors = new Map<string, YamlNode>();
  #text = '';
  #onRoot: (root: YamlNode) => void = () => {};
  #lastClosed: YamlNode | undefined;
  #aliasedSize = 0;

  constructor(uniqueKeys: boolean) {
    this.#uniqueKeys = uniqueKeys;
  }

  /** Hands over the root of each document in turn, or throws a ParseError. Nodes are large, so it keeps none. */
  parse(text: string, onRoot: (root: YamlNode) => void): void {
    this.#text = text;
    this.#onRoot = onRoot;
    this.#lastClosed = undefined;
    const listener = (event: EventType, state: State): void =>
      event === 'open' ? this.#begin(state.position) : this.#close(state as NodeState);
    const options = { schema: UNTYPED, maxDepth: Infinity, listener };
    try {
      loadAll(text, null, options);
    } catch (error) {
      if (error instanceof KeyError) throw foreignSyntax(text, error.offset) ?? error;
      if (!(error instanceof YAMLException)) throw error;
      const open = this.#open.map(({ offset }) => contentOffset(text, offset));
      // The library also gives up at an alias that it does not know.
      this.#anchorOf(open.at(-1) ?? text.length);
      throw explainSyntaxError(text, error, open, this.#lastClosed);
    }
  }

  #begin(offset: number): void {
    // One more for the root, and one for a node that is read as a key first.
    if (this.#open.push({ offset, children: [] }) > MAX_DEPTH + 2)
      throw new ParseError(`it nests more than ${MAX_DEPTH} levels deep`, offset);
  }

  #close(state: NodeState): void {
    const node = this.#nodeOf(this.#open.pop() as OpenNode, state);
    if (state.anchor !== null) this.#anchors.set(state.anchor, node);
    this.#lastClosed = node;
    const parent = this.#open.at(-1);
    // The library builds the parent from this result, and so tells us which children are its keys, values or items.
    if (parent) state.result = parent.children.push(node) - 1;
    else {
      this.#onRoot(node);
      // The library keeps the result of each document.
      state.result = null;
      this.#anchors.clear();
    }
  }

  #nodeOf(opened: OpenNode, { kind, result, tag, position: end }: NodeState): YamlNode {
    const { children } = opened;
    // It was read as a key first, and no colon followed.
    const inner = typeof result === 'number' ? children[result] : undefined;
    if (inner) return tag === null || inner.text === undefined ? inner : scalarNode(inner, inner.text, tag);
    const span = { offset: contentOffset(this.#text, opened.offset), end };
    if (kind === 'scalar') {
      checkClosingQuote(this.#text, span);
      return scalarNode(span, withEmptyLines(this.#text, span) ?? result, tag);
    }
    if (kind === 'mapping') return this.#mapping(span, result, children);
    if (kind === 'sequence') return this.#sequence(span, result, children);
    const anchor = span.offset < end ? this.#anchorOf(span.offset) : undefined;
    if (!anchor) return scalarNode({ offset: opened.offset, end }, '', tag ?? PLAIN);
    this.#aliasedSize += anchor.size;
    if (this.#aliasedSize <= MAX_ALIASED_SIZE) return { ...anchor, ...span };
    const reason = `its aliases expand to more than ${MAX_ALIASED_SIZE} values and characters`;
    throw new ParseError(reason, span.offset);
  }

  /** Undefined where no alias stands at the offset. */
  #anchorOf(offset: number): YamlNode | undefined {
    ALIAS.lastIndex = offset;
    const name = ALIAS.exec(this.#text)?.[1];
    if (name === undefined) return undefined;
    if (this.#anchors.has(name)) return this.#anchors.get(name);
    throw new ParseError(`the alias *${name} has no anchor before it; quote it if it is text`, offset);
  }

  #mapping(span: Span, pairs: Pairs, children: YamlNode[]): YamlNode {
    const entries: Entry[] = [];
    for (const index in pairs) {
      const key = children[Number(index)] ?? emptyNode(span.offset);
      entries.push({ key, value: children[pairs[index] ?? -1] ?? emptyNode(key.end) });
    }
    return mappingNode(span, entries, this.#uniqueKeys);
  }

  #sequence(span: Span, items: (ChildIndex | Pairs)[], children: YamlNode[]): YamlNode {
    let previous = emptyNode(span.offset);
    const nodes = items.map((item) => {
      // A dash with nothing after it.
      if (item === null) previous = emptyNode(contentOffset(this.#text, previous.end) + 1);
      else if (typeof item === 'number') previous = children[item] as YamlNode;
      // A pair with no braces, as in [a: 1].
      else previous = this.#mapping(children[Number(Object.keys(item)[0])] ?? span, item, children);
      return previous;
    });
    return sequenceNode(span, nodes);
  }
}
