import type { ObjectRef } from '../api/object.ts';
import type { FieldChange } from '../apply/decide/field-changes.ts';
import type { Severity } from '../rules/contract.ts';
import type { Position } from '../yaml/position.ts';

export interface Rule {
  id: string;
  summary: string;
}

export const SCHEMA_RULE: Rule = {
  id: 'schema',
  summary: "An object of Modwarden's does not fit its schema",
};
export const INPUT_RULE: Rule = { id: 'unreadable-input', summary: 'A file cannot be read' };

export interface Located extends Position {
  file: string;
  id: string;
  severity: Severity;
  message: string;
  remedy: string;
}

/** A contract that lacked what it needs for some of the input, and so has not passed. */
export interface Skip {
  id: string;
  reason: string;
}

export interface ObjectChange extends ObjectRef {
  action: 'add' | 'change' | 'replace' | 'prune' | 'retain';
  fields?: FieldChange[];
}

export interface Result {
  /** Everything that was in force. */
  rules: Rule[];
  findings: Located[];
  skipped: Skip[];
  notes: string[];
  /** How many objects and reviews there were for the contracts to see. */
  objects: number;
  /** Of `diff` only. */
  changes?: ObjectChange[];
}

export type Inspection = Pick<Result, 'findings' | 'skipped' | 'notes'>;

export const NOT_INSPECTED: Inspection = { findings: [], skipped: [], notes: [] };

/** A mutation is something that the webhook puts right by itself, so it fails nothing. */
export function fails({ severity }: Located, failOn: 'warn' | 'deny'): boolean {
  return severity === 'deny' || severity === failOn;
}

export function byPlace(a: Located, b: Located): number {
  return a.file.localeCompare(b.file, 'en') || a.line - b.line || a.column - b.column;
}

/** With input that cannot be read, no other rule has passed. */
export function unreadableResult(rules: Rule[], findings: Located[]): Result {
  const skipped = rules
    .filter(({ id }) => id !== INPUT_RULE.id)
    .map(({ id }) => ({ id, reason: 'some input cannot be read' }));
  return { rules, findings, skipped, notes: [], objects: 0 };
}

/** After `--contract`. Verdicts from files alone can be wrong, so a pipeline needs a way past each. */
export function regraded(result: Result, chosen: ReadonlyMap<string, Severity | 'off'>): Result {
  const inForce = ({ id }: { id: string }): boolean => chosen.get(id) !== 'off';
  const findings = result.findings.flatMap((finding) => {
    const severity = chosen.get(finding.id) ?? finding.severity;
    return severity === 'off' ? [] : [{ ...finding, severity }];
  });
  return {
    ...result,
    findings,
    rules: result.rules.filter(inForce),
    skipped: result.skipped.filter(inForce),
  };
}
