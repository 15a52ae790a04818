import assert from 'node:assert/strict';
import { applyPatches } from '../../../src/apply/patches/apply.ts';
import { readPatch } from '../../../src/apply/patches/read.ts';
import { readRawManifest } from '../../../src/yaml/raw-manifest.ts';
import { deployment, edited } from '../../support/objects.ts';

const target = { kind: 'Deployment' };
const web = deployment('web', 'example.com/a:1');

describe('a patch', () => {
  it('that is malformed is refused with its cause and its field', () => {
    const CASES = [
      [{ target, patch: '' }, /it is empty/],
      [{ target, patch: 'a: [' }, /line 1/],
      [{ target, patch: 'a: 1\na: 2' }, /duplicate key/],
      [{ target, patch: 'replicas=3' }, /neither a partial object nor a list/],
      [{ target, patch: 'op: add\npath: /a\nvalue: 1' }, /start each operation with a dash/],
      [{ target, patch: '- { op: set, path: /a }' }, /operation 1 needs an op of add/],
      [{ target, patch: '- { op: add, path: /a }' }, /operation 1 needs a value/],
      [{ target, patch: '- { op: remove, path: spec.replicas }' }, /path that starts with \//],
      [{ target, patch: '- { op: add, path: /__proto__/a, value: 1 }' }, /path that cannot be used/],
      [{ target, patch: 'a: 1\n---\nb: 2' }, /one document/],
      [{ target, patch: 'spec: { $patch: remove }' }, /unknown directive \$patch: "remove"/],
      [{ target, patch: 'spec: { $retainKeys: [a] }' }, /unknown directive \$retainKeys/],
      [{ patch: 'spec: {}' }, /needs a target, or else apiVersion/],
      [{ target: { name: '*' }, patch: 'a: 1' }, /its target.name: .*repetition/, ['target', 'name']],
      [
        { target: { labelSelector: 'a: b' }, patch: 'a: 1' },
        /not a label selector/,
        ['target', 'labelSelector'],
      ],
    ];
    for (const [patch, message, path = ['patch']] of CASES)
      assert.throws(() => readPatch(patch), { message, path });
  });

  it('is refused where all of an entry together cost too much, though none does alone', () => {
    const many = Array.from({ length: 50 }, (_, index) => ({ ...web, metadata: { name: `web${index}` } }));
    const everyOne = (patch) => ({ target: { kind: 'Deployment' }, patch });
    const padding = everyOne(`- { op: add, path: /spec/padding, value: ${'x'.repeat(50_000)} }`);
    assert.equal(applyPatches(many, [padding]).length, 50);
    assert.throws(
      () => applyPatches(many, [padding, everyOne('- { op: copy, from: /spec/padding, path: /spec/more }')]),
      /patches\[1].* added more than the limit/,
    );
    assert.throws(() => applyPatches(many, Array(100).fill(padding)), /gone through more than the limit/);
  });

  it('that does not fit the manifest names itself, the object and the place', () => {
    const doubling = JSON.stringify(
      Array.from({ length: 40 }, (_, index) => ({ op: 'copy', from: '/spec', path: `/spec/${index}` })),
    );
    const CASES = [
      ['- { op: remove, path: /spec/paused }', /no \/spec\/paused to remove/],
      ['- { op: add, path: /spec/a/b, value: 1 }', /no \/spec\/a\/b to add/],
      ['- { op: add, path: /spec/template/spec/containers/5, value: {} }', /containers\/5 to add/],
      ['- { op: add, path: /kind/a, value: 1 }', /no \/kind\/a to add/],
      ['- { op: test, path: /kind, value: Job }', /its test of \/kind fails/],
      ['- { op: remove, path: /metadata/name }', /leaves no complete object/],
      [
        'spec: { template: { spec: { containers: [{ image: a }] } } }',
        /each item of spec.template.spec.containers needs its name/,
      ],
      [
        'spec: { template: { spec: { containers: { name: a } } } }',
        /containers is a list, and the patch has a map there/,
      ],
      [doubling, /copies more than the limit/],
    ];
    for (const [patch, says] of CASES) {
      assert.throws(
        () =>
          applyPatches(
            [web],
            [
              { target, patch: 'spec: {}' },
              { target, patch },
            ],
          ),
        ({ index, message }) =>
          index === 1 && /^patches\[1].*Deployment web/.test(message) && says.test(message),
        patch,
      );
    }
    assert.throws(() => applyPatches([web], [{ target, patch: '$patch: delete' }]), /deletes every object/);
  });

  it('finds an object that names no namespace in kyma-system, and a port that names no protocol under TCP', () => {
    const withPort = edited(web, {
      'spec.template.spec.containers.0.ports': [{ containerPort: 80, protocol: 'TCP' }],
    });
    const patch =
      'spec: { template: { spec: { containers: [{ name: manager, ports: [{ containerPort: 80, name: http }] }] } } }';
    const [{ spec }] = applyPatches([withPort], [{ target: { namespace: 'kyma-system' }, patch }]);
    assert.deepEqual(spec.template.spec.containers[0].ports, [
      { containerPort: 80, protocol: 'TCP', name: 'http' },
    ]);
  });

  it('changes one of two fields that a YAML alias joins, and keeps integers of 64 bits', () => {
    const objects = readRawManifest(
      Buffer.from(
        '{ apiVersion: a.io/v1, kind: A, metadata: { name: a }, one: &x { num: 9007199254740993 }, two: *x }',
      ),
    );
    const [{ one, two }] = applyPatches(objects, [
      { target: {}, patch: '- { op: add, path: /one/more, value: 1 }' },
    ]);
    assert.deepEqual([one, two], [{ num: 9_007_199_254_740_993n, more: 1 }, { num: 9_007_199_254_740_993n }]);
  });
});
