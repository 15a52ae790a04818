import assert from 'node:assert/strict';
import { ANNOTATION, FINALIZER, LABEL } from '../../../src/api/names.ts';
import { nextRuntimeStep } from '../../../src/fleet/decide/runtime-step.ts';
import { kyma } from '../../support/objects.ts';

function withMetadata(metadata, status) {
  const base = kyma([], { name: 'eu-1' });
  return { ...base, metadata: { ...base.metadata, ...metadata }, status };
}

const DELETED = { deletionTimestamp: '2030-01-01T00:00:00Z', finalizers: [FINALIZER.kyma] };
const [active, deleted] = [withMetadata({}), withMetadata(DELETED)];
const paused = withMetadata({ labels: { [LABEL.skipReconciliation]: 'true' } });
const access = { secret: 'usable' };
const answer = { answered: true, isFirst: false, watchIsBehind: false };

describe("a runtime's next step", () => {
  it('reads the Secret from the API server where a deletion depends on it, and adds no finalizer then', () => {
    assert.deepEqual(
      [active, paused, deleted].map((of) => nextRuntimeStep({ kyma: of })),
      [
        { do: 'read-secret', from: 'cached', addFinalizer: true },
        { do: 'read-secret', from: 'cached', addFinalizer: false },
        { do: 'read-secret', from: 'live', addFinalizer: false },
      ],
    );
  });

  it('lets a deleted Kyma go only where its Secret is known to be absent', () => {
    const stepOf = (of, secret) => nextRuntimeStep({ kyma: of, access: { secret, problem: 'why' } }).do;
    assert.equal(stepOf(deleted, 'absent'), 'release-without-runtime');
    assert.equal(stepOf(deleted, 'unusable'), 'report-unreachable');
    assert.equal(stepOf(active, 'absent'), 'report-unreachable');
    const silent = { answered: false, problem: 'why' };
    assert.equal(nextRuntimeStep({ kyma: deleted, access, runtime: silent }).do, 'report-unreachable');
  });

  it("never syncs another Kyma's cluster, and lets go there only of a Kyma that never had one", () => {
    const runtime = {
      ...answer,
      kyma: withMetadata({ annotations: { [ANNOTATION.ownedBy]: 'other/kyma' } }),
    };
    const stepOf = (of, hasManifests) => nextRuntimeStep({ kyma: of, hasManifests, access, runtime }).do;
    assert.equal(stepOf(active, false), 'report-unreachable');
    assert.equal(stepOf(deleted, true), 'report-unreachable');
    assert.equal(stepOf(withMetadata(DELETED, { runtime: { spec: {} } }), false), 'report-unreachable');
    assert.equal(stepOf(deleted, false), 'release');
  });

  it("syncs once it is the runtime's turn and its watch has caught up, unless another shard has it", () => {
    const stepOf = (more) => nextRuntimeStep({ kyma: active, access, runtime: answer, ...more }).do;
    assert.equal(stepOf({ runtime: undefined }), 'connect');
    assert.equal(stepOf({ runtime: { ...answer, isFirst: true } }), 'wait-for-turn');
    assert.equal(stepOf({ runtime: { ...answer, watchIsBehind: true } }), 'wait-for-watch');
    assert.equal(stepOf({}), 'sync');
    assert.equal(stepOf({ kyma: paused }), 'report-paused');
    assert.equal(stepOf({ abandoned: 'why' }), 'abandon');
    assert.equal(stepOf({ abandoned: 'why', otherShard: 'b' }), 'leave-to-other-shard');
  });
});
