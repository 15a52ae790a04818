import { printableJson } from '../../base/json.ts';
import type { Result } from '../result.ts';

export function jsonReport({ objects, changes, findings, skipped, notes }: Result): string {
  return printableJson({ objects, changes, findings, skipped, notes });
}
