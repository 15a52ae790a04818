import assert from 'node:assert/strict';
import { FieldError, inField, orFieldError } from '../../../src/api/field-error.ts';
import { InputError } from '../../../src/problems/errors.ts';
import { writeYaml } from '../../../src/yaml/write.ts';
import { checkText } from '../../support/checking.ts';
import { kpack, monitor } from '../../support/monitors.ts';
import { object } from '../../support/objects.ts';
import { modwarden } from '../../support/process.ts';
import { slo } from '../../support/slos.ts';

const git = (name, spec) =>
  monitor('GitSource', `shop/${name}`, { image: 'web', url: 'https://git.example/web', ...spec });
const store = (name, ...images) => monitor('Store', name, { clusterStore: 'all', images });
const TARGETS = [kpack('Image', 'shop/web', {}), kpack('ClusterStore', 'all', {})];

async function idsOf(head, base) {
  const { findings } = await checkText([...TARGETS, ...head], base && [...TARGETS, ...base]);
  return [...new Set(findings.map(({ id }) => id))];
}

describe("a parser's error in a field", () => {
  it('keeps its message and its remedy apart, however many sentences each has', () => {
    const error = orFieldError(() =>
      inField(['spec', 'url'], () => {
        throw new InputError('one; use two. Three.', { remedy: 'Four. Five.' });
      }),
    );
    assert.ok(error instanceof FieldError);
    const { reason, message, remedy } = error.problem;
    assert.deepEqual(
      [error.path, reason, message, remedy],
      [['spec', 'url'], 'value', 'in spec.url, one; use two. Three.', 'Four. Five.'],
    );
  });
});

describe("the monitors' contracts", () => {
  it('find a conflict only where two monitors write the same field of the same target', async () => {
    const maven = { image: 'web', repository: 'https://maven.example', groupId: 'a', artifactId: 'b' };
    assert.deepEqual(await idsOf([git('a'), monitor('MavenSource', 'shop/b', maven)]), ['monitor-conflict']);
    assert.deepEqual(await idsOf([store('a', 'node'), store('b', 'docker.io/library/node:22')]), [
      'monitor-conflict',
    ]);
    assert.deepEqual(await idsOf([store('a', 'node'), store('b', 'golang')]), []);
  });

  it('report only what an edit brings in', async () => {
    const [old, twin] = [git('a', { interval: 'soon' }), git('b')];
    assert.deepEqual(await idsOf([git('a', { interval: 'soon', branch: 'main' }), twin], [old, twin]), []);
    assert.deepEqual(await idsOf([git('a', { interval: 'later' }), twin], [old, twin]), ['invalid-monitor']);
  });
});

describe('check', () => {
  it("loads an add-on's packages only for files that have its kinds", async () => {
    const loadedFor = async (given) => {
      const options = { input: writeYaml([given]), env: { NODE_DEBUG: 'esm' } };
      const { stderr } = await modwarden(['check', '-'], options).ended;
      return ['fast-xml-parser', 'lezer-promql'].filter((name) => stderr.includes(`/${name}/`));
    };
    const inputs = [
      object('operator.kyma-project.io/v1beta2', 'Kyma', 'kcp-system/default', { spec: {} }),
      git('a'),
      slo('a/b'),
    ];
    assert.deepEqual(await Promise.all(inputs.map(loadedFor)), [[], ['fast-xml-parser'], ['lezer-promql']]);
  });
});
