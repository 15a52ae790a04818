// A fleet in memory. The real planner, gates and records run for each runtime, and a few lines stand for its Manifest reconciler.
import { planModules } from '../../src/modules/kyma/decide/plan.ts';
import { rolloutRecords } from '../../src/modules/kyma/decide/rollout-record.ts';
import { kymaStatus, summariseModule, unreachableStatus } from '../../src/modules/kyma/decide/status.ts';
import { targetRelease } from '../../src/modules/manifest/decide/downgrade.ts';
import { reportedStatus } from '../../src/modules/manifest/decide/report.ts';
import { surveyRollouts } from '../../src/modules/rollout/decide/survey.ts';
import { sameJson } from '../../src/base/json.ts';
import { kyma, mandatoryMeta, releaseMeta, template } from './objects.ts';

const REPORTS = {
  ready: [],
  starting: [{ reason: 'WaitingForManager', message: 'it starts' }],
  held: [{ reason: 'UpgradeHeld', message: 'it would lose data' }],
  broken: [{ reason: 'ManagerStalled', message: 'it crashes' }],
};

export class ModelFleet {
  now = 1_000_000;
  /** By name. Each has its `kyma`, its `manifest`, and for each version since when it has been `ready`. */
  runtimes = new Map();
  withdrawn = [];
  approved = [];
  version = '1.0.0';
  templateFields = {};

  constructor(rollout, { mandatory = false } = {}) {
    Object.assign(this, { rollout, mandatory });
  }

  add(name, tier) {
    const object = kyma(this.mandatory ? [] : ['op'], { name });
    const metadata = { ...object.metadata, uid: name, generation: 1, labels: { tier } };
    this.runtimes.set(name, { name, kyma: { ...object, metadata }, ready: new Map(), begun: new Set() });
    return this.runtimes.get(name);
  }

  relabel(runtime, labels) {
    runtime.kyma = { ...runtime.kyma, metadata: { ...runtime.kyma.metadata, labels } };
  }

  setEntry(runtime, entry) {
    runtime.kyma = {
      ...runtime.kyma,
      spec: { channel: 'regular', modules: entry ? [{ name: 'op', ...entry }] : [] },
    };
  }

  lose(runtime) {
    runtime.isLost = true;
    runtime.kyma = { ...runtime.kyma, status: unreachableStatus(runtime.kyma, 'gone', new Date(this.now)) };
  }

  /** What a shard's caches hold at this moment. */
  view() {
    const { metadata, spec, ...rest } = this.mandatory
      ? mandatoryMeta('op', this.version)
      : releaseMeta('op', { regular: this.version });
    const meta = {
      ...rest,
      metadata: { ...metadata, annotations: { 'modwarden.dev/approved': this.approved.join() } },
      spec: { ...spec, rollout: this.rollout, withdrawn: this.withdrawn },
    };
    return { meta, kymas: [...this.runtimes.values()].map((runtime) => runtime.kyma) };
  }

  survey({ meta, kymas } = this.view()) {
    return surveyRollouts(meta, kymas, this.now);
  }

  /** One pass of the Kyma reconciler. With `crashes`, the Manifest is written and the status is not. Gives the version that it began. */
  reconcile(runtime, view = this.view(), { crashes = false } = {}) {
    if (runtime.isLost) return undefined;
    const catalogue = {
      releaseMeta: () => view.meta,
      template: (name) =>
        template('op', name.slice('op-'.length), 'https://example.com/op.yaml', this.templateFields),
    };
    const turnOf = (_meta, target) => {
      if (view.surveyedAt !== this.now)
        Object.assign(view, { surveyedAt: this.now, turns: this.survey(view).turns });
      const turn = view.turns.get(runtime.name);
      return turn?.target === target ? turn : { target, wait: { for: 'survey' } };
    };
    const { manifest: old, kyma: before } = runtime;
    const inputs = { turnOf, window: runtime.window, mandatory: new Set(this.mandatory ? ['op'] : []) };
    const [plan] = planModules(before, old ? [old] : [], catalogue, inputs);
    const { desired } = plan;
    if (desired && !sameJson(desired.spec, old?.spec))
      runtime.manifest = {
        ...desired,
        metadata: { ...desired.metadata, generation: (old?.metadata.generation ?? 0) + 1 },
      };
    const [outcome, now] = [{ ...plan, current: runtime.manifest }, new Date(this.now)];
    const status = {
      ...kymaStatus(before, [summariseModule(outcome)], [], now),
      rollouts: rolloutRecords(before, [outcome], now),
    };
    if (!crashes && !sameJson(status, before.status)) runtime.kyma = { ...before, status };
    const version = runtime.manifest?.spec.version;
    runtime.begun.add(version);
    return version === old?.spec.version ? undefined : version;
  }

  /** The Manifest reconciler installs what the spec asks for, and finds the manager in this health. */
  run(runtime, health = 'ready') {
    const { manifest, isLost, ready } = runtime;
    if (!manifest || isLost) return;
    const target = { ...targetRelease(manifest), digest: 'sha256:0', complete: true };
    const installed = health === 'held' ? manifest.status.installed : target;
    const next = { ...manifest, status: { ...manifest.status, installed } };
    const lastReadyVersion = health === 'ready' ? installed.version : manifest.status?.lastReadyVersion;
    runtime.manifest = {
      ...next,
      status: {
        ...next.status,
        ...reportedStatus(next, REPORTS[health], new Date(this.now)),
        lastReadyVersion,
      },
    };
    if (health === 'ready' && !ready.has(installed.version)) ready.set(installed.version, this.now);
  }

  /** Everyone works until nothing is left to do but wait. */
  settle(healthOf = (_runtime) => 'ready') {
    for (let before; !sameJson(before, this.view().kymas);) {
      before = this.view().kymas;
      for (const runtime of this.runtimes.values()) {
        this.reconcile(runtime);
        this.run(runtime, healthOf(runtime));
        this.reconcile(runtime);
      }
    }
  }

  versions() {
    return Object.fromEntries(
      [...this.runtimes].map(([name, { manifest }]) => [name, manifest?.status?.installed.version]),
    );
  }
}
