// `diff`: the preflight of two files, with each finding at its line.
import { MODULE_NAMESPACE } from '../api/names.ts';
import { kindOf, type ObjectRef, sameKind } from '../api/object.ts';
import { locateRawManifest, type PlacedObject } from '../yaml/raw-manifest.ts';
import { unreadableFinding } from './documents.ts';
import type { InputFile } from './files.ts';
import { byPlace, INPUT_RULE, type Located, type Result, unreadableResult } from './result.ts';
import { compareManifests, UPGRADE_RULES, type UpgradeOptions } from './upgrade.ts';

// Of two documents for one object, it is the later that counts.
function sourceOf(ref: ObjectRef, all: readonly PlacedObject[]): PlacedObject | undefined {
  return all.findLast(({ object }) => {
    const inPlace = ref.namespace === '' || ref.namespace === (object.metadata.namespace || MODULE_NAMESPACE);
    return object.metadata.name === ref.name && inPlace && sameKind(kindOf(object), ref);
  });
}

export async function diff(oldFile: InputFile, newFile: InputFile, options: UpgradeOptions): Promise<Result> {
  const rules = [INPUT_RULE, ...UPGRADE_RULES];
  const unreadable: Located[] = [];
  const read = ({ name, bytes }: InputFile): { file: string; all: PlacedObject[] } => {
    try {
      return { file: name, all: locateRawManifest(bytes) };
    } catch (error) {
      unreadable.push(unreadableFinding(name, error));
      return { file: name, all: [] };
    }
  };
  const sides = { old: read(oldFile), new: read(newFile) };
  if (unreadable.length > 0) return unreadableResult(rules, unreadable);

  const [before = [], after = []] = [sides.old, sides.new].map(({ all }) => all.map(({ object }) => object));
  const { changes, findings } = await compareManifests(before, after, options);
  const located = findings.map(({ id, severity, message, remedy, target, side, path }): Located => {
    const { file, all } = sides[side];
    const position = sourceOf(target.ref, all)?.locate(path) ?? { line: 1, column: 1 };
    return { file, ...position, id, severity, message, remedy };
  });
  // What holds the upgrade comes last, where a reader of a long report looks first.
  const sorted = located.toSorted(
    (a, b) => Number(a.severity === 'deny') - Number(b.severity === 'deny') || byPlace(a, b),
  );
  return { rules, findings: sorted, skipped: [], notes: [], objects: after.length, changes };
}
