import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { printableJson } from '../../base/json.ts';
import type { Result } from '../result.ts';

const SCHEMA = 'https://json.schemastore.org/sarif-2.1.0.json';
const LEVELS = { deny: 'error', warn: 'warning', mutate: 'note' } as const;

function uriOf(file: string): string {
  if (isAbsolute(file)) return pathToFileURL(file).href;
  return file.replace(/^\.\//, '').split('/').map(encodeURIComponent).join('/');
}

// In a SARIF message, brackets make a link and braces a placeholder.
function plain(text: string): { text: string } {
  return { text: text.replaceAll(/[\\[\]]/g, String.raw`\$&`).replaceAll(/[{}]/g, '$&$&') };
}

export function sarifReport({ rules, findings, skipped, notes }: Result): string {
  const results = findings.map(({ id, severity, message, remedy, file, line, column }) => {
    const region = { startLine: line, startColumn: column };
    return {
      ruleId: id,
      ruleIndex: rules.findIndex((rule) => rule.id === id),
      level: LEVELS[severity],
      message: plain(`${message} ${remedy}`.trimEnd()),
      locations: [{ physicalLocation: { artifactLocation: { uri: uriOf(file) }, region } }],
    };
  });
  // Skips are no results, or code scanning would show each as an alert.
  const toolExecutionNotifications = [
    ...skipped.map(({ id, reason }) => ({
      level: 'note',
      message: plain(`skipped ${id}: ${reason}`),
      associatedRule: { id },
    })),
    ...notes.map((note) => ({ level: 'note', message: plain(note) })),
  ];
  const driver = {
    name: 'modwarden',
    rules: rules.map(({ id, summary }) => ({ id, shortDescription: plain(summary) })),
  };
  const run = {
    tool: { driver },
    columnKind: 'utf16CodeUnits',
    invocations: [{ executionSuccessful: true, toolExecutionNotifications }],
    results,
  };
  return printableJson({ $schema: SCHEMA, version: '2.1.0', runs: [run] });
}
