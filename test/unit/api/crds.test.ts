import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { crdFolder, crdsOf, lifecycleCrds } from '../../../src/api/crds.ts';
import { COMPONENTS } from '../../../src/api/names.ts';
import { readYaml } from '../../../src/yaml/read.ts';
import { corpusFile, corpusOrSkip } from '../../support/optional.ts';
import { ROOT } from '../../support/process.ts';

function* fields(schema, path = '') {
  for (const [name, field] of Object.entries((schema.items ?? schema).properties ?? {})) {
    yield [`${path}.${name}`, field];
    yield* fields(field, `${path}.${name}`);
  }
}

const schemaOf = ({ spec }) => spec.versions.find(({ storage }) => storage).schema.openAPIV3Schema;

describe('the CRDs', () => {
  for (const component of COMPONENTS.filter((one) => crdsOf(one).length > 0))
    it(`in manifests/${crdFolder(component)} are the ones that the schemas give (run make crds)`, () => {
      const folder = join(ROOT, 'manifests', crdFolder(component));
      const shipped = readdirSync(folder)
        .filter((file) => file.endsWith('.yaml'))
        .map((file) => readYaml(readFileSync(join(folder, file), 'utf8'))[0].value);
      const wanted = JSON.parse(JSON.stringify(crdsOf(component)));
      assert.deepEqual(
        shipped,
        wanted.toSorted((a, b) => a.metadata.name.localeCompare(b.metadata.name)),
      );
    });

  it('describe every field', () => {
    const all = COMPONENTS.flatMap(crdsOf).flatMap((crd) => [...fields(schemaOf(crd))]);
    assert.deepEqual(
      all.filter(([path, { description }]) => !description && path !== '.metadata'),
      [],
    );
  });

  it("have every field of Lifecycle Manager's, with its type, and require no more", function () {
    corpusOrSkip(this);
    for (const crd of lifecycleCrds().filter(({ spec }) => spec.names.kind !== 'ModuleConfig')) {
      const file = corpusFile('kyma/crds', `${crd.spec.group}_${crd.spec.names.plural}.yaml`);
      const ours = new Map(fields(schemaOf(crd)));
      for (const [path, theirs] of fields(schemaOf(readYaml(file)[0].value))) {
        assert.equal(ours.get(path)?.type, theirs.type, path);
        const required = (field) => (field.items ?? field).required ?? [];
        assert.deepEqual(
          required(ours.get(path)).filter((name) => !required(theirs).includes(name)),
          [],
          path,
        );
      }
    }
  });
});
