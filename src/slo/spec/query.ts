// A user's PromQL, read with Prometheus's own grammar.
import type { SyntaxNode, Tree } from '@lezer/common';
import { parser } from '@prometheus-io/lezer-promql';
import { FieldError } from '../../api/field-error.ts';
import type { FieldPath } from '../../api/object.ts';
import { checkLiteral, checkTypes, childrenOf, QueryError } from './promql-types.ts';
import { quoted } from './values.ts';

const MAX_LENGTH = 16_384;
const MAX_DEPTH = 100;
const PLACEHOLDER = /\{\{-?\s*\.[wW]indow\s*-?\}\}/g;
const EXPERIMENTAL =
  /^(QuotedLabel(Name|Matcher)|AnchoredExpr|SmoothedExpr|FillModifier|Trim(Upper|Lower)|Duration(Step|Range|MinOf|MaxOf))$/;

export interface Query {
  isTemplate: boolean;
  /** The query, with this window in its placeholders. */
  over: (window: string) => string;
  /** Its rate, as one series. Only a sum or difference of counters has one, since each rate must be taken first. */
  rate?: (window: string) => string;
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
      if (/String|Comment/.test(name)) plain = replacing(plain, [node], (old) => ' '.repeat(old.length));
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

/** A counter that a query adds or subtracts. */
interface Summand {
  selector: string;
  added: boolean;
}

function summandsOfOperation(node: SyntaxNode, text: string): Summand[] | undefined {
  const [first, operator, second, modified] = childrenOf(node);
  const left = first && summandsIn(first, text);
  if (!left || !operator || !second || modified) return undefined;
  if (operator.name === 'Or')
    return text.slice(second.from, second.to).trim() === 'vector(0)' ? left : undefined;
  const right = /^(Add|Sub)$/.test(operator.name) ? summandsIn(second, text) : undefined;
  const adds = operator.name === 'Add';
  return right && [...left, ...right.map((summand) => ({ ...summand, added: summand.added === adds }))];
}

function summandsIn(node: SyntaxNode, text: string): Summand[] | undefined {
  if (node.name === 'BinaryExpr') return summandsOfOperation(node, text);
  const selector = text.slice(node.from, node.to).trim();
  // A rate drops the name, so the series of several metrics would collide.
  if (node.name === 'VectorSelector')
    return node.getChild('Identifier') || /__name__\s*=\s*["'`]/.test(selector)
      ? [{ selector, added: true }]
      : undefined;
  const isSum = node.getChild('AggregateOp')?.getChild('Sum');
  const [inner] = childrenOf(isSum ? node.getChild('FunctionCallBody') : node);
  return inner && (isSum || node.name === 'ParenExpr') ? summandsIn(inner, text) : undefined;
}

/** A counter with no series yet counts as 0. PromQL's own `+` would return nothing then, or if the labels differ. */
function rateOf(summands: readonly Summand[], window: string): string {
  const rate = ({ selector }: Summand): string => `sum(rate(${selector}[${window}]))`;
  const anyAdded = summands
    .filter(({ added }) => added)
    .map(rate)
    .join(' or ');
  if (summands.length === 1) return anyAdded;
  const sum = summands.map(
    (summand, index) => `${index === 0 ? '' : summand.added ? ' + ' : ' - '}(${rate(summand)} or vector(0))`,
  );
  return `((${sum.join('')}) and (${anyAdded}))`;
}

function replacing(text: string, nodes: readonly SyntaxNode[], replace: (old: string) => string): string {
  return nodes.reduceRight(
    (rest, { from, to }) => rest.slice(0, from) + replace(text.slice(from, to)) + rest.slice(to),
    text,
  );
}

function parse(written: string): Query {
  // The padding keeps each position the same as in what the user wrote.
  const text = written.replaceAll(PLACEHOLDER, (placeholder) => '5m'.padEnd(placeholder.length));
  const tree = parser.parse(text);
  const partialRange = written.search(/\w\{\{-?\s*\.[wW]indow\s*-?\}\}\s*[\]:]/);
  if (partialRange >= 0)
    throw new QueryError({ from: partialRange }, 'the window must be the whole of its range');
  // A comment at the end would swallow whatever is put around the query.
  const bare = replacing(written, checkSyntax(tree, text), (comment) => ' '.repeat(comment.length));
  const [root = tree.topNode] = childrenOf(tree.topNode);
  checkTypes(root, text);
  const isTemplate = bare.search(PLACEHOLDER) >= 0;
  const summands = isTemplate ? undefined : summandsIn(root, bare);
  return {
    isTemplate,
    over: (window) => bare.replaceAll(PLACEHOLDER, window).trim(),
    rate: summands && ((window) => rateOf(summands, window)),
  };
}

export function queryAt(written: string, path: FieldPath): Query {
  if (written.length > MAX_LENGTH) {
    const message = `it is longer than the limit of ${MAX_LENGTH} characters.`;
    throw new FieldError(path, message, 'Move a part into a recording rule.', 'query');
  }
  try {
    return parse(written);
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
