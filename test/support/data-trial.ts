// Random stories of a module with data. The trial knows what is data because it made it, and asks Modwarden nothing
// about that. A stage runs Modwarden: in memory, or on a real API server.
import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { kindOf, objectKey, refKey, refOf } from '../../src/api/object.ts';
import { MANIFESTS } from '../../src/api/resources.ts';
import { restoreFromBackup } from './backup.ts';
import {
  annotated,
  claim,
  claimDeletingSet,
  configMap,
  deployment,
  HOME,
  ingress,
  ingressClass,
  KEEP,
  namespace,
  object,
  ownedBy,
  sampleModule,
  secret,
} from './objects.ts';

/** What a release may ship besides its CRDs and its manager. */
function partsOf(name) {
  const at = (part) => `${name}/${part}`;
  return {
    claim: claim(at('volume')),
    scratch: claim(at('scratch'), annotated({ 'modwarden.dev/keep': 'false' })),
    credentials: secret(at('credentials'), { user: 'admin', password: '' }),
    settings: configMap(at('settings'), { level: 'info' }),
    password: secret(at('password'), { value: 'generated' }, annotated({ 'helm.sh/hook': 'pre-install' })),
    helmKept: configMap(at('helm-kept'), {}, annotated({ 'helm.sh/resource-policy': 'keep' })),
    account: object('v1', 'ServiceAccount', at('helper')),
    database: claimDeletingSet(at('db')),
    class: ingressClass(name),
  };
}

const PARTS = Object.keys(partsOf('x'));
const BORN_AS_DATA = ['claim', 'password', 'helmKept'];
const act = (name, fields = {}) => fc.record({ act: fc.constant(name), ...fields });
const weighted = (weight, arbitrary) => ({ weight, arbitrary });
const parts = fc.tuple(...PARTS.map(() => fc.nat(3))).map((dice) => PARTS.filter((_, at) => dice[at] > 0));

export const story = (length) =>
  fc.record({
    first: parts,
    /** Whether a second module ships the CRD of Things too. */
    shared: fc.boolean(),
    steps: fc.array(
      fc.oneof(
        weighted(5, act('release', { parts, cutAt: fc.option(fc.nat(9), { freq: 2 }) })),
        weighted(2, act('rollback', { back: fc.nat(3) })),
        weighted(3, act('disable')),
        weighted(2, act('restore')),
        act('follow-channel'),
        weighted(
          3,
          act('fill', {
            part: fc.constantFrom('credentials', 'settings'),
            by: fc.constantFrom('user', 'kubectl'),
          }),
        ),
        weighted(2, act('keep', { part: fc.constantFrom('account', 'settings', 'scratch', 'class') })),
        weighted(2, act('take-name', { part: fc.constantFrom('account', 'settings') })),
        weighted(
          4,
          act('chain', {
            root: fc.constantFrom('defaultCr', 'settings', 'database', 'manager'),
            links: fc.nat(2),
            end: fc.constantFrom('claim', 'claim', 'kept', 'plain'),
          }),
        ),
        weighted(3, act('use', { what: fc.constantFrom('thing', 'thing', 'ingress', 'ordinal') })),
        act('clean-up'),
      ),
      { minLength: Math.ceil(length / 2), maxLength: length },
    ),
  });

export class DataTrial {
  /** What must never be deleted, by UID. */
  #data = new Map();
  /** What only its maker deletes, and blocks a removal until then. */
  #blockers = [];
  #versions = [];
  #made = 0;

  constructor(stage, { first, shared }, see, name = 'trial') {
    const module = sampleModule({ name });
    const manager = deployment(`${name}/manager`, 'example.com/manager:1');
    Object.assign(this, { stage, see, name, module, manager, first, shared, parts: partsOf(name) });
  }

  async #send(verb, target, ...rest) {
    const { client, cluster } = this.stage;
    const resource = await cluster.discovery.served(target);
    return resource && client[verb](resource, verb === 'create' ? target : target.metadata, ...rest);
  }

  #get(target) {
    return this.stage.cluster.read(refOf(target));
  }

  async #create(target) {
    const isPlaceable = await this.#get(namespace(target.metadata.namespace));
    return isPlaceable && !(await this.#get(target))
      ? this.#send('create', target, { fieldManager: 'user' })
      : undefined;
  }

  #protect(live, check = (_now): unknown => undefined) {
    if (live) this.#data.set(`${live.metadata.uid} ${this.#made++}`, { live, check });
    return live;
  }

  #release(uid) {
    for (const [key, { live }] of this.#data) if (live.metadata.uid === uid) this.#data.delete(key);
  }

  async #record() {
    const { items } = await this.stage.client.list(MANIFESTS, { namespace: HOME });
    return items.find(({ spec }) => spec.module === this.name);
  }

  /** The objects of this trial that are not terminating, by key. */
  async #present() {
    const { module, manager } = this;
    const samples = [
      ...Object.values(this.parts),
      manager,
      namespace('x'),
      module.crds.thing,
      module.thing('x'),
      module.defaultCr,
      ingress('x'),
    ];
    const lists = await Promise.all(samples.map((sample) => this.stage.cluster.live.list(kindOf(sample))));
    const isOurs = ({ apiVersion, metadata: { name, namespace: space, deletionTimestamp } }) =>
      !deletionTimestamp &&
      (apiVersion.startsWith(module.group) ||
        (`.${space}.${name}.`.includes(`.${this.name}.`) && !['default', 'kube-root-ca.crt'].includes(name)));
    return new Map(
      lists
        .flat()
        .filter(isOurs)
        .map((live) => [objectKey(live), live.metadata.uid]),
    );
  }

  /** Lets Modwarden come to rest, checks the data, and gives the keys of what was deleted meanwhile. */
  async #after(change) {
    const [before, wasInstalled, hadManager] = [
      await this.#present(),
      (await this.#record())?.status?.installed,
      await this.#get(this.manager),
    ];
    await change();
    await this.stage.settle(this.name);
    // A first install adopts whatever it finds, which is then data only for what it is.
    const account = wasInstalled ? undefined : await this.#get(this.parts.account);
    if (account?.metadata.labels && !account.metadata.annotations?.['modwarden.dev/keep'])
      this.#release(account.metadata.uid);

    const now = await this.#present();
    for (const { live, check } of this.#data.values()) {
      assert.equal(
        now.get(objectKey(live)),
        live.metadata.uid,
        `${objectKey(live)} is data, and was deleted`,
      );
      check(await this.#get(live));
    }
    if (hadManager && this.#blockers.some(({ kind }) => kind === 'Thing'))
      assert.ok(now.has(objectKey(this.manager)), 'the manager outlives its objects');
    for (const part of BORN_AS_DATA)
      if (!before.has(objectKey(this.parts[part]))) this.#protect(await this.#get(this.parts[part]));
    return [...before]
      .filter(([key, uid]) => now.get(key) !== uid)
      .map(([key]) => key)
      .toSorted((a, b) => a.localeCompare(b));
  }

  #list(entry) {
    this.entry = entry;
    return this.stage.list([
      ...(entry ? [{ name: this.name, ...entry }] : []),
      ...(this.shared ? [{ name: `${this.name}x` }] : []),
    ]);
  }

  /** Pins a version, or with none disables the module, and compares what is then deleted with the plan. */
  async #change(version) {
    const plan = await this.stage.plan(this.name, version);
    const deleted = await this.#after(() => this.#list(version && { version }));
    const planned = plan.delete.map(refKey).toSorted((a, b) => a.localeCompare(b));
    const why = JSON.stringify(plan);
    if (plan.verdict === 'blocked' && !version)
      assert.deepEqual(
        deleted.filter((key) => !planned.includes(key)),
        [],
        why,
      );
    else assert.deepEqual(deleted, plan.verdict === 'held' ? [] : planned, why);

    const installed = (await this.#record())?.status?.installed?.version;
    if (version) assert.equal(installed === version, plan.verdict !== 'held', why);
    else assert.equal(installed === undefined, plan.verdict === 'go', why);
    for (const item of plan.retain)
      assert.ok(await this.stage.cluster.read(item), `${refKey(item)} was to be retained`);
    this.see(`${plan.action} ${plan.verdict}`);
    if (plan.verdict !== 'go') return;
    if (plan.retain.length > 0) this.see(`${plan.action} retains`);
    if (plan.delete.some((item) => item.collectedAfter)) this.see(`${plan.action} collects`);
  }

  async #publish(shipped, cutAt) {
    const { module, manager, name } = this;
    const version = `1.0.${this.#versions.length}`;
    const head = [namespace(name), module.crds.operator, module.crds.thing];
    const rest = [...shipped.map((part) => this.parts[part]), manager].slice(0, cutAt ?? undefined);
    const spec = {
      data: module.operator('default'),
      manager: { group: 'apps', version: 'v1', kind: 'Deployment', name: 'manager', namespace: name },
    };
    // A module whose named manager is missing never becomes Ready, so a release that is cut short names none.
    await this.stage.publish(
      name,
      version,
      [...head, ...rest],
      rest.includes(manager) ? spec : { data: spec.data },
    );
    this.#versions.push(version);
    return version;
  }

  async #fill({ part, by }) {
    const [target, value] = [this.parts[part], btoa('only copy')];
    if (!(await this.#get(target))) return;
    const filled = await this.#send('patch', target, { data: { password: value } }, { fieldManager: by });
    this.#protect(filled, ({ data }) => assert.equal(data.password, value));
  }

  async #chain({ root, links, end }) {
    const { defaultCr } = this.module;
    let owner = await this.#get({ ...this.parts, defaultCr, manager: this.manager }[root]);
    if (!owner) return;
    const path = () => `${owner.metadata.namespace}/${this.name}.o${this.#made++}`;
    for (let link = 0; link < links; link++)
      owner = await this.#create(configMap(path(), {}, ownedBy(owner)));
    if (end === 'claim')
      this.#blockers.push(this.#protect(await this.#create(claim(path(), ownedBy(owner)))));
    else if (end === 'kept')
      this.#protect(await this.#create(secret(path(), { key: 'only copy' }, { ...ownedBy(owner), ...KEEP })));
  }

  async #use({ what }) {
    const path = `kyma-system/${this.name}.o${this.#made++}`;
    const made = await this.#create(
      {
        thing: this.module.thing(path, { finalizers: ['example.com/manager'] }),
        ingress: ingress(path, this.name),
        ordinal: claim(`${this.name}/data-db-0`),
      }[what],
    );
    if (made) this.#blockers.push(this.#protect(made));
  }

  async #cleanUp() {
    for (const blocker of this.#blockers.splice(0)) {
      this.#release(blocker.metadata.uid);
      if (blocker.kind === 'Thing') await this.#send('patch', blocker, { metadata: { finalizers: null } });
      await this.#send('delete', blocker);
    }
  }

  async #restore() {
    const summary = async () => {
      const { spec, status } = (await this.#record()) ?? {};
      return [
        status?.installed?.version,
        spec?.removing,
        status?.synced?.map(refKey).toSorted((a, b) => a.localeCompare(b)),
      ];
    };
    const before = await summary();
    assert.deepEqual(
      await this.#after(() => this.stage.restart(() => restoreFromBackup(this.stage.client))),
      [],
    );
    assert.deepEqual(await summary(), before);
    if (before[1]) this.see('removal restored');
  }

  async do(step) {
    const byUser = {
      fill: () => this.#fill(step),
      keep: async () =>
        (await this.#get(this.parts[step.part])) &&
        this.#protect(await this.#send('patch', this.parts[step.part], { metadata: KEEP })),
      'take-name': async () => {
        const { data, ...target } = this.parts[step.part];
        this.#protect(await this.#create({ ...target, ...(data && { data: { mine: 'only copy' } }) }));
      },
      chain: () => this.#chain(step),
      use: () => this.#use(step),
      'clean-up': () => this.#cleanUp(),
      'follow-channel': () => this.entry && this.#list({}),
    }[step.act];
    if (byUser) return this.#after(byUser);
    if (step.act === 'restore') return this.#restore();
    if (step.act === 'disable') return this.#change();
    return this.#change(
      step.act === 'release'
        ? await this.#publish(step.parts, step.cutAt)
        : (this.#versions.at(-1 - step.back) ?? '1.0.0'),
    );
  }

  async run(steps) {
    const { module, name } = this;
    await this.stage.publish(
      `${name}x`,
      '1.0.0',
      [module.crds.thing, deployment(`kyma-system/other-${name}`, 'example.com/other:1')],
      {},
    );
    await this.#after(() => this.#list());
    await this.#change(await this.#publish(this.first));
    for (const step of steps) await this.do(step);
    await this.do({ act: 'clean-up' });
    await this.#change();
    assert.equal(await this.#record(), undefined, 'once nothing blocks it, a removal ends');
  }
}
