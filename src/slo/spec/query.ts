// A user's PromQL, read with Prometheus's own grammar.
import type { SyntaxNode, Tree } from '@lezer/common';
import { parser } from '@prometheus-io/lezer-promql';
import { FieldError } from '../../api/field-error.ts';
import type { FieldPath } from '../../api/object.ts';
import { checkLiteral, checkTypes, childrenOf, QueryError } from './promql-types.ts';
import { quoted } from './values.ts';

const LONGEST = 16_384;
const DEEPEST = 100;
const PLACEHOLDER = /\{\{-?\s*\.[wW]indow\s*-?\}\}/g;
const EXPERIMENTAL =
  /^(QuotedLabel(Name|Matcher)|AnchoredExpr|SmoothedExpr|FillModifier|Trim(Upper|Lower)|Duration(Step|Range|MinOf|MaxOf))$/;

export interface Query {
  isTemplate: boolean;
  /** The query, with this window in its placeholders. */
  over: (window: string) => string;
  /** Its rate, as one series. Missing unless it only adds and subtracts counters, since a rate must be taken before a sum. */
  rate?: (window: string) => string;
}

/** Gives where its comments are. */
function checkSyntax(tree: Tree, text: string): SyntaxNode[] {
  const comments: SyntaxNode[] = [];
  let [depth, plain] = [0, text];
  tree.iterate({
    enter({ node, type, name, from, to }) {
      if (++depth > DEEPEST) throw new QueryError(node, `it nests more than ${DEEPEST} levels deep`);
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
  const odd = plain.search(/[^\t\n\r -~]/);
  if (odd >= 0)
    throw new QueryError({ from: odd }, 'this is a no-break space or the like, as copied from a web page');
  return comments;
}

interface Term {
  selector: string;
  added: boolean;
}

function termsOfOperation(
  [first, operator, second, modified]: SyntaxNode[],
  text: string,
): Term[] | undefined {
  const left = first && termsIn(first, text);
  if (!left || !operator || !second || modified) return undefined;
  if (operator.name === 'Or')
    return text.slice(second.from, second.to).trim() === 'vector(0)' ? left : undefined;
  const right = /^(Add|Sub)$/.test(operator.name) ? termsIn(second, text) : undefined;
  return (
    right && [...left, ...right.map((term) => ({ ...term, added: term.added === (operator.name === 'Add') }))]
  );
}

function termsIn(node: SyntaxNode, text: string): Term[] | undefined {
  if (node.name === 'BinaryExpr') return termsOfOperation(childrenOf(node), text);
  const selector = text.slice(node.from, node.to).trim();
  // A rate drops the name, so the series of several metrics would collide.
  if (node.name === 'VectorSelector')
    return node.getChild('Identifier') || /__name__\s*=\s*["'`]/.test(selector)
      ? [{ selector, added: true }]
      : undefined;
  const isSum = node.getChild('AggregateOp')?.getChild('Sum');
  const [inner] = childrenOf(isSum ? node.getChild('FunctionCallBody') : node);
  return inner && (isSum || node.name === 'ParenExpr') ? termsIn(inner, text) : undefined;
}

/** PromQL's own operators give nothing where either side has no series yet, or has other labels. */
function rateOf(terms: readonly Term[], window: string): string {
  const rate = ({ selector }: Term): string => `sum(rate(${selector}[${window}]))`;
  const anyAdded = terms
    .filter(({ added }) => added)
    .map(rate)
    .join(' or ');
  if (terms.length === 1) return anyAdded;
  const sum = terms.map(
    (term, index) => `${index === 0 ? '' : term.added ? ' + ' : ' - '}(${rate(term)} or vector(0))`,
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
  // Of the same length, so that every position is that in what the user wrote.
  const text = written.replaceAll(PLACEHOLDER, (placeholder) => '5m'.padEnd(placeholder.length));
  const tree = parser.parse(text);
  const glued = written.search(/\w\{\{-?\s*\.[wW]indow\s*-?\}\}\s*[\]:]/);
  if (glued >= 0) throw new QueryError({ from: glued }, 'the window must be the whole of its range');
  // A comment at the end would swallow whatever is put around the query.
  const bare = replacing(written, checkSyntax(tree, text), (comment) => ' '.repeat(comment.length));
  const [root = tree.topNode] = childrenOf(tree.topNode);
  checkTypes(root, text);
  const isTemplate = bare.search(PLACEHOLDER) >= 0;
  const terms = isTemplate ? undefined : termsIn(root, bare);
  return {
    isTemplate,
    over: (window) => bare.replaceAll(PLACEHOLDER, window).trim(),
    rate: terms && ((window) => rateOf(terms, window)),
  };
}

export function queryAt(written: string, path: FieldPath): Query {
  if (written.length > LONGEST)
    throw new FieldError(
      path,
      `it is longer than the limit of ${LONGEST} characters.`,
      'Move a part into a recording rule.',
      'query',
    );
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
