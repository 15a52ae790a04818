import { describeObject } from '../api/describe.ts';
import type { Kyma, Manifest } from '../api/kinds.ts';
import { kindOf, type KubeObject, objectKey, refKey, sameKind } from '../api/object.ts';
import { ownKind } from '../api/own-kinds.ts';
import { KYMAS } from '../api/resources.ts';
import { uniqueBy } from '../base/collections.ts';
import { footprintOf } from '../modules/manifest/decide/footprint.ts';
import { type ClusterChoice, forCluster } from '../problems/command.ts';
import { InputError } from '../problems/errors.ts';
import { remedyText } from '../problems/problem.ts';
import type { ClusterView, Contract, LifecycleView, Operation, Settings } from '../rules/contract.ts';
import { judgeWith } from '../rules/judge.ts';
import { isTriggered, seesAny, type WebhookRule, webhookRulesOf } from '../rules/triggers.ts';
import {
  couldBeLive,
  type Difference,
  difference,
  type SkippedWrite,
  type Write,
  writeOfReview,
  writesOf,
} from './changes.ts';
import { type Contents, type Document, placeIn } from './documents.ts';
import { FileState } from './file-state.ts';
import { type CheckState, fileView, MissingState, SKIP_REASONS } from './file-view.ts';
import { liveObjects, memoizedView } from './live-objects.ts';
import { presumedManifests } from './presumed.ts';
import {
  byPlace,
  INPUT_RULE,
  type Located,
  type Result,
  type Rule,
  SCHEMA_RULE,
  type Skip,
  unreadableResult,
} from './result.ts';

type CatalogueView = Pick<LifecycleView, 'kymas' | 'releaseMeta' | 'template'>;

/** A change as a whole: its writes in Modwarden's namespace, and the catalogue before and after them. */
export interface ChangeSet {
  writes: readonly Write[];
  earlier: CatalogueView;
  later: CatalogueView;
  /** The cluster's Manifests. */
  installed: readonly Manifest[];
  hasEarlier: boolean;
  hasCluster: boolean;
}

export type Inspection = Pick<Result, 'findings' | 'skipped' | 'notes'>;

const NOT_INSPECTED: Inspection = { findings: [], skipped: [], notes: [] };

/** Rules that are not contracts, because they take longer than admission could wait. */
export interface Inspector {
  rules: Rule[];
  inspect(changes: ChangeSet): Promise<Inspection>;
}

export interface CheckOptions {
  contracts: readonly Contract[];
  settings: Settings;
  head: Contents;
  base?: Contents;
  live?: ClusterView;
  inspector?: Inspector;
  /** The flags that chose the live cluster. */
  choice?: ClusterChoice;
}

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

async function runContract(
  contract: Contract,
  writes: readonly Write[],
  known: CheckState,
): Promise<{ findings: Located[]; skip?: string }> {
  const isKyma = ({ change }: Write): boolean => sameKind(change.ref, KYMAS);
  const created = writes.filter((write) => isKyma(write) && write.change.operation === 'CREATE');
  const createdLater = new Set(created.map(({ change }) => refKey(change.ref)));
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
  for (const write of writes) {
    if (isKyma(write)) createdLater.delete(refKey(write.change.ref));
    if (!isTriggered(contract, write.change, view)) continue;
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

function schemaFindings({ written }: Difference): Located[] {
  return written.flatMap(({ document }) =>
    document.schemaErrors.map(({ message, remedy, path }) => ({
      ...placeIn(document, path),
      id: SCHEMA_RULE.id,
      severity: 'deny' as const,
      message: `${describeObject(document.object).trim()}: ${message}`,
      remedy,
    })),
  );
}

function duplicateNotes(documents: readonly Document[]): string[] {
  const firstFiles = new Map<string, string>();
  const notes: string[] = [];
  for (const { object, file } of documents.filter(({ ours }) => ours)) {
    const first = firstFiles.get(objectKey(object));
    const fact = `${describeObject(object)} is in ${first} and again in ${file}`;
    if (first === undefined) firstFiles.set(objectKey(object), file);
    else notes.push(`${fact}; the one in ${file} counts. Keep only one.`);
  }
  return notes;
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

/** Rejects where there is nothing to check: a pipeline that passes on a wrong path guards nothing. */
export async function check(options: CheckOptions): Promise<Result> {
  const { contracts, head, base, inspector } = options;
  const contractRules = contracts.map(({ id, summary }) => ({ id, summary }));
  const rules = [INPUT_RULE, SCHEMA_RULE, ...contractRules, ...(inspector?.rules ?? [])];
  if (head.unreadable.length > 0) return unreadableResult(rules, head.unreadable);

  const changed = difference(head.documents, base?.documents, options.live !== undefined);
  const known = stateOf(options, changed);
  const live = known.live && (await liveObjects(known.live, contracts));
  const all = [...(await writesOf(changed, live)), ...head.reviews.map(writeOfReview)];
  const writes = all.filter((write) => 'change' in write);
  const gaps = [...all.filter((write) => 'reason' in write), ...unreadableBase(base)];
  const counts = ({ ours, object }: Document): boolean => ours || (live?.judges(kindOf(object)) ?? false);
  const documents = [...head.documents, ...changed.deleted];
  const objects = documents.filter(counts).length + head.reviews.length;
  if (objects === 0) {
    throw new InputError(
      'there is nothing to check: no Kyma, ModuleTemplate, ModuleReleaseMeta, monitor, OpenSLO v1 object or AdmissionReview was found. Check the paths.',
    );
  }

  const visible = visibleOperations(options);
  const manifests = (await known.live?.manifests()) ?? [...known.state.manifests, ...known.presumed];
  const inspected = (await inspector?.inspect(await changeSetOf(writes, known, base))) ?? NOT_INSPECTED;
  const findings = [...schemaFindings(changed), ...inspected.findings];
  const skipped: Skip[] = [...inspected.skipped];
  // An add-on's contracts judge only its own kinds, so without those they do not count as skipped.
  const reviewed = head.reviews.map(({ change }) => change.ref);
  const kinds = [...documents.map(({ object }) => kindOf(object)), ...reviewed];
  const present = new Set(kinds.map((kind) => ownKind(kind)?.component));
  for (const contract of contracts.filter(({ addOn }) => !addOn || present.has(addOn))) {
    const outcome = await runContract(contract, writes, known);
    const sent = webhookRulesOf(contract, manifests.map(footprintOf), options.settings);
    const missed = gaps.find((gap) => wouldSee(contract, sent, gap));
    const reason = seesAny(contract, visible) ? (missed?.reason ?? outcome.skip) : SKIP_REASONS.base;
    if (reason !== undefined) skipped.push({ id: contract.id, reason });
    for (const finding of outcome.findings)
      findings.push({ ...finding, remedy: forCluster(finding.remedy, options.choice) });
  }
  const distinct = uniqueBy(findings, (finding) => JSON.stringify(finding));
  const notes = [...duplicateNotes(head.documents), ...inspected.notes];
  return { rules, findings: distinct.toSorted(byPlace), skipped, notes, objects };
}
