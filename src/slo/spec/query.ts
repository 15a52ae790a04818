// A user's PromQL, read with Prometheus's own grammar.
import type { SyntaxNode, Tree } from '@lezer/common';
import { parser } from '@prometheus-io/lezer-promql';
import { Fault } from '../../api/field-fault.ts';
import type { FieldPath } from '../../api/object.ts';
import { checkLiteral, checkTypes, childrenOf, QueryError } from './promql-types.ts';
import { quoted } from './values.ts';

const LONGEST = 16_384;
const DEEPEST = 100;
const PLACEHOLDER = /\{\{-?\s*\.[wW]indow\s*-?\}\}/g;
const EXPERIMENTAL =
  /^(AnchoredExpr|SmoothedExpr|FillModifier|Trim(Upper|Lower)|Duration(Step|Range|MinOf|MaxOf))$/;

export class BadQuery extends Fault {
  override readonly sort = 'query';
}

export interface Query {
  isTemplate: boolean;
  /** The query, with this window in its placeholders. */
  over: (window: string) => string;
  /** Each counter's rate. Missing unless it only adds and subtracts counters, since a rate must be taken before a sum. */
  rate?: (window: string) => string;
}

/** Gives where its comments are. */
function checkSyntax(tree: Tree, text: string): SyntaxNode[] {
  const comments: SyntaxNode[] = [];
  let depth = 0;
  tree.iterate({
    enter({ node, type, name, from, to }) {
      if (++depth > DEEPEST) throw new QueryError(node, `it nests more than ${DEEPEST} levels deep`);
      if (name === 'LineComment') comments.push(node);
      if (EXPERIMENTAL.test(name) || (name.endsWith('DurationExpr') && childrenOf(node).length > 2))
        throw new QueryError(node, 'this syntax is experimental, and most servers refuse it');
      checkLiteral(node, text);
      if (!type.isError) return;
      const rest = text.slice(from, Math.max(to, from + 12)).trim();
      const [, called] = rest.startsWith('(')
        ? (/(\w+)\s*$/.exec(text.slice(Math.max(0, from - 100), from)) ?? [])
        : [];
      if (called !== undefined)
        throw new QueryError({ from: from - called.length }, `there is no function ${called}`);
      throw new QueryError(
        node,
        text.slice(from).trim() === '' ? 'it ends too soon' : `${quoted(rest)} is unexpected`,
      );
    },
    leave() {
      depth--;
    },
  });
  return comments;
}

function countersIn(node: SyntaxNode): SyntaxNode[] | undefined {
  if (node.name === 'VectorSelector') return [node];
  const children = childrenOf(node);
  let operands: SyntaxNode[];
  if (node.name === 'ParenExpr') operands = children;
  else if (node.getChild('AggregateOp')?.getChild('Sum'))
    operands = childrenOf(node.getChild('FunctionCallBody'));
  else if (node.name === 'BinaryExpr' && /^(Add|Sub|Or)$/.test(children[1]?.name ?? ''))
    operands = [...children.slice(0, 1), ...children.slice(-1)];
  else return undefined;
  const found = operands.map(countersIn);
  return found.every((selectors) => selectors !== undefined) ? found.flat() : undefined;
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
  // A comment at the end would swallow whatever is put around the query.
  const bare = replacing(written, checkSyntax(tree, text), (comment) => ' '.repeat(comment.length));
  const [root = tree.topNode] = childrenOf(tree.topNode);
  checkTypes(root, text);
  const isTemplate = bare.search(PLACEHOLDER) >= 0;
  const counters = isTemplate ? undefined : countersIn(root);
  return {
    isTemplate,
    over: (window) => bare.replaceAll(PLACEHOLDER, window).trim(),
    rate:
      counters &&
      ((window) => replacing(bare, counters, (counter) => `rate(${counter.trim()}[${window}])`).trim()),
  };
}

export function queryAt(written: string, path: FieldPath): Query {
  if (written.length > LONGEST)
    throw new BadQuery(
      path,
      `it is longer than the limit of ${LONGEST} characters. Move a part into a recording rule.`,
    );
  try {
    return parse(written);
  } catch (error) {
    if (!(error instanceof QueryError)) throw error;
    const lines = written.slice(0, error.offset).split('\n');
    const position = `${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`;
    const remedy = written.startsWith('{{', error.offset)
      ? 'Use no placeholder but {{.window}}.'
      : 'Correct the query.';
    throw new BadQuery(path, `the PromQL is invalid at ${position}: ${error.message}. ${remedy}`);
  }
}
