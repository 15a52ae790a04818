import { describeObject } from '../api/describe.ts';
import { objectKey } from '../api/object.ts';
import { uniqueBy } from '../base/collections.ts';
import { InputError } from '../problems/errors.ts';
import { severityOf } from '../rules/judge.ts';
import { type Difference, difference } from './changes.ts';
import { type Document, placeIn } from './documents.ts';
import type { CheckOptions } from './options.ts';
import { judgeOwn } from './own-contracts.ts';
import { passedOverNotes } from './passed-over.ts';
import {
  byPlace,
  INPUT_RULE,
  type Located,
  NOT_INSPECTED,
  type Result,
  SCHEMA_RULE,
  unreadableResult,
} from './result.ts';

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

/** No contract can see what was left out of the object, so it is reported here in the name of one. */
function droppedFindings({ written }: Difference, { contracts }: CheckOptions): Located[] {
  const contract = contracts.find(({ id }) => id === 'ignored-field');
  if (!contract) return [];
  return written.flatMap(({ document }) =>
    (document.dropped ?? []).map(({ message, remedy, path }) => ({
      ...placeIn(document, path),
      id: contract.id,
      severity: severityOf(contract),
      message: `${describeObject(document.object)}: ${message}`,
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

function nothingToCheck({ head }: CheckOptions): InputError {
  const notes = passedOverNotes(head.passedOver).map((note) => ` It ${note}`);
  const remedy =
    head.documents.length > 0
      ? 'Other objects are judged only as a change, so add --base, or check the paths.'
      : 'Check the paths.';
  return new InputError(
    `there is nothing to check: no Kyma, ModuleTemplate, ModuleReleaseMeta, monitor, OpenSLO object or AdmissionReview was found. ${remedy}${notes.join('')}`,
  );
}

/** Rejects where there is nothing to check: a pipeline that passes on a wrong path guards nothing. */
export async function check(options: CheckOptions): Promise<Result> {
  const { contracts, head, base, inspector, operators } = options;
  const contractRules = contracts
    .filter(({ addOn }) => addOn !== 'protect')
    .map(({ id, summary }) => ({ id, summary }));
  const all = [
    INPUT_RULE,
    SCHEMA_RULE,
    ...contractRules,
    ...(inspector?.rules ?? []),
    ...(operators?.rules ?? []),
  ];
  const rules = uniqueBy(all, ({ id }) => id);
  if (head.unreadable.length > 0) return unreadableResult(rules, head.unreadable);

  const changed = difference(head.documents, base?.documents, options.live !== undefined);
  const own = await judgeOwn(options, changed);
  // Any object may be one that an operator needs, or that needs an operator.
  const objects = operators
    ? head.documents.length + changed.deleted.length + head.reviews.length
    : (own?.objects ?? 0);
  if (objects === 0) throw nothingToCheck(options);

  const [ofOwn, ofAny] = [own ?? NOT_INSPECTED, (await operators?.inspect(changed)) ?? NOT_INSPECTED];
  // A module is an operator too, and one verdict on it is enough.
  const isSaid = (found: Located): boolean =>
    ofOwn.findings.some((other) => other.id === found.id && byPlace(other, found) === 0);
  const parts = [ofOwn, { ...ofAny, findings: ofAny.findings.filter((found) => !isSaid(found)) }];
  const findings = [
    ...schemaFindings(changed),
    ...droppedFindings(changed, options),
    ...parts.flatMap((part) => part.findings),
  ];
  return {
    rules,
    findings: uniqueBy(findings, (finding) => JSON.stringify(finding)).toSorted(byPlace),
    skipped: uniqueBy(
      parts.flatMap(({ skipped }) => skipped),
      ({ id, reason }) => `${id} ${reason}`,
    ),
    notes: [
      ...duplicateNotes(head.documents),
      ...passedOverNotes(head.passedOver),
      ...parts.flatMap(({ notes }) => notes),
    ],
    objects,
  };
}
