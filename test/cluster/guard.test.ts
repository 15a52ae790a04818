import assert from 'node:assert/strict';
import { guard } from 'modwarden/manager';
import { eventually } from '../support/eventually.ts';
import { ownedBy, sampleModule } from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

describe("the manager's side, as a library", () => {
  const world = useWorld({ serve: false });
  let running;
  afterEach(() => running.stop());

  async function guarded(scope = {}, options = {}) {
    const module = sampleModule();
    const { group, finalizer } = module;
    // Started first, as a sidecar is: its CRD and its CR come later.
    running = await guard({
      kubeconfig: world.proxy.kubeconfig,
      defaultCr: { group, kind: 'Operator', name: 'default' },
      finalizer,
      watch: [{ group, kind: 'Thing', ...scope }],
      ...options,
    });
    await world.apply(module.crds.operator, module.crds.thing, module.defaultCr);
    await holds(module);
    return module;
  }

  const holds = ({ defaultCr, finalizer }) =>
    eventually(async () => assert.deepEqual((await world.get(defaultCr)).metadata.finalizers, [finalizer]));
  const says = ({ defaultCr }, pattern) =>
    eventually(async () =>
      assert.match((await world.get(defaultCr)).status.conditions.at(-1).message, pattern),
    );

  it('names the blockers beside what else the status holds, and releases when the last is gone', async () => {
    const module = await guarded();
    const theirs = { type: 'Ready', status: 'True' };
    await world.patch(module.defaultCr, { status: { state: 'Ready', conditions: [theirs] } });
    await world.apply(module.thing('shop/a'), module.thing('bank/b'));
    await world.delete(module.defaultCr);
    await says(module, /2 Things \(bank\/b, shop\/a\)/);
    const { status } = await world.get(module.defaultCr);
    assert.deepEqual([status.state, status.conditions[0]], ['Ready', theirs]);

    await world.delete(module.thing('shop/a'));
    await says(module, /1 Thing \(bank\/b\)/);
    await world.delete(module.thing('bank/b'));
    await world.gone(module.defaultCr);
  });

  it('warns of a kind that is not served while the CR is still live', async () => {
    const warned = [];
    await guarded(
      { kind: 'Thnig' },
      { log: { info() {}, error() {}, warn: ({ kind }) => warned.push(kind) } },
    );
    assert.match(warned.join(), /Thnig/);
  });

  it('counts only what its selector and namespace match, and nothing that the CR owns', async () => {
    const module = await guarded({ namespace: 'kyma-system', labelSelector: 'class=ours' });
    const labels = { class: 'ours' };
    await world.apply(
      module.thing('shop/elsewhere', { labels }),
      module.thing('kyma-system/theirs'),
      module.thing('kyma-system/owned', { labels, ...ownedBy(await world.get(module.defaultCr)) }),
      module.thing('kyma-system/ours', { labels }),
    );
    await world.delete(module.defaultCr);
    await says(module, /1 Thing \(kyma-system\/ours\)/);
  });

  it('works with no right to read CRDs', async () => {
    world.proxy.intercept = (line) => line.includes('customresourcedefinitions') && 403;
    const module = await guarded();
    await world.delete(module.defaultCr);
    await world.gone(module.defaultCr);
  });

  it('holds while a list fails', async () => {
    const module = await guarded();
    world.proxy.intercept = (line) => line.includes('/things') && 403;
    await world.delete(module.defaultCr);
    await says(module, /forbidden/);
    world.proxy.intercept = () => undefined;
    await world.gone(module.defaultCr);
  });

  it('does not release on the word of a watch that missed a new object', async () => {
    const module = await guarded();
    await world.apply(module.thing('shop/a'));
    await world.delete(module.defaultCr);
    await says(module, /shop\/a/);
    await eventually(() =>
      assert.ok(world.proxy.requests.some((line) => line.includes(`${module.group}/v1/things?watch`))),
    );
    // The watch hears that the last object has gone; another appears just before the uncached list.
    let created;
    world.proxy.intercept = async (line) => {
      if (/things\?limit/.test(line)) await (created ??= world.apply(module.thing('shop/c')));
    };
    await world.delete(module.thing('shop/a'));
    await says(module, /1 Thing \(shop\/c\)/);
  });

  it('takes the finalizer again on a live CR, and leaves it when it stops', async () => {
    const module = await guarded();
    await world.dropFinalizers(module.defaultCr);
    await holds(module);
    await running.stop();
    await holds(module);
  });
});
