// Series selectors: what one says, and how it is written so that Prometheus 2 and 3 both find the series.
import type { SyntaxNode } from '@lezer/common';
import { childrenOf, stringIn } from './types.ts';

export interface Selector {
  /** Undefined where it is not one fixed name. */
  name?: string;
  /** All but the name, each as it was written. */
  matchers: { label: string; sign: string; text: string }[];
}

export interface Edit {
  from: number;
  to: number;
  text: string;
}

// Prometheus 3 stores the values of these labels in one form, so that le="1" becomes le="1.0".
const NUMERIC_LABELS = new Set(['le', 'quantile']);
const NUMBER = /^-?\d+(\.\d+)?(e[+-]\d+)?$/;

/** Prometheus 2 reads only these. Outside of braces, `inf` and `nan` are numbers. */
function isPlainName(name: string): boolean {
  return /^[a-zA-Z_]\w*$/.test(name) && !/^(inf|nan)$/i.test(name);
}

/** Any other than a plain one needs Prometheus 3. */
export function writeLabelName(name: string): string {
  return isPlainName(name) ? name : JSON.stringify(name);
}

export function labelNameIn(node: SyntaxNode, text: string): string {
  return node.firstChild ? stringIn(node.firstChild, text) : text.slice(node.from, node.to);
}

function readMatcher(node: SyntaxNode, text: string): { label: string; sign: string; value: string } {
  const [label = node, sign, value] = childrenOf(node);
  return sign && value
    ? { label: labelNameIn(label, text), sign: text.slice(sign.from, sign.to), value: stringIn(value, text) }
    : { label: '__name__', sign: '=', value: labelNameIn(node, text) };
}

export function readSelector(node: SyntaxNode, text: string): Selector {
  const identifier = node.getChild('Identifier');
  const all = childrenOf(node.getChild('LabelMatchers')).map((matcher) => ({
    ...readMatcher(matcher, text),
    text: text.slice(matcher.from, matcher.to),
  }));
  const naming = all.find(({ label, sign }) => label === '__name__' && sign === '=');
  return {
    name: identifier ? text.slice(identifier.from, identifier.to) : naming?.value,
    matchers: all.filter((matcher) => matcher !== naming),
  };
}

export function writeSelector(name: string, matchers: readonly string[]): string {
  if (!isPlainName(name)) return `{${[`__name__=${JSON.stringify(name)}`, ...matchers].join(', ')}}`;
  return matchers.length === 0 ? name : `${name}{${matchers.join(', ')}}`;
}

/** As Go prints a number, which is what most clients expose, and as Prometheus 3 stores it. */
function spellingsOf(number: number): string[] {
  const [digits, power = ''] = number.toExponential().split('e');
  const exponent = Number(power);
  if (exponent < -4 || exponent >= 6) return [`${digits}e${power[0]}${power.slice(1).padStart(2, '0')}`];
  return Number.isInteger(number) ? [`${number}`, `${number}.0`] : [`${number}`];
}

/** Matches each spelling of these numbers, or with `negated` none of them. */
export function numberMatcher(label: string, numbers: readonly string[], negated: boolean = false): string {
  const all = [...new Set(numbers.flatMap((number) => [number, ...spellingsOf(Number(number))]))];
  if (all.length === 1) return `${label}${negated ? '!=' : '='}"${all.join()}"`;
  const pattern = all.map((number) => number.replaceAll(/[.+]/g, '[$&]')).join('|');
  return `${label}${negated ? '!~' : '=~'}"${pattern}"`;
}

function withAllSpellings(node: SyntaxNode, text: string): string | undefined {
  const { label, sign, value } = readMatcher(node, text);
  const numbers = sign.endsWith('~') ? value.replaceAll(String.raw`\.`, '.').split('|') : [value];
  if (!NUMERIC_LABELS.has(label) || !numbers.every((number) => NUMBER.test(number))) return undefined;
  const lacksSome = numbers.some((number) => spellingsOf(Number(number)).some((it) => !numbers.includes(it)));
  return lacksSome ? numberMatcher(label, numbers, sign.startsWith('!')) : undefined;
}

function portable(node: SyntaxNode, text: string): string | undefined {
  if (node.name.endsWith('LabelMatcher')) return withAllSpellings(node, text);
  if (node.name !== 'QuotedLabelName') return undefined;
  if (node.parent?.name === 'LabelMatchers') return `__name__=${text.slice(node.from, node.to)}`;
  const name = labelNameIn(node, text);
  return isPlainName(name) ? name : undefined;
}

/** In the order of the text. After them, only a label name that cannot do without quotes needs Prometheus 3. */
export function portableEdits(node: SyntaxNode, text: string): Edit[] {
  const replacement = portable(node, text);
  if (replacement !== undefined) return [{ from: node.from, to: node.to, text: replacement }];
  return childrenOf(node).flatMap((child) => portableEdits(child, text));
}
