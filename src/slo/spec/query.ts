// A user's PromQL, read with Prometheus's own grammar.
import type { SyntaxNode, Tree } from '@lezer/common';
import { parser } from '@prometheus-io/lezer-promql';
import { FieldError } from '../../api/field-error.ts';
import type { FieldPath } from '../../api/object.ts';
import { type Summand, summandsIn } from '../promql/counters.ts';
import { type Edit, portableEdits } from '../promql/selectors.ts';
import { type QueryShape, shapeOf } from '../promql/shape.ts';
import { checkLiteral, checkTypes, childrenOf, QueryError } from '../promql/types.ts';
import { quoted } from './values.ts';

const MAX_LENGTH = 16_384;
const MAX_DEPTH = 100;
const PLACEHOLDER = /\{\{-?\s*\.[wW]indow\s*-?\}\}/g;
const EXPERIMENTAL =
  /^(AnchoredExpr|SmoothedExpr|FillModifier|Trim(Upper|Lower)|Duration(Step|Range|MinOf|MaxOf))$/;

export interface Query extends QueryShape {
  path: FieldPath;
  isTemplate: boolean;
  /** The query, with this window in its placeholders. */
  over: (window: string) => string;
  /** Undefined unless it is a sum or difference of counters. */
  summands?: Summand[];
}

function edited(text: string, edits: readonly Edit[]): string {
  return edits.reduceRight((rest, edit) => rest.slice(0, edit.from) + edit.text + rest.slice(edit.to), text);
}

function blank({ from, to }: SyntaxNode): Edit {
  return { from, to, text: ' '.repeat(to - from) };
}

/** Returns the query's comments. */
function checkSyntax(tree: Tree, text: string): SyntaxNode[] {
  const comments: SyntaxNode[] = [];
  let [depth, plain] = [0, text];
  tree.iterate({
    enter({ node, type, name, from, to }) {
      if (++depth > MAX_DEPTH) throw new QueryError(node, `it nests more than ${MAX_DEPTH} levels deep`);
      if (name === 'LineComment') comments.push(node);
      if (EXPERIMENTAL.test(name) || (name.endsWith('DurationExpr') && childrenOf(node).length > 2))
        throw new QueryError(node, 'this syntax is new or experimental, and many servers refuse it');
      checkLiteral(node, text);
      if (/String|Comment/.test(name)) plain = edited(plain, [blank(node)]);
      if (!type.isError) return;
      const rest = text.slice(from, Math.max(to, from + 12)).trim();
      const [, called] = rest.startsWith('(')
        ? (/(\w+)\s*$/.exec(text.slice(Math.max(0, from - 100), from)) ?? [])
        : [];
      if (called !== undefined)
        throw new QueryError({ from: from - called.length }, `there is no function ${called}`);
      if (text.slice(from).trim() === '') throw new QueryError(node, 'it ends too soon');
      const remedy = /[=~]\s*$/.test(text.slice(0, from)) ? "Put a label's value in quotes." : undefined;
      throw new QueryError(node, `${quoted(rest)} is unexpected`, remedy);
    },
    leave() {
      depth--;
    },
  });
  const nonAscii = plain.search(/[^\t\n\r -~]/);
  if (nonAscii < 0) return comments;
  throw new QueryError({ from: nonAscii }, 'this is a no-break space or the like, as copied from a web page');
}

/** The padding keeps each position the same as in what the user wrote. */
function filled(written: string): string {
  return written.replaceAll(PLACEHOLDER, (placeholder) => '5m'.padEnd(placeholder.length));
}

function rootOf({ topNode }: Tree): SyntaxNode {
  return childrenOf(topNode)[0] ?? topNode;
}

function parse(written: string): Omit<Query, 'path'> {
  const tree = parser.parse(filled(written));
  const partialRange = written.search(/\w\{\{-?\s*\.[wW]indow\s*-?\}\}\s*[\]:]/);
  if (partialRange >= 0)
    throw new QueryError({ from: partialRange }, 'the window must be the whole of its range');
  // A comment at the end would swallow whatever is put around the query.
  const bare = edited(written, checkSyntax(tree, filled(written)).map(blank));
  checkTypes(rootOf(tree), filled(written));
  const text = edited(bare, portableEdits(rootOf(tree), bare));
  const root = rootOf(text === bare ? tree : parser.parse(filled(text)));
  const isTemplate = text.search(PLACEHOLDER) >= 0;
  return {
    ...shapeOf(root, text),
    isTemplate,
    over: (window) => text.replaceAll(PLACEHOLDER, window).trim(),
    summands: isTemplate ? undefined : summandsIn(root, text),
  };
}

export function queryAt(written: string, path: FieldPath): Query {
  if (written.length > MAX_LENGTH) {
    const message = `it is longer than the limit of ${MAX_LENGTH} characters.`;
    throw new FieldError(path, message, 'Move a part into a recording rule.', 'query');
  }
  try {
    return { ...parse(written), path };
  } catch (error) {
    if (!(error instanceof QueryError)) throw error;
    const lines = written.slice(0, error.offset).split('\n');
    const position = `${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`;
    const remedy = written.startsWith('{{', error.offset)
      ? 'Use no placeholder but {{.window}}.'
      : error.remedy;
    throw new FieldError(path, `the PromQL is invalid at ${position}: ${error.message}.`, remedy, 'query');
  }
}
