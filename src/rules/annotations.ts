// The annotations of Modwarden's own kinds that look like settings, and that nothing reads.
import { distance } from 'fastest-levenshtein';
import { describeObject } from '../api/describe.ts';
import { ANNOTATION, LABEL, SERIES_LABEL_PREFIX, SLO_ANNOTATION } from '../api/names.ts';
import { kindOf, type KubeObject } from '../api/object.ts';
import { kindsOf, ownKind } from '../api/own-kinds.ts';
import { nearest } from '../text/nearest.ts';
import { oneLine } from '../text/wording.ts';
import type { Finding } from './contract.ts';

// Any object may be guarded, or be shipped by a module.
const ON_ANY_KIND: readonly string[] = [
  ANNOTATION.allowDeletion,
  ANNOTATION.keep,
  ANNOTATION.createOnce,
  ANNOTATION.adopt,
  ANNOTATION.retainedFrom,
];

const BY_KIND: Record<string, readonly string[]> = {
  ModuleTemplate: [
    ANNOTATION.manifestDigest,
    ANNOTATION.managerFinalizer,
    ANNOTATION.targetNamespace,
    ANNOTATION.secretRef,
    ANNOTATION.allowReplace,
    ANNOTATION.migrateStorage,
    ANNOTATION.operatorMade,
    ANNOTATION.operatorMadeObjects,
    ANNOTATION.requires,
    ANNOTATION.renderedFrom,
  ],
  ModuleReleaseMeta: [ANNOTATION.approved],
  Manifest: [ANNOTATION.forceRemoval, ANNOTATION.record],
  SLO: [...Object.values(SLO_ANNOTATION), ANNOTATION.pollNow],
  Datasource: [ANNOTATION.pollNow],
  ...Object.fromEntries(kindsOf('monitors').map(({ resource }) => [resource.kind, [ANNOTATION.pollNow]])),
};

const ALL = [...new Set([...ON_ANY_KIND, ...Object.values(BY_KIND).flat()])];
export const OWN_LABELS: readonly string[] = [LABEL.probe, LABEL.defaultCr];

export function annotationsReadOn(kind: string): string[] {
  return [...(BY_KIND[kind] ?? []), ...ON_ANY_KIND];
}

function split(key: string): [prefix: string, name: string] {
  const at = key.indexOf('/');
  return [key.slice(0, Math.max(0, at)).toLowerCase(), key.slice(at + 1)];
}

function isNearOurPrefix(prefix: string): boolean {
  return (
    /^(modwarden|osko)(\.\w+)?$/.test(prefix) ||
    distance(prefix, 'modwarden.dev') <= 2 ||
    distance(prefix, 'osko.dev') <= 1
  );
}

function isNearSeriesLabel(key: string): boolean {
  return distance(`${split(key)[0]}/`, SERIES_LABEL_PREFIX) <= 2;
}

function meantBy(key: string, known: readonly string[]): string | undefined {
  const name = nearest(
    split(key)[1],
    known.map((other) => split(other)[1]),
  );
  return known.find((other) => split(other)[1] === name);
}

function annotationRemedy(key: string, kind: string): string | undefined {
  const [[prefix, name], read] = [split(key), annotationsReadOn(kind)];
  if (read.includes(key)) return undefined;
  if (kind === 'SLO' && isNearSeriesLabel(key)) return `Make it the label ${SERIES_LABEL_PREFIX}${name}.`;
  const unprefixed = prefix === '' && BY_KIND[kind]?.find((known) => split(known)[1] === name);
  if (unprefixed) return `Name it ${unprefixed}.`;
  if (!isNearOurPrefix(prefix)) return undefined;
  const meant = ALL.includes(key) ? key : (meantBy(key, read) ?? meantBy(key, ALL));
  if (meant === undefined) return 'Correct its name, or take it off.';
  if (read.includes(meant)) return `Name it ${meant}.`;
  const [reader] = Object.keys(BY_KIND).filter((other) => BY_KIND[other]?.includes(meant));
  return `Put ${meant === key ? 'it' : meant} on the ${reader}.`;
}

function labelRemedy(key: string, kind: string): string | undefined {
  if (isNearSeriesLabel(key) && kind === 'SLO')
    return key.startsWith(SERIES_LABEL_PREFIX)
      ? undefined
      : `Name it ${SERIES_LABEL_PREFIX}${split(key)[1]}.`;
  const isCandidate = isNearOurPrefix(split(key)[0]) && !OWN_LABELS.includes(key);
  const meant = isCandidate ? meantBy(key, annotationsReadOn(kind)) : undefined;
  return meant && `Make it the annotation ${meant}.`;
}

/** Nothing for an object of any other kind than ours. */
export function unknownAnnotations(object: KubeObject): Finding[] {
  const { kind, metadata } = object;
  if (!ownKind(kindOf(object))) return [];
  const places = [
    ['annotations', 'annotation', annotationRemedy],
    ['labels', 'label', labelRemedy],
  ] as const;
  return places.flatMap(([field, noun, remedyFor]) =>
    Object.keys(metadata[field] ?? {}).flatMap((key) => {
      const remedy = remedyFor(key, kind);
      if (remedy === undefined) return [];
      const message = `${describeObject(object)} has the ${noun} ${oneLine(key, 320)}, which nothing reads there.`;
      return [{ message, remedy, path: ['metadata', field, key] }];
    }),
  );
}
