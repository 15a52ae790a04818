import assert from 'node:assert/strict';
import { whyNotEstablished } from '../../../src/apply/established.ts';
import { Cluster } from '../../../src/kube/cluster.ts';
import { crd } from '../../support/objects.ts';

const sent = crd('example.com', 'Thing');
const withCondition = (condition) => ({ ...sent, status: { conditions: [condition] } });

function ask({ discovered, stored, justSent = true }) {
  const cluster = {
    discovery: { resourcesOf: async () => discovered() },
    client: { get: async () => stored() },
  };
  return whyNotEstablished(Object.setPrototypeOf(cluster, Cluster.prototype), sent, justSent);
}

describe('waiting for a CRD', () => {
  it('does not read back one that discovery comes to list', async () => {
    const answers = [[], [{ plural: 'others' }], [{ plural: 'things' }]];
    assert.equal(await ask({ discovered: () => answers.shift(), stored: assert.fail }), undefined);
    assert.deepEqual(answers, []);
  });

  it("goes by the CRD's conditions where discovery fails, or the CRD was sent earlier", async () => {
    const established = withCondition({ type: 'Established', status: 'True' });
    const clash = withCondition({ type: 'NamesAccepted', status: 'False', message: '"things" is in use' });
    const ways = [{ discovered: assert.fail }, { discovered: () => [{ plural: 'things' }], justSent: false }];
    for (const way of ways) {
      const found = await Promise.all(
        [established, sent, clash].map((one) => ask({ ...way, stored: () => one })),
      );
      assert.deepEqual(
        found.map((why) => why?.state),
        [undefined, 'waiting', 'failed'],
      );
    }
  });
});
