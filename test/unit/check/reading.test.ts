import assert from 'node:assert/strict';
import { readYaml } from '../../../src/yaml/read.ts';
import { checkText } from '../../support/checking.ts';

const HEADER = 'apiVersion: operator.kyma-project.io/v1beta2';
const CATALOGUE = `${HEADER}
kind: ModuleReleaseMeta
metadata:
  name: keda
spec:
  moduleName: keda
  channels: []
`;
const KYMA = `${HEADER}
kind: Kyma
metadata:
  name: default
spec:
  channel: regular
  modules:
    - name: kéda
`;
const CLEAN = `${CATALOGUE}---\n${KYMA}`;
const objects = readYaml(CLEAN).map(({ value }) => value);

const places = async (text) =>
  (await checkText(text)).findings.map(
    ({ line, column, id, message }) => `${line}:${column} [${id}] ${message}`,
  );
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

describe('reading files for check', () => {
  for (const [form, content, place] of [
    ['as it is', CLEAN, '16:7'],
    ['with CRLF', CLEAN.replaceAll('\n', '\r\n'), '16:7'],
    ['with bare CR', CLEAN.replaceAll('\n', '\r'), '16:7'],
    ['with a byte order mark', `\uFEFF${CLEAN}`, '16:7'],
    ['joined from two files with a mark each', `\uFEFF${CATALOGUE}---\n\uFEFF${KYMA}`, '16:7'],
    ['in UTF-16 with CRLF', utf16(CLEAN.replaceAll('\n', '\r\n')), '16:7'],
    ['in big-endian UTF-16', utf16(CLEAN).swap16(), '16:7'],
    ['with no final newline', CLEAN.trimEnd(), '16:7'],
    ['with comments', `# {{ a }}\n${CLEAN.replaceAll('\n', ' # note\n')}`, '17:7'],
    [
      'with a quoted text that goes on under its key',
      CLEAN.replace('  name: keda', "  name: keda\n  annotations:\n    a: 'b\n    c'# d"),
      '19:7',
    ],
    ['with empty documents', `---\n---\n${CLEAN}...\n---\n`, '18:7'],
    [
      'with an anchor and a merge',
      CLEAN.replace('  name: default', '  name: default\n  labels: &entry\n    name: kéda').replace(
        '- name: kéda',
        '- <<: *entry',
      ),
      '14:5',
    ],
    [
      'as a JSON List',
      JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }, null, '\t'),
      '26:7',
    ],
    ['as a JSON array', JSON.stringify(objects, null, 2), '23:11'],
    [
      'as JSON lines',
      objects.map((object) => JSON.stringify(object)).join('\n'),
      `2:${JSON.stringify(objects[1]).indexOf('"name":"kéda') + 1}`,
    ],
  ]) {
    it(`gives the same verdict, at the offending field, ${form}`, async () => {
      const { findings } = await checkText(content);
      assert.deepEqual(
        findings.map(({ line, column, id, message }) => [`${line}:${column}`, id, message.match(/".*?"/g)]),
        [[place, 'unknown-module', ['"kéda"', '"keda"']]],
      );
    });
  }

  for (const [mistake, content, says] of [
    [
      'a duplicate key',
      KYMA.replace('  modules', '  channel: fast\n  modules'),
      /^7:3 \[unreadable-input\] duplicate key "channel"/,
    ],
    ['two objects with no separator', CATALOGUE + KYMA, /^8:1 .*duplicate key "apiVersion".*put --- between/],
    ['a tab', KYMA.replace('  channel', '\tchannel'), /^6:1 .*Tabs.*Indent with spaces/],
    ['a Helm value', KYMA.replace('regular', '{{ .Values.channel }}'), /^6:12 .*unrendered Helm template/],
    [
      'a quoted Helm value',
      KYMA.replace('kéda', '"{{ .Values.module }}"'),
      /^8:7 .*unrendered Helm template/,
    ],
    ['a Helm condition', `{{- if .Values.enabled }}\n${KYMA}{{- end }}\n`, /^1:1 .*unrendered Helm template/],
    [
      'a Helm loop',
      KYMA.replace(
        '    - name: kéda',
        '    {{- range .Values.modules }}\n    - name: {{ . }}\n    {{- end }}',
      ),
      /^8:5 .*unrendered Helm/,
    ],
    ['a no-break space', KYMA.replace('kind: ', 'kind:\u00A0'), /^2:6 .*no-break space/],
    ['a Markdown fence', `\`\`\`yaml\n${KYMA}\`\`\`\n`, /^1:1 .*Markdown code fence/],
    ['a merge conflict', KYMA.replace('kind', '<<<<<<< HEAD\nkind'), /^2:1 .*merge conflict/],
    ['a comment in JSON', `// mine\n${JSON.stringify(objects[1], null, 2)}`, /^1:1 .*such comments/],
    ['Latin-1', Buffer.from(KYMA, 'latin1'), /Save it as UTF-8/],
    [
      'an alias bomb',
      `a0: &a0 x\n${Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`).join('\n')}`,
      /aliases expand/,
    ],
  ]) {
    it(`refuses ${mistake} with line and cause, and calls nothing passed`, async () => {
      assert.match((await places(content)).join('\n'), says);
      const { rules, skipped } = await checkText(content);
      assert.equal(skipped.length, rules.length - 1);
    });
  }

  for (const [mistake, content, says] of [
    [
      'an unknown field',
      KYMA.replace('modules', 'modlues'),
      /^7:3 \[schema\] .*spec\.modlues is an unknown field\. Did you mean "modules"\?$/,
    ],
    [
      'a field at the wrong depth',
      KYMA.replace('  modules', 'modules'),
      /^7:1 .* modules is an unknown field/,
    ],
    ['a missing field', KYMA.replace('  channel: regular\n', ''), /^5:1 .*spec\.channel is missing/],
    [
      'a word that YAML reads as a boolean',
      KYMA.replace('kéda', 'on'),
      /^8:7 .*name is the boolean true, but must be string/,
    ],
    [
      'a value outside its enum',
      `${KYMA}      customResourcePolicy: ignore\n`,
      /^9:7 .*must be one of CreateAndDelete, Ignore/,
    ],
    ['a module listed twice', `${KYMA}    - name: kéda\n`, /^9:7 .*modules\[1\]\.name repeats/],
    [
      'a label that is no text',
      KYMA.replace('  name: default', '  name: default\n  labels: { a/b: 1 }'),
      /^5:13 .*must be string/,
    ],
    ['a name that cannot be', KYMA.replace('default', 'My_Kyma'), /^4:3 .*metadata\.name is "My_Kyma"/],
    [
      'neither channels nor mandatory',
      CATALOGUE.replace('  channels: []\n', ''),
      /^5:1 .*either channels or mandatory/,
    ],
    ['an old API version', KYMA.replace('v1beta2', 'v1beta1'), /^1:1 .*not served/],
    ['a misspelt group', KYMA.replace('kyma-project', 'kyma-projekt'), /^1:1 .*not served/],
    ['no API version', KYMA.replace(`${HEADER}\n`, ''), /apiVersion is missing/],
    [
      'a kind in full-width letters',
      KYMA.replace('kind: Kyma', 'kind: Ｋｙｍａ'),
      /^2:1 .*Did you mean "Kyma"/,
    ],
    ['a misspelt kind', KYMA.replace('kind: Kyma', 'kind: kyma'), /^2:1 .*Did you mean "Kyma"/],
  ]) {
    it(`reports ${mistake} against the schema`, async () => {
      assert.match((await places(content)).join('\n'), says);
    });
  }

  it('passes over foreign kinds and other files, and takes an empty field for a missing one', async () => {
    const foreign =
      'apiVersion: operator.kyma-project.io/v1alpha1\nkind: Keda\nmetadata: 7\nnonsense: true\n---\nreplicas: 3\n---\ntext\n---\n';
    const { findings, objects: count } = await checkText(
      foreign + KYMA.replace('    - name: kéda\n', '').replace('default', 'default\n  labels:'),
    );
    assert.deepEqual([findings, count], [[], 1]);
    await assert.rejects(checkText(foreign), /nothing to check/);
  });
});
