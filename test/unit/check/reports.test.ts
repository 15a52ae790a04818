import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { githubReport } from '../../../src/check/reports/github.ts';
import { jsonReport } from '../../../src/check/reports/json.ts';
import { junitReport } from '../../../src/check/reports/junit.ts';
import { sarifReport } from '../../../src/check/reports/sarif.ts';
import { textReport } from '../../../src/check/reports/text.ts';
import { checkText } from '../../support/checking.ts';
import { kyma, releaseMeta, template } from '../../support/objects.ts';

const HOSTILE = '::a,b\n::add-mask::x\r##[error]\u001B[2J\u009B\u202E\0</testcase>&"%0A[link](x){0}';

describe('the reports', () => {
  let result;
  before(async () => {
    result = await checkText([
      releaseMeta('a', {}),
      kyma([HOSTILE]),
      template('b', '1.0.0', 'ftp://example.com'),
    ]);
    result.findings[0].file = HOSTILE;
    result.notes.push(HOSTILE);
  });

  it('hold nothing that a terminal or a CI runner would act on', () => {
    for (const report of [textReport, jsonReport, sarifReport, junitReport, githubReport]) {
      const output = report(result, { colour: false, failOn: 'warn' });
      assert.doesNotMatch(output.replaceAll('\n', ''), /[\p{Cc}\p{Cf}]|##\[/u, report.name);
      const commands = output.split('\n').filter((line) => line.trimStart().startsWith('::'));
      assert.equal(commands.length, report === githubReport ? 2 : 0, report.name);
    }
  });

  it('as text give place, id, message and remedy, in colour only when asked', () => {
    const lines = textReport(result, { colour: false }).split('\n');
    const { message, remedy } = result.findings[1];
    assert.match(message, /b-1\.0\.0.*ftp/);
    assert.deepEqual(lines.slice(2, 4), [`a.yaml:30:7: deny [invalid-template] ${message}`, `    ${remedy}`]);
    assert.match(lines.at(-2), /^3 objects: 1 denial, 1 warning, \d+ contracts skipped$/);
    assert.ok(textReport(result, { colour: true }).includes('\u001B[31mdeny\u001B[0m'));
  });

  it("as JSON give users' text back exactly", () => {
    assert.deepEqual(JSON.parse(jsonReport(result)).findings, result.findings);
  });

  it('for GitHub escape what would end a property or start a command', () => {
    const [first, second] = githubReport(result).split('\n');
    assert.match(
      first,
      /^::warning file=[^:,]*%3A%3Aa%2Cb[^:,]*,line=18,col=7,title=unknown-module::\[unknown-module\] .*%250A/,
    );
    assert.match(second, /^::error file=a\.yaml,line=30,col=7,title=invalid-template::/);
  });

  it('as JUnit are well-formed, fail what --fail-on fails, and skip what was skipped', () => {
    const suite = (failOn) => {
      const xml = junitReport(result, { failOn, command: 'check' });
      assert.equal(XMLValidator.validate(xml), true);
      return new XMLParser({ ignoreAttributes: false, attributeNamePrefix: '' }).parse(xml).testsuites
        .testsuite;
    };
    const having = (field, failOn) =>
      suite(failOn)
        .testcase.filter((test) => field in test)
        .map(({ classname }) => classname.slice(10));
    assert.deepEqual(having('failure', 'warn'), ['unknown-module', 'invalid-template']);
    assert.deepEqual(having('failure', 'deny'), ['invalid-template']);
    assert.deepEqual(
      having('skipped', 'warn'),
      result.skipped.map(({ id }) => id),
    );
    assert.equal(Number(suite('warn').tests), result.rules.length);
  });

  it('as SARIF validate against its schema', () => {
    // That package is installed for the schema that it ships, and for an ajv that reads draft 4.
    const from = createRequire(createRequire(import.meta.url).resolve('@microsoft/jest-sarif'));
    const Ajv = from('ajv');
    const ajv = new Ajv({ schemaId: 'id', format: 'full', meta: false }).addMetaSchema(
      from('ajv/lib/refs/json-schema-draft-04.json'),
    );
    const validate = ajv.compile(from('./schemas/sarif-2.1.0-rtm.5.json'));
    const sarif = JSON.parse(sarifReport(result));
    assert.equal(validate(sarif), true, JSON.stringify(validate.errors));
    const [{ results, tool }] = sarif.runs;
    assert.deepEqual(
      results.map(({ ruleIndex, level }) => [tool.driver.rules[ruleIndex].id, level]),
      [
        ['unknown-module', 'warning'],
        ['invalid-template', 'error'],
      ],
    );
    assert.ok(results[0].message.text.includes(String.raw`\[link\](x){{0}}`));
    results[0].level = 'fatal';
    assert.equal(validate(sarif), false);
  });
});
