// What Prometheus refuses although its grammar allows it. One such rule keeps a whole file from loading.
import type { SyntaxNode } from '@lezer/common';
import { RE2JS } from 're2js';

type ValueType = keyof typeof TYPE_NAMES;

const TYPE_NAMES = { v: 'an instant vector', m: 'a range vector', s: 'a scalar', t: 'a string' };

// Each key is the types of the arguments, as a pattern, and then the type of the result.
// Functions that need a feature flag are left out.
const SIGNATURES: Record<string, string> = {
  'v v': `abs absent acos acosh asin asinh atan atanh ceil cos cosh deg exp floor histogram_avg histogram_count
    histogram_stddev histogram_stdvar histogram_sum ln log10 log2 rad sgn sin sinh sort sort_desc sqrt tan tanh timestamp
    avg count group max min stddev stdvar sum`,
  'm v': `absent_over_time avg_over_time changes count_over_time delta deriv idelta increase irate last_over_time
    max_over_time min_over_time present_over_time rate resets stddev_over_time stdvar_over_time sum_over_time`,
  'v? v': 'day_of_month day_of_week day_of_year days_in_month hour minute month year',
  'sv v': 'histogram_quantile bottomk quantile topk',
  'vs v': 'clamp_max clamp_min',
  ' s': 'pi time',
  'vss v': 'clamp',
  'vs? v': 'round',
  'ssv v': 'histogram_fraction',
  'ms v': 'predict_linear',
  'sm v': 'quantile_over_time',
  'tv v': 'count_values',
  'vtttt v': 'label_replace',
  'vttt* v': 'label_join',
  'v s': 'scalar',
  's v': 'vector',
};
const FUNCTIONS = new Map(
  Object.entries(SIGNATURES).flatMap(([signature, names]) =>
    names.split(/\s+/).map((name) => [name, signature]),
  ),
);

const COMPARISONS = new Set(['Eql', 'Neq', 'Gte', 'Gtr', 'Lte', 'Lss']);
const SET_OPERATORS = new Set(['And', 'Or', 'Unless']);
const ESCAPE = /\\(?:([0-7]{3})|(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8})|(.?))/gs;

export class QueryError extends Error {
  readonly offset: number;
  readonly remedy: string;

  constructor({ from }: { from: number }, message: string, remedy: string = 'Correct the query.') {
    super(message);
    this.offset = from;
    this.remedy = remedy;
  }
}

export function childrenOf(node: SyntaxNode | null): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  for (let child = node?.firstChild; child; child = child.nextSibling)
    if (child.name !== 'LineComment') children.push(child);
  return children;
}

export function stringIn(node: SyntaxNode, text: string): string {
  const literal = text.slice(node.from, node.to);
  const [quote = '', inner] = [literal[0], literal.slice(1, -1)];
  if (literal.length < 2 || !literal.endsWith(quote)) throw new QueryError(node, 'a string is not closed');
  if (inner.includes('\uFFFD')) throw new QueryError(node, 'a string holds a damaged character');
  if (quote === '`') return inner;
  return inner.replaceAll(ESCAPE, (_escape, octal?: string, hex?: string, other: string = '') => {
    const code = octal ? Number.parseInt(octal, 8) : Number.parseInt(hex?.slice(1) ?? '', 16);
    if (code <= (octal ? 0xff : 0x10_ffff) && (code < 0xd8_00 || code > 0xdf_ff))
      return String.fromCodePoint(code);
    if (other === quote || other === '\\') return other;
    if (/[abfnrtv]/.test(other)) return ' ';
    throw new QueryError(node, 'a string holds an unknown escape', 'Double the backslash.');
  });
}

function matchesEmpty(matcher: SyntaxNode, text: string): boolean {
  const [, operator, literal] = childrenOf(matcher);
  if (!operator || !literal) return false;
  const [sign, value] = [text.slice(operator.from, operator.to), stringIn(literal, text)];
  if (!sign.endsWith('~')) return (value === '') === (sign === '=');
  try {
    return RE2JS.compile(value).matches('') === (sign === '=~');
  } catch {
    throw new QueryError(literal, 'this is not a valid regular expression');
  }
}

function selectorType(node: SyntaxNode, text: string): ValueType {
  const matchers = childrenOf(node.getChild('LabelMatchers'));
  const quotedNames = matchers.filter(({ name }) => name === 'QuotedLabelName');
  const renaming = matchers.filter(({ from }) => /^["'`]?__name__\W/.test(text.slice(from, from + 10)));
  const [name, second] = [...node.getChildren('Identifier'), ...quotedNames];
  const twice = name && (second ?? renaming[0]);
  if (twice) throw new QueryError(twice, 'the name is given twice');
  const matchEmpty = matchers.map((matcher) => matchesEmpty(matcher, text));
  if (name || matchEmpty.includes(false)) return 'v';
  throw new QueryError(node, 'a selector needs a name, or a matcher that does not match an empty label');
}

function callType(node: SyntaxNode, text: string): ValueType {
  const { from, to } = node.firstChild ?? node;
  const name = text.slice(from, to).toLowerCase();
  const [pattern, result] = FUNCTIONS.get(name)?.split(' ') ?? [];
  if (pattern === undefined)
    throw new QueryError(node, `${name} is experimental, and most servers refuse it`);
  const given = childrenOf(node.getChild('FunctionCallBody')).map((argument) => typeOf(argument, text));
  if (new RegExp(`^${pattern}$`).test(given.join(''))) return result as ValueType;
  const listed = (types: readonly string[]): string =>
    types.map((type) => TYPE_NAMES[type as ValueType]).join(', ') || 'nothing';
  const wanted = pattern.match(/\w/g) ?? [];
  throw new QueryError(node, `${name} takes ${listed(wanted)}, and is given ${listed(given)}`);
}

function sharesLabel(matching: SyntaxNode | null, text: string): boolean {
  const lists = matching?.getChild('On') ? matching.getChildren('GroupingLabels') : [];
  const [on = [], copied = []] = lists.map((list) =>
    childrenOf(list).map(({ from, to }) => text.slice(from, to).replaceAll(/["'`]/g, '')),
  );
  return on.some((label) => copied.includes(label));
}

function binaryType(node: SyntaxNode, text: string): ValueType {
  const children = childrenOf(node);
  const operator = children[1] ?? node;
  const sides = [children[0], children.at(-1)].map((side) => side && typeOf(side, text)).join('');
  const [bool, matching] = [node.getChild('BoolModifier'), node.getChild('MatchingModifierClause')];
  const [compares, combines] = [COMPARISONS.has(operator.name), SET_OPERATORS.has(operator.name)];
  const hasGrouping = childrenOf(matching).some(({ name }) => /Group(Left|Right)/.test(name));
  const mistake = [
    !/^[vs]{2}$/.test(sides) && 'an operator takes only scalars and instant vectors',
    (combines || matching) && sides !== 'vv' && 'this operator needs an instant vector on both sides',
    combines && hasGrouping && 'and, or and unless take no grouping',
    sharesLabel(matching, text) && 'a label is both in on and in the grouping',
    bool && !compares && 'only a comparison takes bool',
    compares && !bool && sides === 'ss' && 'a comparison of scalars needs bool',
  ].find(Boolean);
  if (mistake) throw new QueryError(operator, mistake);
  return sides === 'ss' ? 's' : 'v';
}

/**
 * The `offset` and `@` modifiers that an expression already has, or undefined if it can take none. The grammar attaches
 * them to a whole operation, but Prometheus attaches them to its last operand.
 */
function timeModifiersOf(node: SyntaxNode): string[] | undefined {
  const children = childrenOf(node);
  if (/^(BinaryExpr|UnaryExpr)$/.test(node.name)) return timeModifiersOf(children.at(-1) ?? node);
  if (!/^(OffsetExpr|StepInvariantExpr)$/.test(node.name))
    return /Selector$|^SubqueryExpr$/.test(node.name) ? [] : undefined;
  return [node.name, ...(timeModifiersOf(children[0] ?? node) ?? [])];
}

function suffixedType(node: SyntaxNode, inner: SyntaxNode, text: string): ValueType {
  const [type, at] = [typeOf(inner, text), { from: inner.to }];
  if (node.name === 'MatrixSelector' && inner.name !== 'VectorSelector')
    throw new QueryError(at, 'only a selector takes a range', 'Write a subquery as [5m:].');
  if (node.name === 'SubqueryExpr' && (type !== 'v' || /^(Bi|U)naryExpr$/.test(inner.name)))
    throw new QueryError(at, 'only an instant vector takes a subquery', 'Put an operation in parentheses.');
  if (/Matrix|Subquery/.test(node.name)) return 'm';
  if (timeModifiersOf(inner)?.includes(node.name) === false) return type;
  throw new QueryError(at, 'only a selector or a subquery takes offset or @, and each once');
}

/** Prometheus 3 accepts a number as a duration, and the reverse. Earlier servers and their forks do not. */
export function checkLiteral(node: SyntaxNode, text: string): void {
  const literal = text.slice(node.from, node.to);
  const hasUnit = /^[-+\s]*\d+(ms|[smhdwy])/.test(literal);
  if (node.name === 'QuotedLabelName' && node.firstChild && stringIn(node.firstChild, text) === '')
    throw new QueryError(node, 'a name must not be empty');
  if (node.name === 'NumberDurationLiteralInDurationContext' && !hasUnit)
    throw new QueryError(node, 'a duration needs a unit, as in 5m');
  if (node.name === 'DurationExpr' && !/^(?=.*[1-9])\d\w*$/.test(literal.trim()))
    throw new QueryError(node, 'a range must be a plain duration above zero');
  if (node.name === 'OffsetDurationExpr' && !/[1-9]/.test(literal))
    throw new QueryError(node, 'an offset must not be zero');
  if (node.name !== 'NumberDurationLiteral') return;
  if (literal.includes('_') || Math.abs(Number(literal)) === Infinity)
    throw new QueryError(node, 'not every server can read this number');
  if (hasUnit) throw new QueryError(node, 'this must be a number, not a duration');
}

function typeOf(node: SyntaxNode, text: string): ValueType {
  const children = childrenOf(node);
  switch (node.name) {
    case 'VectorSelector':
      return selectorType(node, text);
    case 'FunctionCall':
    case 'AggregateExpr':
      return callType(node, text);
    case 'BinaryExpr':
      return binaryType(node, text);
    case 'NumberDurationLiteral':
      return 's';
    case 'StringLiteral':
      stringIn(node, text);
      return 't';
    case 'ParenExpr':
    case 'UnaryExpr': {
      const type = typeOf(children.at(-1) ?? node, text);
      if (node.name === 'ParenExpr' || type === 'v' || type === 's') return type;
      throw new QueryError(node, `${TYPE_NAMES[type]} takes no sign`);
    }
    default:
      return suffixedType(node, children[0] ?? node, text);
  }
}

/** Takes a tree that has no syntax error. */
export function checkTypes(root: SyntaxNode, text: string): void {
  const type = typeOf(root, text);
  if (type !== 'v')
    throw new QueryError(root, `it gives ${TYPE_NAMES[type]}, and must give an instant vector`);
}
