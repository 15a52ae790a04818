import { inert } from '../../text/wording.ts';
import { fails, type Located, type Result } from '../result.ts';
import { findingText, placeText } from './text.ts';

// XML cannot hold control characters even as references, so they are spelled out first.
function xml(text: string): string {
  return inert(text).replaceAll(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function testCase(id: string, name: string, body: string, file?: string): string {
  const where = file === undefined ? '' : ` file="${xml(file)}"`;
  return `    <testcase classname="modwarden.${id}" name="${xml(name)}"${where}>${body}</testcase>`;
}

/** One case for each finding, and one for each rule that has none. */
export function junitReport(
  { rules, findings, skipped }: Result,
  { failOn, command }: { failOn: 'warn' | 'deny'; command: string },
): string {
  const ofFinding = (finding: Located): string => {
    const text = xml(`${placeText(finding)}: ${findingText(finding)}`);
    const failure = `<failure type="${finding.severity}" message="${xml(finding.message)}">${text}</failure>`;
    const body = fails(finding, failOn) ? failure : `<system-out>${text}</system-out>`;
    return testCase(finding.id, `${finding.id} ${placeText(finding)}`, body, finding.file);
  };
  const reported = new Set([...findings, ...skipped].map(({ id }) => id));
  const cases = [
    ...findings.map(ofFinding),
    ...skipped.map(({ id, reason }) => testCase(id, id, `<skipped message="${xml(reason)}"/>`)),
    ...rules.filter(({ id }) => !reported.has(id)).map(({ id }) => testCase(id, id, '')),
  ];
  const failures = findings.filter((finding) => fails(finding, failOn)).length;
  const counts = `tests="${cases.length}" failures="${failures}" errors="0" skipped="${skipped.length}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<testsuites>',
    `  <testsuite name="modwarden ${command}" ${counts}>`,
    ...cases,
    '  </testsuite>',
    '</testsuites>',
    '',
  ].join('\n');
}
