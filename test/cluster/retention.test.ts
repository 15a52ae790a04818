import assert from 'node:assert/strict';
import { describeObject } from '../../src/api/describe.ts';
import { eventually } from '../support/eventually.ts';
import { because, naming } from '../support/messages.ts';
import {
  annotated,
  claim,
  claimDeletingSet,
  configMap,
  edited,
  KEEP,
  namespace,
  object,
  ownedBy,
  sampleModule,
  secret,
} from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

const OUR_LABEL = 'operator.kyma-project.io/managed-by';

describe('data that a module ships', () => {
  const world = useWorld();
  const valueOf = async (target, key) => atob((await world.get(target)).data[key]);

  it('is retained by a removal, with its Namespace, is taken back as it is, and goes by the printed commands', async function () {
    world.needsControllerManager(this);
    const module = sampleModule();
    const at = (name) => `${module.name}/${name}`;
    const [volume, filled, extended, untouched] = [
      claim(at('data')),
      secret(at('login'), { user: 'admin', password: '' }),
      configMap(at('settings'), { level: 'info' }),
      edited(secret(at('plain')), { stringData: { token: 'from the manifest' } }),
    ];
    const scratch = claim(at('scratch'), annotated({ 'modwarden.dev/keep': 'false' }));
    await world.install(module, {
      add: [namespace(module.name), volume, filled, extended, untouched, scratch],
    });
    // kubectl apply counts as an installer, and its claim on the key is lifted.
    await world.kubectl(['apply', '-f', '-'], JSON.stringify(secret(at('login'), { password: 'only copy' })));
    await world.patch(extended, { data: { mine: 'yes' } });
    await world.pass(module.name);
    const kept = [volume, filled, extended, namespace(module.name)];
    const uids = await world.alive(...kept);

    const { stdout } = await world.shell(`modwarden disable ${module.name}`);
    await world.removed(module.name);
    await world.gone(untouched, scratch, module.manager());
    assert.deepEqual(await world.alive(...kept), uids);
    for (const target of kept)
      assert.equal((await world.get(target)).metadata.labels?.[OUR_LABEL], undefined);
    for (const target of kept.slice(0, 3)) {
      assert.match(stdout, naming(describeObject(target), 'kubectl delete'));
      await world.event('Retained', naming(describeObject(target), 'kubectl delete'));
    }

    await world.list(module.name);
    await world.module(module.name, 'Ready');
    assert.deepEqual([await world.alive(...kept), await valueOf(filled, 'password')], [uids, 'only copy']);
    const { labels, annotations } = (await world.get(volume)).metadata;
    assert.deepEqual([labels[OUR_LABEL], annotations], ['kyma', undefined]);

    await world.list();
    await world.removed(module.name);
    for (const [command] of stdout.matchAll(/kubectl delete .*/g)) await world.shell(command);
    await world.gone(...kept);
  });

  it("follows each installer's annotation, for a prune or a removal as that installer does", async () => {
    const module = sampleModule();
    const marked = (name, annotations) =>
      configMap(`kyma-system/${module.name}-${name}`, {}, { annotations });
    const argo = 'argocd.argoproj.io/sync-options';
    const make = (when) => ({
      helm: marked(`helm-${when}`, { 'helm.sh/resource-policy': 'keep', 'modwarden.dev/keep': 'false' }),
      flux: marked(`flux-${when}`, { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' }),
      prune: marked(`prune-${when}`, { [argo]: 'ServerSideApply=true, Prune=false' }),
      delete: marked(`delete-${when}`, { [argo]: 'Delete=false' }),
      live: marked(`live-${when}`, { 'modwarden.dev/keep': 'false' }),
    });
    const [early, late] = [make('early'), make('late')];
    module.crds.extra.metadata.annotations = { 'helm.sh/resource-policy': 'keep' };
    await world.install(module, { add: [early, late].flatMap(Object.values) });
    for (const { live } of [early, late]) await world.patch(live, { metadata: KEEP });
    await world.pass(module.name);

    await world.release(module, '2.0.0', { add: Object.values(late) });
    await world.gone(early.delete);
    await world.list();
    await world.removed(module.name);
    await world.gone(late.prune, module.crds.extra);
    await world.alive(
      early.helm,
      early.flux,
      early.prune,
      early.live,
      late.helm,
      late.flux,
      late.delete,
      late.live,
    );
  });

  it('keeps the value of a filled key that a release no longer lists, and a Secret that an owner would take along', async function () {
    world.needsControllerManager(this);
    const module = sampleModule();
    const [login, manager] = [`kyma-system/${module.name}-login`, module.manager()];
    await world.install(module, { add: [secret(login, { user: 'admin', password: '' })] });
    await world.kubectl(['apply', '-f', '-'], JSON.stringify(secret(login, { password: 'only copy' })));
    await world.patch(secret(login), { metadata: ownedBy(await world.get(manager)) });
    const plain = await world.apply(configMap(`${login}-owned`, {}, ownedBy(await world.get(manager))));
    await world.pass(module.name);

    await world.release(module, '2.0.0', { add: [secret(login, { user: 'root' })] });
    await world.module(module.name, 'Ready', '2.0.0');
    await world.list();
    await world.removed(module.name);
    await world.gone(plain);
    assert.equal(await valueOf(secret(login), 'password'), 'only copy');
  });

  it('creates a create-once object when it is missing, never changes it, and retains it only if it is a Secret', async () => {
    const module = sampleModule();
    const objects = (value) => [
      secret(
        `kyma-system/${module.name}`,
        { value },
        annotated({ 'helm.sh/hook': 'pre-install,post-install' }),
      ),
      configMap(`kyma-system/${module.name}`, { value }, annotated({ 'modwarden.dev/create-once': 'true' })),
      secret(
        `kyma-system/${module.name}-upgraded`,
        { value },
        annotated({ 'helm.sh/hook': 'pre-install,pre-upgrade' }),
      ),
    ];
    const [password, seed, upgraded] = objects('first');
    await world.install(module, { add: objects('first') });
    await world.patch(password, { data: { value: btoa('rotated') } });
    await world.release(module, '2.0.0', { add: objects('second') });
    await world.module(module.name, 'Ready', '2.0.0');
    assert.deepEqual(
      [
        await valueOf(password, 'value'),
        (await world.get(seed)).data.value,
        await valueOf(upgraded, 'value'),
      ],
      ['rotated', 'first', 'second'],
    );
    await world.delete(seed);
    assert.equal((await world.exists(seed)).data.value, 'second');

    await world.list();
    await world.removed(module.name);
    await world.gone(seed, upgraded);
    await world.alive(password);
  });

  it('keeps the old claim when the remedy for an immutable one is followed, and takes it back in a rollback', async () => {
    const module = sampleModule();
    const [old, renamed] = ['old', 'new'].map((age) => `kyma-system/${module.name}-${age}`);
    await world.install(module, { add: [claim(old)] });
    const uids = await world.alive(claim(old));
    await world.release(module, '2.0.0', { add: [claim(old, {}, { accessModes: ['ReadWriteMany'] })] });
    await world.module(module.name, 'Warning', because('UpgradeHeld', 'accessModes', 'retained'));
    await world.release(module, '2.0.1', { add: [claim(renamed, {}, { accessModes: ['ReadWriteMany'] })] });
    await world.module(module.name, 'Ready', '2.0.1');
    assert.ok(
      !(await world.manifest(module.name)).status.synced.some(({ name }) => old.endsWith(`/${name}`)),
    );
    await world.list({ name: module.name, version: '1.0.0' });
    await world.module(module.name, 'Ready', '1.0.0');
    assert.deepEqual(await world.alive(claim(old)), uids);
  });

  it('is not deleted by force, and neither is a custom resource that is marked to be kept, or its CRD', async () => {
    const module = sampleModule();
    const volume = claim(`kyma-system/${module.name}`);
    await world.install(module, { add: [volume] });
    const [lost, kept] = [module.thing('shop/lost'), module.extra('shop/kept', KEEP)];
    await world.apply(lost, kept);
    await world.patch(module.defaultCr, { metadata: KEEP });
    await world.list();
    await world.module(module.name, 'Deleting', because('RemovalBlocked', 'shop/lost'));
    await world.patch(await world.manifest(module.name), {
      metadata: annotated({ 'modwarden.dev/force-removal': 'true' }),
    });
    await world.removed(module.name);
    await world.gone(module.crds.thing, module.manager());
    await world.alive(volume, kept, module.defaultCr, module.crds.extra, module.crds.operator);
  });

  it("is not deleted by force where it is a StatefulSet's claim that is marked to be kept", async function () {
    world.needsControllerManager(this);
    const module = sampleModule();
    const set = claimDeletingSet(`kyma-system/${module.name}`);
    await world.install(module, { add: [set] });
    const owned = ownedBy(await world.get(set));
    const [kept, lost] = [{ ...owned, ...KEEP }, owned].map((metadata, at) =>
      claim(`kyma-system/data-${module.name}-${at}`, metadata),
    );
    await world.apply(kept, lost);
    await world.list();
    await world.module(module.name, 'Deleting', because('RemovalBlocked', lost.metadata.name));
    await world.patch(await world.manifest(module.name), {
      metadata: annotated({ 'modwarden.dev/force-removal': 'true' }),
    });
    await world.module(
      module.name,
      'Deleting',
      because('RemovalBlocked', `1 PersistentVolumeClaim (kyma-system/${kept.metadata.name})`),
    );
    await world.alive(kept, set);
    await world.delete(kept);
    await world.removed(module.name);
    await world.gone(lost);
  });

  it('names what the operator made and someone marked to be kept, and leaves a filled key of a ConfigMap', async function () {
    world.needsControllerManager(this);
    const module = sampleModule();
    const bundle = configMap(`kyma-system/${module.name}-ca`, { ca: '' });
    await world.install(module, { add: [bundle] });
    await world.patch(bundle, { data: { ca: 'injected' } });
    await world.pass(module.name);
    const made = await world.apply(
      secret(
        `kyma-system/${module.name}-key`,
        { key: 'only copy' },
        { ...ownedBy(await world.get(module.defaultCr)), ...KEEP },
      ),
    );
    await world.list();
    await world.removed(module.name);
    await world.event('Retained', naming(describeObject(made), 'kubectl delete'));
    assert.deepEqual(
      [(await world.get(made)).metadata.ownerReferences, (await world.get(bundle)).data],
      [undefined, { ca: 'injected' }],
    );
  });

  it('does not keep a Namespace for what the operator, a mesh or OpenShift put there, but does for a claim', async function () {
    world.needsControllerManager(this);
    const module = sampleModule();
    const [empty, used] = [module.name, `${module.name}-used`];
    const annotations = {
      'modwarden.dev/operator-made-objects': `Thing.${module.group}/default, PersistentVolumeClaim,ConfigMap/state`,
    };
    await world.install(module, { add: [namespace(empty), namespace(used)], annotations });
    await world.apply(
      module.thing(`${empty}/default`),
      ...['state', 'istio-ca-root-cert', 'openshift-service-ca.crt'].map((name) =>
        configMap(`${empty}/${name}`),
      ),
      object('v1', 'ServiceAccount', `${empty}/builder`),
      secret(
        `${empty}/builder-dockercfg-x7k2p`,
        {},
        annotated({ 'kubernetes.io/service-account.name': 'builder' }),
      ),
      claim(`${used}/data`),
    );
    await world.list();
    await world.removed(module.name);
    await world.gone(namespace(empty));
    await world.alive(namespace(used), claim(`${used}/data`));
  });

  it('counts against a quota in the sandbox', async function () {
    world.needsControllerManager(this);
    const quota = object('v1', 'ResourceQuota', 'counted/claims', {
      spec: { hard: { persistentvolumeclaims: '1' } },
    });
    await world.apply(claim('counted/one'), quota);
    await eventually(async () =>
      assert.deepEqual((await world.get(quota)).status.used, { persistentvolumeclaims: '1' }),
    );
    await assert.rejects(world.apply(claim('counted/two')), /exceeded quota/);
  });
});
