// What a valid query does with its series, as far as its text tells.
import type { SyntaxNode } from '@lezer/common';
import { labelNameIn, readSelector, type Selector } from './selectors.ts';
import { childrenOf, stringIn } from './types.ts';

export interface UsedSelector extends Selector {
  /** The functions and aggregations around it, innermost first. */
  within: string[];
}

export interface QueryShape {
  selectors: UsedSelector[];
  /** The labels of its `by` clauses that reach the result. */
  groupedBy: string[];
  /** Whether the result is aggregated `without` some labels. */
  groupedWithout: boolean;
  /** Whether the result can have this label. */
  keeps: (label: string) => boolean;
  /** Such as `Mul`, `Or` and `Offset`. */
  operators: Set<string>;
  /** Whether it has a result when none of its series exists, as with `or vector(0)`. */
  hasDefault: boolean;
  /** Whether it filters with `== 0`, and does not count what is left. */
  keepsOnlyZeros: boolean;
}

const WITHOUT_LABELS = /^(vector|scalar|time|pi|absent|absent_over_time)$/;

function calledBy(node: SyntaxNode, text: string): string | undefined {
  const { from, to } = node.firstChild ?? node;
  return /^(FunctionCall|AggregateExpr)$/.test(node.name) ? text.slice(from, to).toLowerCase() : undefined;
}

function labelsIn(clause: SyntaxNode | null, text: string): string[] {
  return childrenOf(clause?.getChild('GroupingLabels') ?? null).map((label) => labelNameIn(label, text));
}

function operationKeeps(node: SyntaxNode, label: string, text: string): boolean {
  const clause = node.getChild('MatchingModifierClause');
  const isOneToOne = clause?.getChildren('GroupingLabels').length === 1 && !clause.getChild('GroupLeft');
  const drops =
    isOneToOne &&
    !clause.getChild('GroupRight') &&
    !['And', 'Or', 'Unless'].some((name) => node.getChild(name)) &&
    labelsIn(clause, text).includes(label) !== Boolean(clause.getChild('On'));
  return !drops && childrenOf(node).some((child) => keeps(child, label, text));
}

function keeps(node: SyntaxNode, label: string, text: string): boolean {
  if (node.name === 'VectorSelector') return true;
  if (node.name === 'BinaryExpr') return operationKeeps(node, label, text);
  const called = calledBy(node, text) ?? '';
  const [, written] = childrenOf(node.getChild('FunctionCallBody'));
  if (WITHOUT_LABELS.test(called)) return false;
  if (called.startsWith('label_') && written?.name === 'StringLiteral' && stringIn(written, text) === label)
    return true;
  const clause = node.getChild('AggregateModifier');
  const aggregates = node.name === 'AggregateExpr' && !/^(top|bottom)k$/.test(called);
  if (aggregates && labelsIn(clause, text).includes(label) === Boolean(clause?.getChild('Without')))
    return false;
  return childrenOf(node).some((child) => keeps(child, label, text));
}

function* descend(node: SyntaxNode, within: string[], text: string): Generator<[SyntaxNode, string[]]> {
  yield [node, within];
  const called = calledBy(node, text);
  for (const child of childrenOf(node)) yield* descend(child, called ? [called, ...within] : within, text);
}

export function shapeOf(root: SyntaxNode, text: string): QueryShape {
  const all = [...descend(root, [], text)];
  const named = (name: string): typeof all => all.filter(([node]) => node.name === name);
  const clauses = named('AggregateModifier');
  const by = clauses.flatMap(([clause]) => (clause.getChild('By') ? labelsIn(clause, text) : []));
  const isDefault = ([node]: (typeof all)[number]): boolean =>
    Boolean(node.getChild('Or')) && calledBy(childrenOf(node).at(-1) ?? node, text) === 'vector';
  return {
    selectors: named('VectorSelector').map(([node, within]) => ({ ...readSelector(node, text), within })),
    groupedBy: [...new Set(by)].filter((label) => keeps(root, label, text)),
    groupedWithout: clauses.some(([clause, within]) => within.length === 1 && clause.getChild('Without')),
    keeps: (label) => keeps(root, label, text),
    operators: new Set(
      [...named('BinaryExpr'), ...named('OffsetExpr')].map(([node]) => childrenOf(node)[1]?.name ?? ''),
    ),
    keepsOnlyZeros: named('BinaryExpr').some(
      ([node, within]) =>
        /==\s*0\s*$/.test(text.slice(node.from, node.to)) &&
        node.getChild('Eql') &&
        node.parent?.name !== 'BinaryExpr' &&
        within.every((call) => call === 'sum'),
    ),
    hasDefault: named('BinaryExpr').some(isDefault),
  };
}
