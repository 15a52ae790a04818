import assert from 'node:assert/strict';
import { followEdits } from '../../../src/controller/edits.ts';
import { configMap } from '../../support/objects.ts';

describe('following edits', () => {
  it('tells of what a new list lacks or has changed, and of nothing else', () => {
    const [kept, edited, deleted] = ['a/kept', 'a/edited', 'a/deleted'].map((path) => configMap(path));
    let [objects, relist] = [[kept, edited, deleted], undefined];
    const cache = {
      list: () => objects,
      get: ({ name }) => objects.find(({ metadata }) => metadata.name === name),
      subscribe: (listener) => (relist = listener),
    };
    const told = [];
    followEdits(cache, ({ metadata }) => told.push(metadata.name));
    assert.deepEqual(told.splice(0), ['kept', 'edited', 'deleted']);
    objects = [
      { ...kept, status: {} },
      { ...edited, metadata: { ...edited.metadata, generation: 2 } },
    ];
    relist();
    relist();
    assert.deepEqual(told, ['deleted', 'edited']);
  });
});
