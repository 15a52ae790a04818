// Points workloads at the images that an OCM component names, which may have been mirrored to another registry.
import { describeObject } from '../../api/describe.ts';
import {
  fieldAt,
  type FieldPath,
  kindKey,
  kindOf,
  listAt,
  type Unstructured,
  withField,
} from '../../api/object.ts';
import { InputError } from '../../problems/errors.ts';
import { firstFew } from '../../text/wording.ts';

const POD = ['spec', 'template', 'spec'];
const POD_SPECS = new Map([
  ['Deployment.apps', POD],
  ['StatefulSet.apps', POD],
  ['DaemonSet.apps', POD],
  ['Job.batch', POD],
  ['CronJob.batch', ['spec', 'jobTemplate', ...POD]],
]);

const REFERENCE = /^((?:[\w.-]+(?::\d+)?\/)?(?:[a-z0-9._-]+\/)*)([a-z0-9._-]+)(:[\w.-]+)?(@\w+:[0-9a-f]+)?$/;

interface Image {
  text: string;
  /** Host and folders, the innermost first. */
  place: string[];
  name: string;
  tag?: string;
  digest?: string;
}

function imageOf(text: unknown): Image | undefined {
  const [whole, place = '', name = '', tag, digest] =
    (typeof text === 'string' && text.length <= 512 && REFERENCE.exec(text)) || [];
  return whole === undefined
    ? undefined
    : { text: whole, place: place.split('/').slice(0, -1).toReversed(), name, tag, digest };
}

function likeness(image: Image, mirror: Image): number {
  if (image.digest !== undefined && image.digest === mirror.digest) return Infinity;
  const parting = image.place.findIndex((folder, index) => folder !== mirror.place[index]);
  return parting < 0 ? image.place.length : parting;
}

/** By name and tag; among several, by digest and then by the longest common path. With no tag, only its digest names an image. */
function mirrorsOf(image: Image, mirrors: readonly Image[]): Image[] {
  const namesakes = mirrors.filter(({ name, tag, digest }) => {
    const byDigest = image.tag === undefined && image.digest !== undefined;
    return name === image.name && (byDigest ? digest === image.digest : tag === image.tag);
  });
  const best = Math.max(...namesakes.map((mirror) => likeness(image, mirror)));
  return namesakes.filter((mirror) => likeness(image, mirror) === best);
}

// Operators take the images of what they start from their environment.
function imagePaths(object: Unstructured): FieldPath[] {
  const pod = POD_SPECS.get(kindKey(kindOf(object)));
  const lists = pod ? ['containers', 'initContainers'].map((list) => [...pod, list]) : [];
  const containers = lists.flatMap((list) => listAt(object, list).map((_, index) => [...list, index]));
  return containers.flatMap((at) => [
    [...at, 'image'],
    ...listAt(object, [...at, 'env']).map((_, index) => [...at, 'env', index, 'value']),
  ]);
}

function localise(object: Unstructured, path: FieldPath, mirrors: readonly Image[]): Unstructured {
  const image = imageOf(fieldAt(object, path));
  // A bare word in the environment, such as the operator's name, is no image.
  if (!image || (path.at(-1) === 'value' && image.text === image.name)) return object;
  const found = mirrorsOf(image, mirrors);
  if (new Set(found.map(({ digest, text }) => digest ?? text)).size > 1) {
    const candidates = firstFew(found.map(({ text }) => text));
    throw new InputError(
      `the image ${image.text} of ${describeObject(object)} could be any of ${candidates}. Give them distinct names or tags in the OCM component.`,
    );
  }
  return found[0] ? withField(object, path, found[0].text) : object;
}

export function localiseImages(
  objects: readonly Unstructured[],
  images: readonly string[] = [],
): readonly Unstructured[] {
  const mirrors = images.flatMap((text) => imageOf(text) ?? []);
  if (mirrors.length === 0) return objects;
  return objects.map((object) =>
    imagePaths(object).reduce((result, path) => localise(result, path, mirrors), object),
  );
}
