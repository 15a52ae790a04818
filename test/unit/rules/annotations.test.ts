import assert from 'node:assert/strict';
import { OWN_KINDS } from '../../../src/api/own-kinds.ts';
import { TEMPLATE_ANNOTATIONS } from '../../../src/catalogue/template-errors.ts';
import { unknownAnnotations } from '../../../src/rules/annotations.ts';
import { checkText } from '../../support/checking.ts';
import { edited, kyma } from '../../support/objects.ts';

function remedies(kind, key, field = 'annotations') {
  const { group, version } = OWN_KINDS.find(({ resource }) => resource.kind === kind).resource;
  const object = {
    apiVersion: `${group}/${version}`,
    kind,
    metadata: { name: 'a', [field]: { [key]: 'true' } },
  };
  return unknownAnnotations(object).map(({ remedy }) => remedy);
}

describe('an annotation that nothing reads', () => {
  it('is found on each of our kinds, and the one that it suggests is not', () => {
    for (const { resource } of OWN_KINDS) {
      const [remedy] = remedies(resource.kind, 'modwarden.dev/alow-deletion');
      assert.deepEqual(remedies(resource.kind, /\S+(?=\.$)/.exec(remedy)[0]), [], remedy);
    }
  });

  it('gets the name or the place that was meant', () => {
    for (const [kind, key, meant, field] of [
      ['SLO', 'osko.dev/magicAlerts', 'osko.dev/magicAlerting'],
      ['SLO', 'modwarden.dev/magicAlerting', 'osko.dev/magicAlerting'],
      ['SLO', 'modwarden.io/groupBy', 'modwarden.dev/group-by'],
      ['SLO', 'min-events', 'modwarden.dev/min-events'],
      ['SLO', 'label.osko.dev/team', 'the label label.osko.dev/team'],
      ['SLO', 'labels.osko.dev/team', 'label.osko.dev/team', 'labels'],
      ['SLO', 'osko.dev/magicAlerting', 'the annotation osko.dev/magicAlerting', 'labels'],
      ['SLI', 'modwarden.dev/group-by', 'on the SLO'],
      ['Kyma', 'modwarden.dev/force-removal', 'on the Manifest'],
      ['ModuleTemplate', 'modwardn.dev/requires', 'modwarden.dev/requires'],
      ['ModuleReleaseMeta', 'modwarden.dev/approve', 'modwarden.dev/approved'],
      ['MonitorStack', 'modwarden.dev/zzz', 'take it off'],
    ])
      assert.ok(remedies(kind, key, field)[0]?.includes(meant), `${key}: ${remedies(kind, key, field)}`);
  });

  it("is none that Modwarden reads or writes, and none of another tool's", () => {
    for (const key of [
      ...TEMPLATE_ANNOTATIONS,
      'example.modwarden.dev/a',
      'operator.kyma-project.io/doc-url',
      'argocd.argoproj.io/sync-wave',
      'keep',
    ])
      assert.deepEqual(remedies('ModuleTemplate', key), [], key);
    assert.deepEqual(remedies('ModuleConfig', 'modwarden.dev/default-cr', 'labels'), []);
    assert.deepEqual(remedies('SLO', 'label.osko.dev/team', 'labels'), []);
  });

  it('is warned of by the change that adds it, and by no later one', async () => {
    const stray = edited(kyma([]), { 'metadata.annotations': { 'modwarden.dev/kep': 'true' } });
    const ids = async (head, base) => (await checkText([head], [base])).findings.map(({ id }) => id);
    assert.deepEqual(await ids(stray, kyma([])), ['unknown-annotation']);
    assert.deepEqual(await ids(edited(stray, { 'spec.channel': 'fast' }), stray), []);
  });
});
