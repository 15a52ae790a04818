// The CEL expression by which the API server narrows down what one webhook's rules select.
import { kindKey, sameKind } from '../../src/api/object.ts';
import { ANY_RESOURCE, type Resource } from '../../src/api/resources.ts';
import { groupBy } from '../../src/base/collections.ts';
import type { Operation } from '../../src/rules/contract.ts';

// The API server refuses one of over 100,000 characters, and with it the whole registration.
const LONGEST_EXPRESSION = 90_000;

interface Match {
  resource: Resource;
  operation: Operation;
  when?: string;
}

function anyOf(expressions: readonly string[]): string {
  return [...new Set(expressions)].map((expression) => `(${expression})`).join(' || ');
}

function requestFor({ resource, operation }: Match): string {
  const kind = `request.kind.group == ${JSON.stringify(resource.group)} && request.kind.kind == ${JSON.stringify(resource.kind)} && `;
  return `${sameKind(resource, ANY_RESOURCE) ? '' : kind}request.operation == '${operation}'`;
}

/**
 * Each kind and operation is let through where any contract wants it. One that is wanted always needs no mention,
 * and neither does one for which there is no room: the contracts are then shown more than they need, and never less.
 */
export function matchExpression(matches: readonly Match[]): string {
  const groups = groupBy(matches, ({ resource, operation }) => `${kindKey(resource)} ${operation}`);
  const narrowed = [...groups.values()].flatMap((group) => {
    const narrowings = group.flatMap(({ when }) => when ?? []);
    return narrowings.length < group.length ? [] : [`(!(${requestFor(group[0])}) || ${anyOf(narrowings)})`];
  });
  let length = 0;
  const fitting = narrowed
    .toSorted((a, b) => a.length - b.length)
    .filter((part) => (length += part.length + ' && '.length) <= LONGEST_EXPRESSION);
  return fitting.join(' && ') || 'true';
}
