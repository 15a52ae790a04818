// `diff`: the preflight of two manifests, with each finding at its line.
import { MODULE_NAMESPACE } from '../api/names.ts';
import { kindOf, type ObjectRef, sameKind } from '../api/object.ts';
import { InputError } from '../problems/errors.ts';
import { locateRawManifest, type PlacedObject } from '../yaml/raw-manifest.ts';
import { placeIn, unreadableFinding } from './documents.ts';
import type { InputFile } from './files.ts';
import { newRightsNotes } from './new-rights.ts';
import { isKustomization, passedOverNotes, sortFiles } from './passed-over.ts';
import { byPlace, INPUT_RULE, type Located, type Result, unreadableResult } from './result.ts';
import { UPGRADE_RULES, type UpgradeOptions } from './upgrade-rules.ts';
import { compareManifests } from './upgrade.ts';

/** A file, or the files of a folder. */
export interface Side {
  name: string;
  files: readonly InputFile[];
}

type FiledObject = PlacedObject & { file: string };

// Of two documents for one object, it is the later that counts.
function sourceOf(ref: ObjectRef, all: readonly FiledObject[]): FiledObject | undefined {
  return all.findLast(({ object }) => {
    const inPlace = ref.namespace === '' || ref.namespace === (object.metadata.namespace || MODULE_NAMESPACE);
    return object.metadata.name === ref.name && inPlace && sameKind(kindOf(object), ref);
  });
}

function readSide({ name, files }: Side): { all: FiledObject[]; unreadable: Located[]; notes: string[] } {
  const { read, ...passedOver } = sortFiles(files);
  const kustomizations = read.filter((file) => file.isFound && isKustomization(file.name));
  const manifests = read.filter((file) => !kustomizations.includes(file));
  const notes = [
    ...passedOverNotes(passedOver),
    ...kustomizations.map(
      (file) => `${file.name} is not rendered. To judge what it makes, give the output of kustomize build.`,
    ),
  ];
  const unreadable =
    manifests.length > 0
      ? []
      : [unreadableFinding(name, new InputError(`it holds no objects. ${notes.join(' ')}`.trim()))];
  const all = manifests.flatMap(({ name: file, bytes }) => {
    try {
      return locateRawManifest(bytes).map((placed) => ({ ...placed, file }));
    } catch (error) {
      unreadable.push(unreadableFinding(file, error));
      return [];
    }
  });
  return { all, unreadable, notes };
}

export async function diff(old: Side, now: Side, options: UpgradeOptions): Promise<Result> {
  const rules = [INPUT_RULE, ...UPGRADE_RULES];
  const sides = { old: readSide(old), new: readSide(now) };
  const unreadable = [...sides.old.unreadable, ...sides.new.unreadable];
  if (unreadable.length > 0) return unreadableResult(rules, unreadable);

  const [before = [], after = []] = [sides.old, sides.new].map(({ all }) => all.map(({ object }) => object));
  const { changes, findings } = await compareManifests(before, after, { ...options, anyInstaller: true });
  const located = findings.map(({ id, severity, message, remedy, target, side, path }): Located => {
    const source = sourceOf(target.ref, sides[side].all);
    const place = source
      ? placeIn(source, path)
      : { file: (side === 'old' ? old : now).name, line: 1, column: 1 };
    return { ...place, id, severity, message, remedy };
  });
  // What holds the upgrade comes last, where a reader of a long report looks first.
  const sorted = located.toSorted(
    (a, b) => Number(a.severity === 'deny') - Number(b.severity === 'deny') || byPlace(a, b),
  );
  const notes = [...sides.old.notes, ...sides.new.notes, ...newRightsNotes(before, after)];
  return { rules, findings: sorted, skipped: [], notes, objects: after.length, changes };
}
