// A query that only adds and subtracts counters. Only of such a one can a rate be taken, since each rate comes before the sum.
import type { SyntaxNode } from '@lezer/common';
import { readSelector } from './selectors.ts';
import { childrenOf } from './types.ts';

export interface Summand {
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

export function summandsIn(node: SyntaxNode, text: string): Summand[] | undefined {
  if (node.name === 'BinaryExpr') return summandsOfOperation(node, text);
  // A rate drops the name, so the series of several metrics would collide.
  if (node.name === 'VectorSelector')
    return readSelector(node, text).name === undefined
      ? undefined
      : [{ selector: text.slice(node.from, node.to).trim(), added: true }];
  const isSum = node.getChild('AggregateOp')?.getChild('Sum');
  const [inner] = childrenOf(isSum ? node.getChild('FunctionCallBody') : node);
  return inner && (isSum || node.name === 'ParenExpr') ? summandsIn(inner, text) : undefined;
}
