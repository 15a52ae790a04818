// Puts a change to the contracts for Modwarden's own kinds, and for the objects of its modules.
import type { Kyma } from '../api/kinds.ts';
import { kindKey, kindOf, type KubeObject, objectKey, refKey, sameKind } from '../api/object.ts';
import { ownKind } from '../api/own-kinds.ts';
import { KYMAS } from '../api/resources.ts';
import { memoizeByObject } from '../base/memoize.ts';
import { footprintOf } from '../modules/manifest/decide/footprint.ts';
import { forCluster } from '../problems/command.ts';
import { remedyText } from '../problems/problem.ts';
import type { Change, Contract, Operation } from '../rules/contract.ts';
import { judgeWith } from '../rules/judge.ts';
import { isTriggered, seesAny, type WebhookRule, webhookRulesOf } from '../rules/triggers.ts';
import {
  couldBeLive,
  type Difference,
  type SkippedWrite,
  type Write,
  writeOfReview,
  writesOf,
} from './changes.ts';
import { type Contents, type Document, placeIn } from './documents.ts';
import { FileState } from './file-state.ts';
import { type CheckState, fileView, MissingState, SKIP_REASONS } from './file-view.ts';
import { liveObjects, memoizedView } from './live-objects.ts';
import type { CatalogueView, ChangeSet, CheckOptions } from './options.ts';
import { presumedManifests } from './presumed.ts';
import { type Inspection, type Located, NOT_INSPECTED } from './result.ts';

function validObjects(documents: readonly Document[]): KubeObject[] {
  return documents.filter(({ schemaErrors }) => schemaErrors.length === 0).map(({ object }) => object);
}

function stateOf(options: CheckOptions, { deleted }: Difference): CheckState {
  const { settings, head, base, live } = options;
  // A captured review happened in a cluster that the other files describe, and that held its old object.
  const reviewed = head.reviews.flatMap(({ change }) => change.oldObject ?? []);
  const state = new FileState([...reviewed, ...validObjects(head.documents)], settings.namespace);
  const earlier = base
    ? base.documents.filter(couldBeLive).map(({ object }) => object)
    : validObjects(head.reviews.length > 0 ? head.documents : []);
  const before = new FileState([...earlier, ...reviewed], settings.namespace);
  const invalid = head.documents.filter(({ schemaErrors }) => schemaErrors.length > 0);
  return {
    settings,
    state,
    before,
    deleted: new Set(deleted.map(({ object }) => objectKey(object))),
    invalid: new Set(invalid.map(({ object }) => objectKey(object))),
    hasCatalogue: state.hasCatalogue || before.hasCatalogue,
    presumed: presumedManifests(before),
    live: live && memoizedView(live),
  };
}

/** `sample` is the first change that triggers the same contracts, so that each is asked once about thousands. */
interface SortedWrite {
  write: Write;
  sample: Change;
}

function withSamples(writes: readonly Write[]): SortedWrite[] {
  const samples = new Map<string, Change>();
  return writes.map((write) => {
    const { ref, operation } = write.change;
    const key = `${operation} ${kindKey(ref)} ${ref.namespace}`;
    const sample = samples.get(key) ?? write.change;
    samples.set(key, sample);
    return { write, sample };
  });
}

async function runContract(
  contract: Contract,
  writes: readonly SortedWrite[],
  known: CheckState,
): Promise<{ findings: Located[]; skip?: string }> {
  const isKyma = ({ change }: Write): boolean => sameKind(change.ref, KYMAS);
  const created = writes.filter(({ write }) => isKyma(write) && write.change.operation === 'CREATE');
  const createdLater = new Set(created.map(({ write }) => refKey(write.change.ref)));
  let missing: string | undefined;
  const noteMissing = (what: string): void => {
    if (!(contract.needsOnlyVersions && what === SKIP_REASONS.installed && known.presumed.length > 0))
      missing ??= what;
  };
  const isCreatedLater = (kyma: Kyma): boolean =>
    createdLater.has(objectKey(kyma)) && kyma.metadata.uid === undefined;
  const view = fileView(known, noteMissing, isCreatedLater);

  const findings: Located[] = [];
  let skip: string | undefined;
  const sees = memoizeByObject((sample: Change) => isTriggered(contract, sample, view));
  for (const { write, sample } of writes) {
    if (isKyma(write)) createdLater.delete(refKey(write.change.ref));
    if (!sees(sample)) continue;
    missing = undefined;
    const verdicts = await judgeWith(contract, write.change, view).catch((error: unknown) => {
      if (!(error instanceof MissingState)) throw error;
      missing = error.message;
      return [];
    });
    // A finding from part of the state stands. No finding from part of the state is not a pass.
    if (verdicts.length === 0) skip ??= missing;
    for (const verdict of verdicts) {
      const { id, severity, message, path } = verdict;
      findings.push({ ...placeIn(write, path), id, severity, message, remedy: remedyText(verdict) });
    }
  }
  return { findings, skip };
}

// The change may be the one that mends the file, so this fails nothing.
function unreadableBase(base: Contents | undefined): SkippedWrite[] {
  const operations = ['UPDATE', 'DELETE'] as const;
  return (base?.unreadable ?? []).map(({ file, line }) => ({
    operations,
    reason: `the base cannot be read at ${file}:${line}`,
  }));
}

function wouldSee(contract: Contract, rules: readonly WebhookRule[], write: SkippedWrite): boolean {
  const { kind, operations } = write;
  if (!seesAny(contract, operations)) return false;
  return !kind || rules.some(({ on }) => typeof on !== 'string' && sameKind(on, kind));
}

/** The operations that the input can show. A contract that sees none of them has not been tried. */
function visibleOperations({ head, base, live }: CheckOptions): Operation[] {
  const reviewed = head.reviews.map(({ change }) => change.operation);
  if (base) return ['CREATE', 'UPDATE', 'DELETE', ...reviewed];
  return live ? ['CREATE', 'UPDATE', ...reviewed] : ['CREATE', ...reviewed];
}

async function changeSetOf(writes: readonly Write[], known: CheckState, base?: Contents): Promise<ChangeSet> {
  const { before, live, settings } = known;
  const later = fileView(known);
  // What the earlier state does not have is taken to be unchanged.
  const earlier: CatalogueView = {
    kymas: async () => (await live?.kymas()) ?? before.kymas,
    releaseMeta: async (name) =>
      (await live?.releaseMeta(name)) ?? before.releaseMeta(name) ?? later.releaseMeta(name),
    template: async (name) => (await live?.template(name)) ?? before.template(name) ?? later.template(name),
  };
  return {
    writes: writes.filter(({ change }) => change.ref.namespace === settings.namespace),
    earlier,
    later,
    installed: (await live?.manifests()) ?? [],
    hasEarlier: Boolean(base ?? live),
    hasCluster: live !== undefined,
  };
}

/** Undefined where the files hold nothing that those contracts judge. */
export async function judgeOwn(
  options: CheckOptions,
  changed: Difference,
): Promise<(Inspection & { objects: number }) | undefined> {
  const { contracts, head, base, inspector } = options;
  const known = stateOf(options, changed);
  const live = known.live && (await liveObjects(known.live, contracts));
  const counts = ({ ours, object }: Document): boolean => ours || (live?.judges(kindOf(object)) ?? false);
  const documents = [...head.documents, ...changed.deleted];
  const objects = documents.filter(counts).length + head.reviews.length;
  if (objects === 0) return undefined;

  const all = [...(await writesOf(changed, live)), ...head.reviews.map(writeOfReview)];
  const writes = all.filter((write) => 'change' in write);
  const gaps = [...all.filter((write) => 'reason' in write), ...unreadableBase(base)];
  const visible = visibleOperations(options);
  const manifests = (await known.live?.manifests()) ?? [...known.state.manifests, ...known.presumed];
  const inspected = (await inspector?.inspect(await changeSetOf(writes, known, base))) ?? NOT_INSPECTED;
  const [findings, skipped] = [[...inspected.findings], [...inspected.skipped]];
  // An add-on's contracts judge only its own kinds, so without those they do not count as skipped.
  const reviewed = head.reviews.map(({ change }) => change.ref);
  const kinds = [...documents.map(({ object }) => kindOf(object)), ...reviewed];
  const present = new Set(kinds.map((kind) => ownKind(kind)?.component));
  const sorted = withSamples(writes);
  for (const contract of contracts.filter(({ addOn }) => !addOn || present.has(addOn))) {
    const outcome = await runContract(contract, sorted, known);
    const sent = webhookRulesOf(contract, manifests.map(footprintOf), options.settings);
    const missed = gaps.find((gap) => wouldSee(contract, sent, gap));
    const reason = seesAny(contract, visible) ? (missed?.reason ?? outcome.skip) : SKIP_REASONS.base;
    if (reason !== undefined) skipped.push({ id: contract.id, reason });
    for (const finding of outcome.findings)
      findings.push({ ...finding, remedy: forCluster(finding.remedy, options.choice) });
  }
  return { findings, skipped, notes: inspected.notes, objects };
}
