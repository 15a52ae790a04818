// A cluster in memory, for driving the pure lifecycle. It does what Kubernetes does with a deletion,
// including taking a CRD's objects along, and nothing to keep anyone safe.
import { union } from '../../src/api/inventory.ts';
import { inventoryOf, isRemoving, wantedRelease } from '../../src/api/manifest.ts';
import { kindKey, kindOf, objectKey, refKey, refOf } from '../../src/api/object.ts';
import { sameJson } from '../../src/base/json.ts';
import { planModules } from '../../src/modules/kyma/decide/plan.ts';
import { footprintOf } from '../../src/modules/manifest/decide/footprint.ts';
import {
  madeDefaultCr,
  nextInstallStep,
  nextRemovalStep,
  repairScope,
} from '../../src/modules/manifest/decide/lifecycle.ts';
import { attempt } from '../../src/problems/errors.ts';
import { findUsage } from '../../src/protection/usage.ts';
import { kyma, releaseMeta, template } from './objects.ts';

export class Crash extends Error {}

const entryOf = (object) => ({ ...refOf(object), version: 'v1' });

export class Model {
  objects = new Map();
  /** Every write that Modwarden made to the module's cluster. */
  writes = [];
  failing = new Set();
  /** Modwarden crashes once it has made this many more writes, its own records included. */
  fuel = Infinity;
  entry;
  manifest;
  patch = 0;
  #uids = 0;

  constructor(module, observer) {
    this.module = module;
    this.observer = observer;
  }

  get version() {
    return `1.0.${this.patch}`;
  }

  shipped(version) {
    return [...this.module.objects(version), this.module.extra('kyma-system/shipped')];
  }

  ofKind(kind) {
    return [...this.objects.values()].filter((object) => object.kind === kind);
  }

  isServed(object) {
    return object.apiVersion !== `${this.module.group}/v1` || this.#crdOf(object.kind) !== undefined;
  }

  put(object) {
    const old = this.objects.get(objectKey(object));
    const stored = {
      ...object,
      metadata: { uid: `uid-${++this.#uids}`, ...object.metadata, ...old?.metadata },
    };
    this.objects.set(objectKey(object), stored);
    return stored;
  }

  remove(object) {
    if (object.metadata.finalizers?.length) object.metadata.deletionTimestamp = '2030-01-01T00:00:00Z';
    else this.objects.delete(objectKey(object));
  }

  /** One pass of each reconciler. Gives whether anything was written. */
  async reconcile() {
    const before = JSON.stringify([this.manifest, this.writes.length]);
    this.#reconcileKyma();
    if (this.manifest) {
      const applied = this.#converge();
      await (isRemoving(this.manifest) ? this.#remove() : this.#install(applied));
    }
    return JSON.stringify([this.manifest, this.writes.length]) !== before;
  }

  #crdOf(kind) {
    return this.ofKind('CustomResourceDefinition').find(({ spec }) => spec.names.kind === kind);
  }

  #spend() {
    if (this.fuel-- <= 0) throw new Crash();
  }

  #write(verb, object) {
    this.#spend();
    this.observer(verb, object);
    this.writes.push(verb);
    if (verb !== 'delete') return this.put(object);
    for (const instance of object.spec?.names ? this.ofKind(object.spec.names.kind) : []) {
      this.observer('delete', instance);
      this.objects.delete(objectKey(instance));
    }
    return this.remove(object);
  }

  #record(change) {
    this.#spend();
    this.manifest = { ...this.manifest, status: { ...this.manifest.status, ...change } };
  }

  #reconcileKyma() {
    const { name } = this.module;
    const catalogue = {
      releaseMeta: () => releaseMeta(name, { regular: this.version }),
      template: () => template(name, this.version, 'https://example.com/manifest.yaml', this.module.spec()),
    };
    const owner = kyma(this.entry ? [this.entry] : []);
    owner.metadata.uid = 'kyma';
    const [plan] = planModules(owner, this.manifest ? [this.manifest] : [], catalogue);
    if (!plan || sameJson(plan.desired, this.manifest)) return;
    this.#spend();
    this.manifest = plan.desired;
  }

  #converge() {
    const scope = repairScope(this.manifest);
    if (scope === 'nothing') return false;
    const release = wantedRelease(this.manifest);
    const objects = this.shipped(release.version);
    if (this.manifest.status?.installed?.version !== release.version) {
      const synced = union(inventoryOf(this.manifest), objects.map(entryOf));
      this.#record({ installed: { ...release, digest: release.version }, synced });
    }
    for (const object of objects.filter(({ kind }) => scope === 'everything' || kind !== 'Extra')) {
      const live = this.objects.get(objectKey(object));
      if (!live || !sameJson(live.spec, object.spec)) this.#write('apply', object);
    }
    return true;
  }

  #reader = {
    list: async (kind) => {
      if (this.failing.has(kind.kind) && this.#crdOf(kind.kind)) throw new Error('forbidden');
      return structuredClone([...this.objects.values()].filter((o) => kindKey(kindOf(o)) === kindKey(kind)));
    },
    get: async (ref) => structuredClone(this.objects.get(refKey(ref))),
    serves: async () => true,
    definedBy: async (name) => {
      const crd = this.ofKind('CustomResourceDefinition').find(({ metadata }) => metadata.name === name);
      return crd && { group: crd.spec.group, kind: crd.spec.names.kind };
    },
  };

  async #install(applied) {
    const { defaultCr, finalizer } = this.module;
    const place = entryOf(defaultCr);
    const value = { applied, managerAvailable: true, place, live: await this.#reader.get(place) };
    const step = nextInstallStep(this.manifest, { known: true, value });
    if (step.do === 'record') this.#record(step.progress);
    if (step.do !== 'create-default-cr') return;
    const finalizers = this.manifest.status.installed.managerFinalizer ? [finalizer] : [];
    this.#write('create', { ...defaultCr, metadata: { ...defaultCr.metadata, finalizers } });
    this.#record(madeDefaultCr(this.manifest, step.at));
  }

  async #remove() {
    const observed = await attempt(async () => ({
      usage: await findUsage(footprintOf(this.manifest), this.#reader),
      remaining: inventoryOf(this.manifest).flatMap((ref) => this.objects.get(refKey(ref)) ?? []),
    }));
    const step = nextRemovalStep(this.manifest, observed);
    if (step.do === 'record') this.#record(step.progress);
    for (const object of step.objects ?? []) this.#write('delete', this.objects.get(objectKey(object)));
    if (step.do !== 'finish') return;
    this.#spend();
    this.manifest = undefined;
  }
}
