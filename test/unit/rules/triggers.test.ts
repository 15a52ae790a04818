import assert from 'node:assert/strict';
import { KYMAS, MODULE_TEMPLATES } from '../../../src/api/resources.ts';
import { isTriggered, webhookRulesOf } from '../../../src/rules/triggers.ts';

const SETTINGS = { mode: 'single-cluster', namespace: 'ours' };
const QUEUES = { group: 'example.com', kind: 'Queue' };

function sees(trigger, operation, kind, namespace = 'ours') {
  const change = { operation, ref: { ...kind, namespace, name: 'a' } };
  return isTriggered({ triggers: [trigger] }, change, SETTINGS);
}

describe("a contract's triggers", () => {
  it("show it one kind and operation, and of Modwarden's kinds only those in its namespace", () => {
    const trigger = { on: KYMAS, operations: ['CREATE'] };
    assert.equal(sees(trigger, 'CREATE', KYMAS), true);
    assert.equal(sees(trigger, 'UPDATE', KYMAS), false);
    assert.equal(sees(trigger, 'CREATE', MODULE_TEMPLATES), false);
    assert.equal(sees(trigger, 'CREATE', KYMAS, 'theirs'), false);
    assert.equal(sees({ ...trigger, elsewhere: true }, 'CREATE', KYMAS, 'theirs'), true);
    assert.equal(sees({ ...trigger, elsewhere: true }, 'CREATE', KYMAS), false);
    assert.equal(sees({ ...trigger, on: QUEUES }, 'CREATE', QUEUES, 'theirs'), true);
  });

  it("show it any operator's kinds, and none of Modwarden's, where they depend on what is installed", () => {
    const trigger = {
      onEach: ({ associatedKinds }) => associatedKinds.map((on) => ({ on })),
      operations: ['DELETE'],
    };
    assert.equal(sees(trigger, 'DELETE', QUEUES, 'theirs'), true);
    assert.equal(sees(trigger, 'DELETE', KYMAS), false);
    assert.deepEqual(webhookRulesOf({ triggers: [trigger] }, [{ associatedKinds: [QUEUES] }], SETTINGS), [
      { on: QUEUES, operations: ['DELETE'] },
    ]);
  });

  it("leave out a runtime's copy of the catalogue, and the deletion of its Kyma", () => {
    const triggers = [KYMAS, MODULE_TEMPLATES].map((on) => ({ on, operations: ['UPDATE', 'DELETE'] }));
    const rules = webhookRulesOf({ triggers }, [], { ...SETTINGS, mode: 'runtime' });
    assert.deepEqual(
      rules.map(({ on, operations }) => [on.kind, operations]),
      [['Kyma', ['UPDATE']]],
    );
  });
});
