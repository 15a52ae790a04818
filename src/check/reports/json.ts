import { printableJson } from '../../api/json.ts';
import type { Result } from '../result.ts';

export function jsonReport({ objects, findings, skipped, notes }: Result): string {
  return printableJson({ objects, findings, skipped, notes });
}
