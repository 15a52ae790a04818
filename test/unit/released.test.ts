import assert from 'node:assert/strict';
import { INTERFACE } from '../released/interface.ts';
import { breakingChanges, readDocuments, RECORDS, RELEASES } from '../released/records.ts';
import { ROOT } from '../support/process.ts';

const HELD = {
  commands: 'commands, arguments and flags',
  contracts: 'contracts, with their default severities',
  crds: 'CRDs, with their fields and columns',
  chart: "chart's values",
  package: "package's commands and exports",
};

describe('the interface of each release', () => {
  for (const [part, read] of Object.entries(INTERFACE)) {
    it(`still has the ${HELD[part]}`, async () => {
      const today = await read(ROOT);
      assert.notDeepEqual(RELEASES, []);
      for (const release of RELEASES) {
        const changes = breakingChanges(readDocuments(RECORDS, release, `${part}.yaml`)[0], today);
        assert.ok(changes.length === 0, `This breaks users of ${release}:\n${changes.join('\n')}`);
      }
    }).timeout('2m');
  }

  it('may grow and accept more, but not lose a name, change a type or demand more', () => {
    const field = { type: 'object', required: ['a'], enum: ['x', 'y'], shortNames: ['f'] };
    const count = (today, released = field) => breakingChanges({ field: released }, today).length;
    const changed = (properties) => count({ field: { ...field, ...properties } });
    assert.equal(count({ field, added: field }), 0);
    for (const wider of [{ required: [] }, { enum: ['x', 'y', 'z'] }, { enum: undefined }, { short: '-f' }])
      assert.equal(changed(wider), 0, JSON.stringify(wider));

    assert.equal(count({ renamed: field }), 1);
    assert.equal(count({ field }, { type: 'object' }), 2);
    for (const breaking of [
      { type: 'array' },
      { required: ['a', 'b'] },
      { enum: ['x'] },
      { shortNames: undefined },
    ])
      assert.equal(changed(breaking), 1, JSON.stringify(breaking));
  });
});
