// The real reconcilers and the real `plan` on the API in memory, as a stage for data-trial.ts.
import assert from 'node:assert/strict';
import { setImmediate as tick } from 'node:timers/promises';
import { KYMAS, MANIFESTS, NAMESPACES } from '../../src/api/resources.ts';
import { digestOf } from '../../src/base/hash.ts';
import { Cluster } from '../../src/kube/cluster.ts';
import { KymaReconciler } from '../../src/modules/kyma/reconciler.ts';
import { SeenEntries } from '../../src/modules/kyma/seen-entries.ts';
import { ManifestReconciler } from '../../src/modules/manifest/reconciler.ts';
import { lifecycleReader } from '../../src/modules/reader.ts';
import { offerOf } from '../../src/plan/candidate.ts';
import { planRemoval } from '../../src/plan/removal.ts';
import { planUpgrade } from '../../src/plan/upgrade.ts';
import { MemoryApi } from './memory-api.ts';
import { HOME, kyma, namespace, releaseMeta, template } from './objects.ts';

export class MemoryStage {
  client = new MemoryApi();
  cluster = Object.assign(new Cluster(this.client), { watches: { follow() {}, current() {} } });
  #published = new Map();
  #templates = new Map();
  #metas = new Map();
  #reconcilers;

  #catalogue = {
    metas: [],
    releaseMeta: (name) => this.#metas.get(name),
    template: (name) => this.#templates.get(name),
  };

  #fetcher = {
    fetch: async ({ link }) => this.#published.get(link),
    stored: async (digest) => [...this.#published.values()].find((raw) => raw.digest === digest).objects,
    keep: async (_bytes, refer) => refer(),
  };

  async start() {
    for (const name of [HOME, 'kyma-system']) await this.client.create(NAMESPACES, namespace(name));
    await this.restart(async () => {});
    return this;
  }

  stop() {
    this.#reconcilers?.manifest.stop();
  }

  #all(kind) {
    return structuredClone([...this.client.objects.values()].filter((object) => object.kind === kind));
  }

  /** Runs `meanwhile` with Modwarden stopped. */
  async restart(meanwhile) {
    this.stop();
    await meanwhile();
    const lifecycle = {
      client: this.client,
      namespace: HOME,
      catalogue: this.#catalogue,
      live: lifecycleReader(this.client, HOME),
      kymas: { list: () => this.#all('Kyma'), absorb() {} },
      manifests: { get() {}, absorb() {} },
      releaseMetas: { list: () => [], absorb() {} },
      kyma: () => this.#all('Kyma')[0],
      allManifests: () => this.#all('Manifest'),
      whatIsBeingDeleted: async () => undefined,
    };
    const shared = { lifecycle, recordEvent: async () => {} };
    this.#reconcilers = {
      kyma: new KymaReconciler({ ...shared, entries: new SeenEntries() }),
      manifest: new ManifestReconciler({
        ...shared,
        cluster: this.cluster,
        fetcher: this.#fetcher,
        wake() {},
      }),
    };
  }

  async publish(name, version, objects, spec) {
    const [link, bytes] = [`https://example.com/${name}-${version}`, Buffer.from(JSON.stringify(objects))];
    this.#published.set(link, { digest: digestOf(bytes), bytes, objects: JSON.parse(bytes.toString()) });
    this.#templates.set(`${name}-${version}`, template(name, version, link, spec));
    if (!this.#metas.has(name)) this.#metas.set(name, releaseMeta(name, { regular: version }));
  }

  async list(entries) {
    const [old] = this.#all('Kyma');
    const { spec } = kyma(entries);
    await (old ? this.client.update(KYMAS, { ...old, spec }) : this.client.create(KYMAS, kyma(entries)));
  }

  async settle() {
    // A download ends between two passes, so one quiet pass is not enough.
    for (let [passes, quiet] = [0, 0]; quiet < 2; passes++) {
      assert.ok(passes < 80, `it comes to rest: ${JSON.stringify(this.#all('Kyma')[0]?.status?.modules)}`);
      const { version } = this.client;
      await this.#reconcilers.kyma.reconcile('default');
      const names = (await this.client.list(MANIFESTS)).items.map(({ metadata }) => metadata.name);
      for (const name of new Set([...names, ...this.#reconcilers.manifest.known()]))
        await this.#reconcilers.manifest.reconcile(name);
      for (const { spec } of this.#all('CustomResourceDefinition')) this.cluster.discovery.forget(spec.group);
      await tick();
      quiet = version === this.client.version ? quiet + 1 : 0;
    }
  }

  async plan(module, version) {
    const [cluster, manifests] = [new Cluster(this.client), this.#all('Manifest')];
    const setting = {
      kyma: this.#all('Kyma')[0],
      manifests,
      namespace: HOME,
      home: this.client,
      cluster,
      write: (words) => words.join(' '),
    };
    if (version === undefined) return planRemoval(setting, { module });
    const offer = offerOf(setting, this.#catalogue, { module, version });
    return planUpgrade(setting, offer, await this.#fetcher.fetch(offer.release), this.#fetcher);
  }
}
