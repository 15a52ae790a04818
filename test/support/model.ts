// A cluster in memory, for driving the pure lifecycle. It does what Kubernetes does with a deletion,
// including taking a CRD's objects along, and nothing to keep anyone safe.
import { union } from '../../src/api/inventory.ts';
import { inventoryOf, isRemoving, wantedRelease } from '../../src/api/manifest.ts';
import { LABEL } from '../../src/api/names.ts';
import { objectKey, refKey, refOf } from '../../src/api/object.ts';
import { sameJson } from '../../src/base/json.ts';
import { planModules } from '../../src/modules/kyma/decide/plan.ts';
import {
  madeDefaultCr,
  nextInstallStep,
  nextRemovalStep,
  repairScope,
} from '../../src/modules/manifest/decide/lifecycle.ts';
import { observeRemoval } from '../../src/modules/manifest/remove/observe.ts';
import { attempt } from '../../src/problems/errors.ts';
import { kyma, releaseMeta, template } from './objects.ts';

export class Crash extends Error {}

const entryOf = (object) => ({ ...refOf(object), version: 'v1' });

/** One module of the catalogue, with its entry in the Kyma and its Manifest. */
export class ModelModule {
  entry;
  manifest;
  patch = 0;

  /** `objects` gives those of a version, and `spec` is that of its templates. */
  constructor({ name, objects, spec, defaultCr, finalizer }) {
    Object.assign(this, { name, objects, spec, defaultCr, finalizer });
  }

  get version() {
    return `1.0.${this.patch}`;
  }
}

export class Model {
  objects = new Map();
  /** Every write that Modwarden made to the modules' cluster. */
  writes = [];
  failing = new Set();
  /** Modwarden crashes once it has made this many more writes, its own records included. */
  fuel = Infinity;
  #uids = 0;

  /** All custom kinds are in `group`. The observer is told the verb, the object, and for which module it is written. */
  constructor(group, modules, observer) {
    this.group = group;
    this.modules = modules;
    this.observer = observer;
  }

  get manifests() {
    return this.modules.flatMap(({ manifest }) => manifest ?? []);
  }

  ofKind(kind) {
    return [...this.objects.values()].filter((object) => object.kind === kind);
  }

  isServed(object) {
    return object.apiVersion !== `${this.group}/v1` || this.#crdOf(object.kind) !== undefined;
  }

  put(object, labels) {
    const old = this.objects.get(objectKey(object));
    const stored = {
      ...object,
      metadata: { uid: `uid-${++this.#uids}`, labels, ...object.metadata, ...old?.metadata },
    };
    this.objects.set(objectKey(object), stored);
    return stored;
  }

  remove(object) {
    if (object.metadata.finalizers?.length) object.metadata.deletionTimestamp = '2030-01-01T00:00:00Z';
    else this.objects.delete(objectKey(object));
  }

  /** One pass over the Kyma, and one over the Manifest of each of these modules. Gives whether anything was written. */
  async reconcile(modules = this.modules) {
    const before = JSON.stringify([this.manifests, this.writes.length]);
    this.#reconcileKyma();
    for (const module of modules.filter(({ manifest }) => manifest)) {
      const applied = this.#converge(module);
      await (isRemoving(module.manifest) ? this.#remove(module) : this.#install(module, applied));
      this.#report(module, applied);
    }
    return JSON.stringify([this.manifests, this.writes.length]) !== before;
  }

  #crdOf(kind) {
    return this.ofKind('CustomResourceDefinition').find(({ spec }) => spec.names.kind === kind);
  }

  #spend() {
    if (this.fuel-- <= 0) throw new Crash();
  }

  #write(module, verb, object) {
    this.#spend();
    this.observer(verb, object, module);
    this.writes.push(verb);
    if (verb !== 'delete') return this.put(object, { [LABEL.managedBy]: 'kyma' });
    for (const instance of object.spec?.names ? this.ofKind(object.spec.names.kind) : []) {
      this.observer('delete with its CRD', instance, module);
      this.objects.delete(objectKey(instance));
    }
    return this.remove(object);
  }

  #record(module, change) {
    this.#spend();
    module.manifest = { ...module.manifest, status: { ...module.manifest.status, ...change } };
  }

  #reconcileKyma() {
    const named = (name) => this.modules.find((module) => module.name === name);
    const catalogue = {
      releaseMeta: (name) => releaseMeta(name, { regular: named(name).version }),
      template: (fullName) => {
        const { name, version, spec } = named(fullName.split('-')[0]);
        return template(name, version, 'https://example.com/manifest.yaml', spec);
      },
    };
    const owner = kyma(this.modules.flatMap(({ entry }) => entry ?? []));
    owner.metadata.uid = 'kyma';
    for (const { name, desired } of planModules(owner, this.manifests, catalogue)) {
      if (sameJson(desired, named(name).manifest)) continue;
      this.#spend();
      this.observer('plan', desired, named(name));
      named(name).manifest = desired;
    }
  }

  #converge(module) {
    const scope = repairScope(module.manifest);
    if (scope === 'nothing') return false;
    const release = wantedRelease(module.manifest);
    const objects = module.objects(release.version);
    const canApply = (object) =>
      this.isServed(object) || objects.some(({ spec }) => spec?.names?.kind === object.kind);
    if (module.manifest.status?.installed?.version !== release.version) {
      // As the preflight would, for an object of another module's CRD.
      if (!objects.every(canApply)) return false;
      const synced = union(inventoryOf(module.manifest), objects.map(entryOf));
      this.#record(module, { installed: { ...release, digest: release.version }, synced });
    }
    for (const object of objects.filter(({ kind }) => scope === 'everything' || kind !== 'Extra')) {
      const live = this.objects.get(objectKey(object));
      if (canApply(object) && (!live || !sameJson(live.spec, object.spec)))
        this.#write(module, 'apply', object);
    }
    return true;
  }

  /** What a module that requires this one goes by. */
  #report(module, applied) {
    const { manifest } = module;
    if (!manifest?.status?.installed) return;
    const state = isRemoving(manifest) ? 'Deleting' : 'Ready';
    const installed = { ...manifest.status.installed, ...(applied && { complete: true }) };
    if (!sameJson([state, installed], [manifest.status.state, manifest.status.installed]))
      this.#record(module, { state, installed });
  }

  #reader = {
    list: async (kind) => {
      if (this.failing.has(kind.kind) && this.#crdOf(kind.kind)) throw new Error('forbidden');
      return structuredClone(this.ofKind(kind.kind));
    },
    get: async (ref) => structuredClone(this.objects.get(refKey(ref))),
    read: async (ref) => structuredClone(this.objects.get(refKey(ref))),
    listWhole: async (kind, trim) => structuredClone(this.ofKind(kind.kind)).map(trim),
    serves: async () => true,
    definedBy: async (name) => {
      const crd = this.ofKind('CustomResourceDefinition').find(({ metadata }) => metadata.name === name);
      return crd && { group: crd.spec.group, kind: crd.spec.names.kind };
    },
  };

  async #install(module, applied) {
    const { defaultCr, finalizer } = module;
    const place = defaultCr && entryOf(defaultCr);
    const value = { applied, managerAvailable: true, place, live: place && (await this.#reader.get(place)) };
    const step = nextInstallStep(module.manifest, { known: true, value });
    if (step.do === 'record') this.#record(module, step.progress);
    if (step.do !== 'create-default-cr') return;
    const finalizers = module.manifest.status.installed.managerFinalizer ? [finalizer] : [];
    this.#write(module, 'create', { ...defaultCr, metadata: { ...defaultCr.metadata, finalizers } });
    this.#record(module, madeDefaultCr(module.manifest, step.at));
  }

  async #remove(module) {
    const [{ manifest }, all] = [module, this.manifests];
    const observed = await attempt(() => observeRemoval(manifest, all, this.#reader));
    const step = nextRemovalStep(manifest, observed);
    if (step.do === 'record') this.#record(module, step.progress);
    for (const object of step.objects ?? [])
      this.#write(module, 'delete', this.objects.get(objectKey(object)));
    if (step.do !== 'finish') return;
    this.#spend();
    module.manifest = undefined;
  }
}
