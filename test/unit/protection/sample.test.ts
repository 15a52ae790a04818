import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readRawManifest } from '../../../src/yaml/raw-manifest.ts';
import { checkText } from '../../support/checking.ts';
import { claim, kyma, object } from '../../support/objects.ts';
import { ROOT } from '../../support/process.ts';

const catalogue = readRawManifest(readFileSync(join(ROOT, 'manifests/examples/broker/catalogue.yaml')));
const API = 'example.modwarden.dev/v1';
const queues = (count, metadata = () => ({})) =>
  Array.from({ length: count }, (_, at) =>
    object(API, 'Queue', `shop/q${at}`, { metadata: { uid: `uid-${at}`, ...metadata(at) } }),
  );

async function warningOnDisabling(objects) {
  const common = [...catalogue, ...objects];
  const { findings } = await checkText([...common, kyma([])], [...common, kyma(['broker'])]);
  return findings.find(({ id }) => id === 'removal-blocked')?.message;
}

describe('the warning on disabling a module with many blockers', () => {
  it('counts them exactly up to 1,100, and says "over 1000" from there', async () => {
    assert.match(await warningOnDisabling(queues(1100)), /needed by 1100 Queues/);
    assert.match(await warningOnDisabling(queues(1101)), /needed by over 1000 objects, such as 3 Queues/);
  });

  it("finds a user's object behind many that the operator made", async () => {
    const broker = object(API, 'Broker', 'kyma-system/default', { metadata: { uid: 'broker' } });
    const ownerReferences = [
      { apiVersion: API, kind: 'Broker', name: 'default', uid: 'broker', controller: true },
    ];
    const all = queues(1500, (at) => (at < 1499 ? { namespace: 'kyma-system', ownerReferences } : {}));
    assert.match(await warningOnDisabling([broker, ...all]), /needed by 1 Queue \(shop\/q1499\)/);
  });

  it('names a claim that would be lost with the last of them', async () => {
    const ownerReferences = [{ apiVersion: API, kind: 'Queue', name: 'q1499', uid: 'uid-1499' }];
    const message = await warningOnDisabling([...queues(1500), claim('shop/data', { ownerReferences })]);
    assert.match(message, /PersistentVolumeClaim \(shop\/data\)/);
  });
});
